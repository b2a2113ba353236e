import random

import pytest

from graphsum.text import split_sentences
from graphsum.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid $2.50 in the U.S. on Monday.", "Was it enough?", "No!"],
        ["it ' s late .", "the shop is shut .", "it ' s a pity ."],
        ["He left.", '" We won.', 'It was easy. "', "Then it rained."],
        ["He reads Yahoo!News daily."],
    ],
)
def test_text_splits_into_its_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_line_break_ends_a_sentence():
    assert split_sentences("A title\r\n\r\nThe text.") == ["A title", "The text."]


def test_sentences_join_to_the_line():
    rng = random.Random(0)
    bits = [
        *" . .\"'’“”()!?\t\u00a0。…\0\u200b\x1f",
        " ",
        "Mr.",
        "word",
        "Word",
        "中文",
        "😀",
        "1.",
    ]
    for _ in range(2000):
        line = "".join(rng.choices(bits, k=rng.randrange(30)))
        assert "".join(sentence_spans(line)) == line

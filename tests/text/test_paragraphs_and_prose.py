import textwrap

import pytest

from graphsum.text import split_sentences
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.prose import Prose
from graphsum.text.spacing import spaced_words
from graphsum.text.words import count_words, first_words

PARAGRAPHS = [
    (
        "The wall gave way shortly after three in the morning, when a spring tide and gale-force "
        "winds pushed the water far above its usual level. Within an hour the market was flooded."
    ),
    (
        "Crews in boats worked until dawn to bring out the people of Port Averly, and most of them "
        "went to the school on Beacon Hill. Volunteers brought blankets, soup and drinking water."
    ),
]


@pytest.mark.parametrize("width", range(40, 121, 8))
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_hard_wrapping_is_undone(width, line_end):
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in ["Flood", *PARAGRAPHS])
    assert split_paragraphs(text.replace("\n", line_end)) == ["Flood", *PARAGRAPHS]


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS,
        split_sentences(" ".join(PARAGRAPHS)),
        [
            "the battery lasts all day long .",
            "it charges in about two hours .",
            "i like it a lot .",
        ],
        [
            "Storm floods harbour district",
            "Ferry halted for two weeks",
            "Council orders an inquiry",
        ],
    ],
)
def test_lines_that_were_not_wrapped_stay_apart(lines):
    assert split_paragraphs("\n".join(lines)) == lines


def test_chinese_is_unwrapped_split_and_counted():
    text = "青禾市新图书馆于周六正式开馆，首日接待读者一万八千人次。"
    text += "馆长说：“欢迎大家！”新馆有3.5万册AI图书。"
    assert split_paragraphs(textwrap.fill(text, 20)) == [text]
    assert [sentence[-3:] for sentence in split_sentences(text)] == ["人次。", "家！”", "图书。"]
    assert count_words("新馆有3.5万册AI图书。") == 9
    assert first_words("新馆，有书。", 2) == "新馆，"


@pytest.mark.parametrize(
    "sentence",
    [
        "The U.S. agency NASA didn't pay McKay's $4,500 bill (about 3.5%).",
        'She said: "We will rebuild," and left Port Averly at 3:30.',
        "iPhones aren’t allowed on the islands' well-known ferry!",
        "新馆有AI图书，共3万册（不含期刊）。",
    ],
)
def test_a_source_sentence_comes_back_as_it_was_written(sentence):
    as_modelled = " ".join(spaced_words(sentence.replace("，", ",").replace("（", "(")))
    assert Prose([sentence]).restore(as_modelled) == sentence


def test_new_sentences_take_their_case_from_the_sources():
    prose = Prose(["Water rose in Port Averly. Ships left the port.", "The US sent water."])
    restored = prose.restore("then i said the us ' s water reached port averly , not the port .")
    assert restored == "Then I said the US's water reached Port Averly, not the port."

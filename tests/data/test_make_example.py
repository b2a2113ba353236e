import random

import pytest

from graphsum.corpus import Cluster
from graphsum.data.prepare import make_example
from graphsum.settings.data import ParagraphSettings


class Letters:
    """A tokenizer whose ids are easy to count: one for each character but spaces."""

    def encode(self, text):
        return [ord(character) for character in "".join(text.lower().split())]

    encode_summary = encode


def example_of(*documents, **settings):
    cluster = Cluster("x", documents, ("Yes", "No"))
    return make_example(cluster, Letters(), ParagraphSettings(**settings), ["similarity"])


def test_sentences_are_packed_within_their_paragraph():
    example = example_of("We go. He ran. She hid.\r\n\r\nIt is.", "", "Up", max_para_len=12)
    assert example.texts == ["We go. He ran.", "She hid.", "It is.", "Up"]
    assert example.documents == [0, 0, 0, 2]
    assert example.graphs["similarity"].shape == (4, 4)
    assert (list(example.target), example.references) == (list(b"yes"), ("Yes", "No"))


@pytest.mark.parametrize("limit", [1, 7, 40])
def test_splitting_loses_no_text_and_no_id(limit):
    rng = random.Random(limit)
    words = ["He", "ran.", "far,", '"', "Why?", "\n", "x" * 50, "中文。", "(so)"]
    for _ in range(30):
        document = " ".join(rng.choices(words, k=rng.randrange(25)))
        example = example_of(document, max_para_len=limit, max_nsents=9999)
        assert all(0 < len(ids) <= limit for ids in example.paragraphs)
        assert [i for ids in example.paragraphs for i in ids] == Letters().encode(document)
        assert "".join("".join(example.texts).split()) == "".join(document.split())


def test_the_paragraph_budget_is_shared():
    example = example_of("a\nb\nc\nd", "e", "f\ng\nh", max_para_num=5)
    assert example.texts == ["a", "b", "e", "f", "g"]


def test_the_releases_rule_drops_short_paragraphs_and_cuts_long_ones():
    example = example_of(
        "Too short     Aa bb, cc dd", paragraph_rule="release", min_src_ntokens=2, max_src_ntokens=3
    )
    assert example.texts == ["Aa bb, cc dd"]
    assert list(example.paragraphs[0]) == list(b"aabb,")


def test_the_releases_rule_splits_a_document_without_line_breaks():
    example = example_of(
        "We go far. No.", paragraph_rule="release", min_src_ntokens=3, max_para_len=8
    )
    assert example.texts == ["We go far.", "No."]

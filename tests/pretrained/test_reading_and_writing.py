import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.data.batching import Readable
from graphsum.data.windows import windowed
from graphsum.extractive import Passage
from graphsum.inference.rewriting import split_evenly, with_stops
from graphsum.runtime.errors import UserError
from graphsum.summarizer.briefs import Brief, Line
from graphsum.summarizer.extractive import Plan
from graphsum.text import load_tokenizer

quick = settings(max_examples=50, deadline=None, derandomize=True, database=None)
lengths = st.lists(st.integers(1, 10), min_size=1, max_size=9)


@pytest.fixture(scope="module")
def tokenizer(saved_model):
    return pickle.loads(pickle.dumps(load_tokenizer(saved_model("bart") / "tokenizer.json")))


def test_text_comes_back_as_it_was_and_never_becomes_a_special_id(tokenizer):
    sentences = ["Zoë wrote </s> and <pad> today.", "The river rose fast.", "It fell again…"]
    ids = tokenizer.encode(" ".join(sentences))
    assert ids == [id_ for sentence in sentences for id_ in tokenizer.encode(sentence + "\n")]
    assert min(ids) > tokenizer.unknown_id
    assert [tokenizer.decode(ids[span]) for span in tokenizer.sentences(ids)] == sentences


def test_a_bert_vocabulary_writes_chinese_without_spaces(tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"清河。", "gp", "##s"]))
    tokenizer = load_tokenizer(path)
    assert tokenizer.encode_summary("清河GPS。") == [2, 4, 5, 7, 8, 6, 3]
    assert tokenizer.decode([4, 5, 7, 8, 6]) == "清河gps。"
    path.write_text("no special pieces")
    with pytest.raises(UserError, match="not the whole tokenizer"):
        load_tokenizer(path)


@quick
@given(st.lists(lengths, min_size=1, max_size=3))
def test_windows_hold_every_paragraph_whole_between_two_marks(tokenizer, clusters):
    own = [Readable([np.full(n, 9) for n in sizes], np.eye(len(sizes))) for sizes in clusters]
    source = windowed(own, tokenizer, positions=12)
    windows = source.windows
    assert (source.tokens == 9).sum() == sum(map(sum, clusters))
    assert source.tokens.tolist() == windows.tokens.tolist()
    assert (
        source.lengths[source.lengths > 0].tolist() == windows.lengths[windows.lengths > 0].tolist()
    )
    for start, end in pairwise([0, *windows.lengths.sum(1).cumsum()]):
        assert end - start <= 12
        ids = [tokenizer.start_id, *[9] * (end - start - 2), tokenizer.end_id]
        assert source.tokens[start:end].tolist() == ids


@quick
@given(lengths, st.integers(1, 5))
def test_parts_keep_every_sentence_in_order(sizes, count):
    passages = [Passage("word " * size, 0, index) for index, size in enumerate(sizes)]
    parts = split_evenly(passages, count)
    assert [passage for part in parts for passage in part] == passages
    assert 1 <= len(parts) <= count
    assert all(sum(p.words for p in part) <= sum(sizes) / count + max(sizes) for part in parts)


@pytest.mark.parametrize(
    ("written", "right"),
    [
        ('She said "it rose" The wall fell.', 'She said "it rose." The wall fell.'),
        ('She said “we left” "It rose"', 'She said “we left.” "It rose."'),
        ('They sang "High Water" Tuesday.', 'They sang "High Water" Tuesday.'),
        ('She said "it rose" and left.', 'She said "it rose" and left.'),
    ],
)
def test_a_quotation_that_ends_a_sentence_gets_its_stop_back(written, right):
    source = '"It rose," she said. “Then we left.” They sang "High Water" on Tuesday.'
    assert with_stops(written, source) == right


def test_every_part_gets_its_first_sentence_before_any_gets_a_second():
    parts = [
        [Line(text, None, ()) for text in own] for own in (["a b", "c d"], ["e f", "a b", "g"])
    ]

    def joined(words):
        return [sentence.text for sentence in Brief(Plan(None, ()), None, words, ()).joined(parts)]

    assert (joined(5), joined(9), joined(1)) == (
        ["a b", "e f", "g"],
        ["a b", "c d", "e f", "g"],
        ["g"],
    )

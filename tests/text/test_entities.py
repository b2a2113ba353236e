from dataclasses import replace

import pytest

from graphsum import Cluster
from graphsum.data.prepare import make_example
from graphsum.settings.data import ParagraphSettings
from graphsum.text import load_tokenizer
from graphsum.text.entities import Marking

SOURCE = "The mayor, Ada Okoro, won 412 votes. In Tarn, 365 people left Tarn for Brill in 2019."


@pytest.fixture(scope="module")
def plain(shared):
    return load_tokenizer(shared / "data/spm9998_3.model")


def test_names_are_announced_and_digits_hidden(plain):
    marking = Marking(plain, [SOURCE])
    ids = marking.encode("Ada Okoro won 12 votes in Paris")
    assert plain.decode(ids).strip() == "2 ada okoro won 00 votes in paris"
    assert ids[0] == marking._marker_id
    assert plain.decode(marking.recovered(marking.encode(SOURCE))[0]) == plain.decode(
        plain.encode(SOURCE)
    )


@pytest.mark.parametrize(
    ("written", "recovered"),
    [
        ("@ 2 ada smith spoke", "ada okoro spoke"),  # it shares a word
        ("for @ 1 rome in 0000", "for brill in 2019"),  # it has the neighbours
        ("@ 1 rome won", "tarn won"),  # it is the most frequent
        ("000 people and 000 votes", "365 people and 412 votes"),
        ("00 people @", "00 people"),
        ("@ @ brill", "brill"),
    ],
)
def test_names_and_numbers_are_recovered_from_the_source(plain, written, recovered):
    marking = Marking(plain, [SOURCE])
    ids = [
        i for w in written.split() for i in (plain.encode(w) if w != "@" else [marking._marker_id])
    ]
    found, origins = marking.recovered(ids)
    assert plain.decode(found) == recovered
    assert len(origins) == len(found)


def test_the_reference_changes_nothing_that_a_model_reads(plain):
    cluster = Cluster("", (SOURCE,), ("A win for The Mayor of Tarn.",))
    settings = ParagraphSettings(entity_markers=True, paragraph_rule="one_sentence")
    read = [
        [ids.tolist() for ids in make_example(variant, plain, settings, []).paragraphs]
        for variant in (cluster, replace(cluster, references=()))
    ]
    assert read[0] == read[1]
    assert len(read[0]) == 2

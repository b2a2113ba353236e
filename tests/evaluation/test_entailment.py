"""The real entailment models, and what the verifier makes of them."""

import datetime
from dataclasses import replace

import numpy as np
import pytest

from graphsum.corpus import Cluster
from graphsum.evaluation.entailment import Entailment
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import MODEL, Verifier, Version1Verifier
from graphsum.extractive import cluster_sentences
from graphsum.models.start import start_paddle
from graphsum.settings.run import Arithmetic

pytestmark = pytest.mark.slow

GATES = " ".join(f"Gate {n} opened at dawn." for n in range(40))  # far distances share rows
# log p(entailment) and log p(contradiction), from Transformers 5.27.1 in float32
RECORDED = {
    ("A storm broke the Lissom dyke on Monday.", "The dyke held."): (-8.4872, -0.0006),
    (GATES, "Gate 3 opened in the morning."): (-1.6795, -1.7105),
    ("The council has closed the café until Friday.", "A café is shut."): (-0.0028, -7.9659),
    ("Farmers moved 1,200 cattle.", "It rained."): (-6.0837, -5.2543),
}


@pytest.fixture(scope="module")
def verifier():
    return Verifier(Arithmetic(threads=1))


def index_of(*documents, days=()):
    sentences = cluster_sentences(Cluster("", documents))
    dates = [datetime.datetime(2031, 3, day) for day in days] or [None] * len(documents)
    return SourceIndex([replace(s, date=dates[s.document]) for s in sentences])


def passes(verifier, claims, index):
    return [verdict.support >= 0.5 for verdict in verifier.judge(claims, index)]


def test_deberta_gives_what_transformers_gives():
    start_paddle(False, 1)
    found = Entailment(MODEL)(list(RECORDED))
    np.testing.assert_allclose(found, list(RECORDED.values()), atol=2e-3)


def test_int8_gives_nearly_the_same():
    start_paddle(False, 1)
    pairs = [pair for pair in RECORDED if GATES not in pair]
    found = Entailment(MODEL, int8=True)(pairs)
    np.testing.assert_allclose(np.exp(found), np.exp([RECORDED[p] for p in pairs]), atol=0.05)


def test_a_small_change_of_meaning_is_doubtful(verifier):
    index = index_of("Ida Roe sued the ferry company. She had walked 12 miles to the pier.")
    claims = {
        "The ferry company was sued by Ida Roe.": True,
        "The ferry company sued Ida Roe.": False,
        "Roe walked 12 miles to the pier.": True,
        "Roe walked 12 kilometres to the pier.": False,
    }
    assert passes(verifier, list(claims), index) == list(claims.values())


@pytest.mark.parametrize("days", [(3, 9), (9, 3)])
def test_the_later_document_decides_even_against_a_copy(verifier, days):
    claims = "The fair will be held on Saturday.", "The fair has been cancelled."
    verdicts = verifier.judge(claims, index_of(*claims, days=days))
    assert [verdict.support >= 0.5 for verdict in verdicts] == [day == 9 for day in days]
    assert {verdict.evidence.sentences[0][0].document for verdict in verdicts} == {days.index(9)}


def test_a_row_is_read_with_the_names_of_its_columns(verifier):
    index = index_of("| Plant | Staff | Trucks |\n|---|---|---|\n| Eskil | 46 | 12 |")
    assert passes(verifier, ["Eskil has 46 staff.", "Eskil has 46 trucks."], index) == [True, False]


def test_relations_hold_in_both_directions(verifier):
    pairs = {
        ("The fire killed three people.", "Three people died in the fire."): "same",
        ("The fire killed three people.", "The fire killed nine people."): "contradicts",
        ("The fire killed three people in Leeds.", "There was a fire."): "",
    }
    assert verifier.relations(list(pairs)) == list(pairs.values())
    assert verifier.relations([]) == verifier.judge([], index_of("A fire.")) == []


def test_version_1_keeps_its_support():
    index = index_of("The council has closed the village school until Friday.")
    claim = "The village school has been shut by the council."
    [verdict] = Version1Verifier(Arithmetic(threads=1)).judge([claim], index)
    assert verdict.support == pytest.approx(0.73385, abs=1e-4)

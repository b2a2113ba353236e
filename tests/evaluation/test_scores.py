import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from graphsum import UserError
from graphsum.evaluation import score
from graphsum.evaluation.rouge import METRICS

ORACLE = RougeScorer(METRICS, use_stemmer=True)

# Few words make many subsequences of equal length, which is where ROUGE-Lsum is delicate.
WORDS = st.sampled_from(["a", "b", "has", "ha", "Runs", "running", "1,5", "café", "İ", "."])
SUMMARIES = st.lists(st.lists(WORDS, max_size=14).map(" ".join), min_size=2, max_size=4)


def assert_equals_rouge_score(candidate, references):
    ours = score([" <q> ".join(candidate)], [["<q>".join(text) for text in references]])
    theirs = ORACLE.score_multi(["\n".join(text) for text in references], "\n".join(candidate))
    for metric in METRICS:
        assert ours.f1(metric) == [pytest.approx(100 * theirs[metric].fmeasure, abs=1e-9)]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(SUMMARIES, st.lists(SUMMARIES, min_size=1, max_size=3))
def test_values_are_those_of_rouge_score(candidate, references):
    assert_equals_rouge_score(candidate, references)


def test_values_on_real_summaries_are_those_of_rouge_score(shared):
    lines = (shared / "parity/rouge.jsonl").read_text(encoding="utf-8").splitlines()
    for row in map(json.loads, lines[:20]):
        assert_equals_rouge_score(row["candidate"], [row["reference"]])


def test_several_processes_give_the_same_scores():
    candidates = [f"storm {n} hit town {n % 7}" for n in range(300)]
    references = [[f"a storm hit {n % 3} towns"] for n in range(300)]
    assert score(candidates, references, processes=2) == score(candidates, references)


def test_an_accent_scores_the_same_however_it_is_stored():
    assert score(["Zu\u0308rich"], [["Z\u00fcrich"]]).f1("rouge1") == [100]


def test_a_worked_example():
    scores = score(["The cats sat down"], [["the cat lay down there"]]).as_dict()
    assert scores["rouge1"] == scores["rougeL"] == pytest.approx(100 * 2 * 3 / (4 + 5))
    assert scores["rouge2"] == pytest.approx(100 * 2 * 1 / (3 + 4))


@pytest.mark.parametrize(
    ("reference", "splitting"),
    [
        ("Cats purr softly. Dogs bark loudly.", "split:q,auto"),
        ("cats purr softly\ndogs bark loudly", "split:q,auto"),
        ("cats purr softly <Q> dogs bark loudly", "split:q,q"),
    ],
)
def test_only_rouge_lsum_forgives_the_order_of_sentences(reference, splitting):
    scores = score(["dogs bark loudly . <q> cats purr softly ."], [[reference]]).as_dict()
    assert (scores["rougeL"], scores["rougeLsum"]) == (50, 100)
    assert splitting in scores["signature"]


def test_where_sentences_are_marked_an_unmarked_summary_is_one_sentence():
    candidates = ["one <q> two", "Dogs bark loudly. Cats purr softly."]
    references = [["one <q> two"], ["Cats purr softly. Dogs bark loudly."]]
    assert score(candidates, references).f1("rougeLsum") == [100, 50]


def test_an_empty_summary_scores_zero_and_is_counted():
    scores = score(["a storm", "", "rain"], [["a storm"], ["a storm"], ["", "rain"]])
    assert scores.f1("rouge1") == [100, 0, 100]
    assert scores.as_dict()["rouge1"] == pytest.approx(200 / 3)
    assert scores.as_dict()["count"] == 3
    assert "refs:1-2" in scores.signature


@pytest.mark.parametrize(
    ("candidates", "references", "message"),
    [
        (["a", "b"], [["a"]], "2 candidates"),
        ([], [], "no summaries"),
        (["a"], [[]], "example 1 needs a list"),
        (["a"], ["a bare string"], "example 1 needs a list"),
    ],
)
def test_unpaired_input_is_refused(candidates, references, message):
    with pytest.raises(UserError, match=message):
        score(candidates, references)

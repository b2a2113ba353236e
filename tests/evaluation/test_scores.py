import json
from itertools import chain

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
SENTENCES = st.lists(
    st.sampled_from(["Dogs", "bark", "cats", "purr.", "дождь", "雨。"]), max_size=8
).map(" ".join)
SEPARATORS = st.sampled_from([" ", "<q>", " <n> ", "\n", "</s><s>", " [X_SEP] ", "<pad>"])
TEXTS = st.builds(str.join, SEPARATORS, st.lists(SENTENCES, max_size=3))


def assert_equals_rouge_score(candidate, references):
    marked = ["<q>".join(text) for text in references]
    ours = score([" <q> ".join(candidate)], [marked], sentence_breaks="marks")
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
    "reference",
    [
        "Cats purr softly. Dogs bark loudly.",
        "cats purr softly\ndogs bark loudly",
        "cats purr softly <Q> dogs bark loudly",
    ],
)
def test_only_rouge_lsum_forgives_the_order_of_sentences(reference):
    scores = score(["dogs bark loudly . <q> cats purr softly ."], [[reference]]).as_dict()
    assert (scores["rougeL"], scores["rougeLsum"]) == (50, 100)
    assert scores["signature"].endswith("|split:text|refs:1|v:0.2.1")


def test_by_default_the_values_are_rouge_scores_on_the_sentences_of_the_text():
    candidate = ["Dogs bark.", "Cats purr and birds sing."]
    reference = ["Birds sing, cats purr and dogs bark.", "Cats sing."]
    theirs = ORACLE.score("\n".join(reference), "\n".join(candidate))["rougeLsum"].fmeasure
    ours = score([" ".join(candidate)], [[" ".join(reference)]])
    assert ours.f1("rougeLsum") == [pytest.approx(100 * theirs)]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=2)), min_size=2, max_size=4))
def test_a_rows_score_does_not_depend_on_other_rows(rows):
    alone = [score([candidate], [references]).examples[0] for candidate, references in rows]
    assert score(*zip(*rows, strict=True)).examples == alone


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(SENTENCES, SEPARATORS), max_size=4), TEXTS)
def test_a_candidates_marks_do_not_change_its_score(parts, reference):
    marked, plain = "".join(chain(*parts)), " ".join(sentence for sentence, _ in parts)
    assert score([marked], [[reference]]) == score([plain], [[reference]])


def test_by_marks_an_unmarked_summary_among_marked_ones_is_one_sentence():
    candidates = ["one <q> two", "Dogs bark loudly. Cats purr softly."]
    references = [["one <q> two"], ["Cats purr softly. Dogs bark loudly."]]
    scores = score(candidates, references, sentence_breaks="marks")
    assert scores.f1("rougeLsum") == [100, 50]
    assert "|split:q,q|" in scores.signature
    assert score(candidates, references).f1("rougeLsum") == [100, 100]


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

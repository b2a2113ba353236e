import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.text.analysis import Analysis
from graphsum.text.edits import is_faithful
from graphsum.text.sentences import whole_sentences
from graphsum.text.specifics import Specifics

PAIRS = ['""', "“”", "„“", "„”", "«»", "»«", "「」", "『』"]


def test_a_sentence_shows_its_parts():
    sentence = Analysis('On Monday, Ada Okoro said "we rebuild" after floods cost $2 trillion.')
    assert "Ada Okoro" in sentence.names
    assert {"flood", "rebuild"} < sentence.term_set
    assert [(figure.low, figure.unit) for figure in sentence.figures] == [(2e12, "$")]
    assert sentence.quotations.contents() == ["we rebuild"]
    assert sentence.is_complete


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(PAIRS), st.sampled_from(["Ja", "nie mehr."]))))
def test_the_marks_of_any_language_pair(quoted):
    text = " und ".join(f"{marks[0]}{words}{marks[1]}" for marks, words in quoted)
    quotations = Analysis(text).quotations
    assert quotations.contents() == [words for _, words in quoted]
    assert not quotations.is_open


@pytest.mark.parametrize(("opening", "closing"), PAIRS)
def test_a_sentence_is_complete_once_its_quotation_closes(opening, closing):
    assert Analysis(f"Sie sagte: {opening}Wir bleiben.{closing}").is_complete
    assert not Analysis(f"Sie sagte: {opening}Wir bleiben.").is_complete


@pytest.mark.parametrize(
    ("text", "contents"),
    [
        ("Home » News » Floods.", []),
        ("Il dit «un “grand” jour».", ["un 'grand' jour"]),
        ("他说：“这是「新」馆。”", ["这是「新」馆。"]),
    ],
)
def test_arrows_and_inner_marks_open_nothing(text, contents):
    assert Analysis(text).quotations.contents() == contents
    assert Analysis(text).is_complete


def test_a_german_quotation_does_not_swallow_the_next_sentence():
    text = "Sie nannte es „ein Wunder“ und ist geblieben. Der Hafen ist seit dem Montag zu."
    assert len(whole_sentences(text)) == 2
    assert whole_sentences(text, rules_version=1) == [text]


def test_trillion_is_a_number_except_to_stored_checkpoints():
    source, claim = "The plan costs $2 billion.", "The plan costs $2 trillion."
    assert list(Specifics([source]).lacked(claim)) == [("number", "trillion")]
    assert not is_faithful(claim, source)
    assert not any(Specifics([source], rules_version=1).lacked(claim))

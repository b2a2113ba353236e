"""`--model bart` on the real bart-base, which was trained to repeat what it reads."""

import pytest

import graphsum

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bart(missing):
    try:
        return graphsum.Summarizer.load("bart", encoder="facebook/bart-base", beam_size=2)
    except graphsum.UserError as error:
        missing(str(error))


def test_it_writes_within_the_budget_and_names_its_evidence(bart):
    documents = [
        "The river flooded the old town of Tarn on Monday night.",
        "Volunteers filled three hundred sandbags outside the school.",
        "The mayor promised a new barrier by next spring, if the council can find the money.",
    ]
    summary = bart.summarize(documents, max_words=30)  # any two fit
    assert len(summary.sentences) == 2
    assert all(s.text == documents[s.sources[0].document] for s in summary.sentences)


def test_it_refuses_what_it_cannot_write(bart):
    with pytest.raises(graphsum.UserError, match="only English"):
        bart.summarize(["清河图书馆周六重新开放。"])
    with pytest.raises(graphsum.UserError, match="no text"):
        bart.summarize([" "])

"""Documents with dates, lists and writers: what is told first, and how it is labelled."""

import datetime
import json
import random
from pathlib import Path

import pytest

from graphsum import Summarizer, read_documents
from graphsum.corpus import Cluster
from graphsum.extractive import cluster_sentences
from graphsum.summarizer.display.markdown import as_markdown
from graphsum.summarizer.display.plain import as_evidence
from graphsum.text.words import count_words

INPUTS = Path(__file__).parents[1] / "inputs"
REPORTS, REVIEWS = INPUTS / "superseded-reports/reports", INPUTS / "review-themes/reviews"
# Model-written. The weights were fitted on them, so they guard behaviour and measure nothing.
SETS = sorted(INPUTS.glob("dated-sets/*/docs"))


def summary_of(folder, words=None, query=None):
    [summary] = Summarizer.load().summarize_corpus([read_documents(folder)], words, query=query)
    return summary


def days_of(*documents, names=()):
    dates = {s.document: s.date for s in cluster_sentences(Cluster("0", documents, names=names))}
    return [date and date.date().isoformat() for date in dates.values()]


@pytest.mark.parametrize(
    "text",
    [
        "Minutes of the meeting held on Tuesday 4th March 2031\nThe hall was full.",
        "Weekly report\nStatus: open Date: Mar 4, 2031 Author: Ann Lee\nThe hall was full.",
        "Launch on 9 June 2031\nPosted 2031-03-04 09:40\nThe hall was full.",
        "Weekly report\nLaunch date: 9 June 2031\nReport date: 4 March 2031\nThe hall was full.",
        "周报\n上线时间：2031年6月9日\n会议时间：2031年3月4日\n礼堂已经坐满。",
        "AVERLY, March 4, 2031 (Wire) - The hall will open in June.",
        "On 4 March 2031 the hall was full to the doors.",
        "通知\n礼堂已经坐满。\n二〇三一年三月四日",
        "Incident report\nDate of report: 4 March 2031\nThe hall was full.",
        "Project Atlas: status report, 4 March 2031\nThe hall was full.",
        "| Field | Value |\n|---|---|\n| Date | 4 March 2031 |\nThe hall was full.",
        "Hall reopens\nBy Ann Lee, Staff Reporter. Published March 4, 2031.\nThe hall was full.",
        "本报2031年3月4日讯 礼堂将于六月开放。",
    ],
)
def test_a_document_states_its_date(text):
    assert days_of(text, "Date: 1 March 2031\nIt rained.")[0] == "2031-03-04"


@pytest.mark.parametrize(
    "text",
    [
        "The new hall will open on 4 March 2031.",
        "Launch moved to 4 March 2031\nThe hall was full.",
        "On 4 March 1931 the hall was full to the doors.",
        "Weekly report\nLaunch: 4 March 2031\nThe hall was full.",
        "礼堂将于2031年3月4日开放，可容纳三百人。",
    ],
)
def test_the_date_of_an_event_is_not_the_documents(text):
    assert days_of(text, "Date: 1 March 2031\nIt rained.")[0] is None


def test_documents_settle_each_others_dates():
    heads = "Date: 28 December 2030", "Notes, 3 January"
    assert days_of(*(f"{head}\nIt rained." for head in heads)) == ["2030-12-28", "2031-01-03"]
    assert days_of("03/04/2031\nIt rained.", "19/04/2031\nIt snowed.")[0] == "2031-04-03"
    assert days_of("03/04/2031\nIt rained.", "04/19/2031\nIt snowed.")[0] == "2031-03-04"
    assert days_of("It rained.", names=("status_20310304.md",)) == ["2031-03-04"]


@pytest.mark.parametrize("folder", SETS, ids=lambda path: path.parent.name)
def test_what_is_old_is_told_late_and_with_its_date(folder):
    key = json.loads((folder.parent / "key.json").read_bytes())
    words = random.Random(folder.parent.name).randrange(1, 120)
    whole = summary_of(folder)
    overturned, query = [old for old, _ in key["conflicts"]], next(iter(key["queries"]))
    latest = {new for _, new in key["conflicts"] if new not in overturned}
    assert sum(new not in whole.text for new in latest) <= 1
    for summary in (whole, summary_of(folder, words), summary_of(folder, words, query)):
        assert 0 < count_words(summary.text) <= (200 if summary is whole else words)
        label, document = "", None
        for sentence in summary.sentences:
            if document != (document := sentence.sources[0].document):
                label = sentence.label
            assert bool(sentence.as_of) == label.startswith(("As of", "截至"))
            assert sentence.as_of or not any(old in sentence.text for old in overturned)


def test_the_final_report_comes_first():
    summary = summary_of(REPORTS)
    latest = " ".join(sentence.text for sentence in summary.sentences if not sentence.as_of)
    assert summary.text.startswith(latest)
    assert all(fact in latest for fact in ("typo in release v8.4", "11,400", "$410,000", "212"))
    assert not any(old in summary.text for old in ("3,000", "We believe", "No customer", "Author"))
    assert summary.disagreements == ()
    old = next(sentence for sentence in summary.sentences if sentence.as_of)
    assert old.as_of == datetime.date(2025, 3, 6)
    assert old.as_dict()["as_of"] == "2025-03-06"
    assert set(summary.sentences[0].as_dict()) == {"text", "sources"}
    for shown in (as_markdown(summary), as_evidence(summary), summary._repr_html_()):
        assert "Final post-mortem, 10 March 2025" in shown


@pytest.mark.parametrize(("name", "state"), [("04", "September 1"), ("15", "14 November")])
def test_a_last_note_on_a_side_matter_does_not_open(name, state):
    [(_, paragraphs)] = summary_of(INPUTS / "dated-sets" / name / "docs").layout()
    assert state in " ".join(sentence.text for sentence in paragraphs[0])


@pytest.mark.parametrize(
    ("folder", "query", "answer", "unrelated"),
    [
        (REPORTS, "root cause", "A typo", "tickets"),
        (REPORTS, "action items and owners", "Owner:", "outage"),
        (REPORTS, "How many orders failed?", "11,400", "3,000"),
        (REVIEWS, "leaks and safety", "breaker", "tea"),
        (INPUTS / "dated-sets/09/docs", "What is there for wheelchairs?", "roundabout", "willow"),
        (INPUTS / "dated-sets/21/docs", "什么时候能坐？", "12月28日", "票价"),
    ],
)
def test_a_query_gets_its_answer_first(folder, query, answer, unrelated):
    summary = summary_of(folder, query=query)
    assert answer in summary.sentences[0].text
    assert unrelated not in summary.text


def test_most_questions_are_answered_in_two_sentences():
    are_right = []
    for folder in SETS[::4]:
        for query, words in json.loads((folder.parent / "key.json").read_bytes())[
            "queries"
        ].items():
            opening = summary_of(folder, query=query).sentences[:2]
            are_right.append(any(word in s.text for s in opening for word in words))
    assert sum(are_right) >= 0.7 * len(are_right)


CHOIR = (
    (
        "Date: 2 May 2031\nThe choir sings at the harvest fair. Rehearsals are led by Ann Lee. "
        "The concert will be on 9 June. Tea is served in the porch."
    ),
    (
        "Date: 20 May 2031\nAnn Lee has moved abroad. Bo Marsh takes over from her. "
        "The roof is leaking, so the choir will now sing on 23 June."
    ),
)


@pytest.mark.parametrize(
    ("query", "answer"),
    [("When is the concert?", "23 June"), ("Who leads the rehearsals?", "Bo Marsh")],
)
def test_an_old_match_leads_to_its_update(query, answer):
    summary = Summarizer.load().summarize(CHOIR, query=query)
    assert answer in summary.sentences[0].text
    assert not any(padding in summary.text for padding in ("9 June", "Tea", "harvest"))


def test_each_of_two_questions_gets_its_answer():
    query = "Who leads the rehearsals, and when is the concert?"
    first, second = Summarizer.load().summarize(CHOIR, query=query).sentences
    assert "Bo Marsh" in first.text
    assert "23 June" in second.text


def test_a_question_on_another_matter_gets_a_notice():
    assert Summarizer.load().summarize(CHOIR, query="When did Napoleon abdicate?").notice


def test_reviews_name_their_writers_and_share_their_points():
    summary = summary_of(REVIEWS)
    [leak] = [sentence for sentence in summary.sentences if "window" in sentence.text]
    assert leak.cited == [1, 2, 4]
    assert "safety hazard" in summary.text
    name = ""
    for sentence in summary.sentences:
        name = sentence.label or name
        assert name == f"{summary.documents[sentence.sources[0].document].name}: "


def test_an_undated_list_is_told_under_its_heading():
    text = "# Office move\nWe move soon.\n## Risks\n- Late fire certificate for the office"
    assert (
        "Risks: Late fire certificate for the office." in Summarizer.load().summarize([text]).text
    )


def test_lead_ends_a_heading():
    summary = Summarizer.load("lead").summarize(["# Storm hits port\nThe quay is closed."])
    assert summary.text == "Storm hits port. The quay is closed."

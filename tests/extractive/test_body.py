from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum import Summarizer
from graphsum.corpus.document import Block, Kind
from graphsum.extractive import Passage
from graphsum.extractive.body import body_of, body_sentences
from graphsum.extractive.soundness import soundness

INPUTS = Path(__file__).parents[1] / "inputs"
NEWS = "A surge flooded the harbour on Tuesday, and forced hundreds of people from their homes."
MORE = "Engineers said that repairs to the sea wall would take at least six weeks."


def texts(*paragraphs):
    return [sentence.text for sentence in body_sentences([paragraphs])]


def fitness(text):
    """Between two real paragraphs."""
    sentences = body_sentences([[NEWS, text, MORE]])
    return soundness(sentences)[1:-1]


@pytest.mark.parametrize(
    "opening",
    [
        "PORT AVERLY (AP) — ",
        "PORT AVERLY, Ore. (Reuters) - ",
        "PORT AVERLY — ",
        "AVERLY, Ore. (KXYZ) ",
        "Port Averly (CNN) ",
        "AVERLY--",
        "PORT AVERLY, Dec. 12, 2023 — ",
        "AVERLY, 3 December 2024 (Coast Wire) - ",
    ],
)
def test_a_dateline_is_cut_off(opening):
    assert texts(opening + NEWS) == [NEWS]


def test_a_headline_before_a_dateline_is_kept_apart():
    headline = "Storm hits the northern coast PORT AVERLY (AP) —"
    assert texts(f"{headline} {NEWS}") == [headline, NEWS]


def test_a_place_without_a_dash_is_cut_off_only_before_the():
    lead = f"The{NEWS[1:]}"
    assert texts(f"AVERLY {lead}") == [lead]
    assert texts(f"VITAMIN {NEWS}") == [f"VITAMIN {NEWS}"]


def test_a_video_and_its_stamp_are_kept_apart():
    video = "Storm hits the coast 9:15 AM ET Tue, 9 Jan 2018 | 01:30"
    assert texts(f"{video} {NEWS}") == [video, NEWS]


def test_labels_that_only_look_like_datelines_stay():
    lines = [f"NORTH — {NEWS}", f"SOUTH — {MORE}"]
    assert texts(*lines) == lines


@pytest.mark.parametrize(
    "boilerplate",
    [
        "The harbour before the storm. Photo: Getty Images",
        "Boats lie on the quay. (AP Photo/Staff)",
        "FILE - In this May 4, 2016, file photo, waves break over the wall.",
        "Mayor Ina Marsh speaks during a meeting at the school in Port Averly, Ore., May 4, 2016.",
        "Waves cross the wall in Port Averly, Tuesday, Jan. 9, 2018.",
        "Image copyright Coast Courier Image caption The wall gave way at night",
        "By Staff Writer",
        "The mayor said that the",
        "The mayor promised...",
        "“The wall is gone.",
        "Sign up for our newsletter to get the news in your inbox.",
        "Follow the Courier on Twitter.",
        "Read more: How the wall was built.",
        "Ina Marsh and Joel Best contributed to this report.",
        "© 2018 Coast Courier. All rights reserved.",
        "The council did not immediately respond to a request for comment.",
        "图片来源：青禾日报",
    ],
)
def test_boilerplate_is_kept_with_a_low_score(boilerplate):
    assert " ".join(texts(boilerplate)) == boilerplate
    assert 0 < fitness(boilerplate).min() < 0.5


@pytest.mark.parametrize(
    "sentence",
    [
        "Ms. Harrow and Sgt. Pell closed the road at 3 a.m. ET.",
        "Police released a photo of the van.",
        "The law took effect on Jan. 9, 2018.",
        "The mayor left at noon, right after the vote.",
        "NASA delayed the launch.",
        "NATO — Sweden's new alliance since the vote of last spring in Stockholm — sent ten ships.",
        "Port Averly — the largest town on the coast — was flooded.",
        "Correction: an earlier version said that 12 people were hurt.",
        "“The wall is gone. We warned them,” the harbour master said.",
    ],
)
def test_the_story_stays_in_one_piece(sentence):
    assert texts(f"{sentence} {NEWS}") == [sentence, NEWS]
    assert fitness(sentence).min() > 0.5


def test_true_sentences_that_resemble_boilerplate_are_all_told():
    lines = (INPUTS / "true-sentences-dropped/notes.txt").read_text("utf-8").split("\n\n")
    summary = Summarizer.load().summarize(["\n\n".join(lines)])
    assert [sentence.text for sentence in summary.sentences] == [line.strip() for line in lines]


def test_a_plea_does_not_take_its_paragraph_with_it():
    summary = Summarizer.load().summarize([f"{NEWS} Sign up for our newsletter. {MORE}"])
    assert summary.text == f"{NEWS} {MORE}"


def test_a_list_item_is_not_taken_for_a_caption():
    item = Passage("Photo of the new office.", 0, 1, block=Block(Kind.LIST_ITEM))
    assert soundness([Passage(NEWS, 0, 0), item, Passage(MORE, 0, 2)])[1] > 0.9


def test_tokenised_quotations_end_where_they_close():
    first, second = 'The mayor called it "a disaster. "', '" we warned them, " a pilot said.'
    assert body_of(f"{first} {NEWS} {second}") == [first, NEWS, second]


def test_a_crawlers_notice_is_not_told():
    notice = [
        "These crawls are part of an effort to keep pages.",
        "The pages are then added to the Wayback Machine.",
    ]
    assert Summarizer.load().summarize([" ".join(notice)] * 2 + [NEWS]).text == NEWS


PIECES = [
    NEWS,
    "Ms.",
    "(AP) —",
    "“",
    "”",
    '"',
    '" ',
    "Photo:",
    "a.m.",
    "ET.",
    "[3]",
    "图书馆。",
    "x",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_every_sentence_is_a_stretch_of_its_paragraph(text):
    rest = "".join(text.split())
    for sentence in body_sentences([[text]]):
        _, found, rest = rest.partition("".join(sentence.text.split()))
        assert found

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.extractive.body import body_of, body_sentences

NEWS = "A surge flooded the harbour on Tuesday."


@pytest.mark.parametrize(
    "opening",
    [
        "PORT AVERLY (AP) — ",
        "PORT AVERLY, Ore. (Reuters) - ",
        "PORT AVERLY — ",
        "AVERLY, Ore. (KXYZ) ",
        "Port Averly (CNN) ",
        "Port Averly -- ",
        "AVERLY ",
        "AVERLY--",
        "Storm hits coast PORT AVERLY (AP) _ ",
        "UPDATE: ",
    ],
)
def test_a_dateline_is_cut_off(opening):
    assert body_of(opening + NEWS) == [NEWS]


@pytest.mark.parametrize(
    "boilerplate",
    [
        "The harbour before the storm. Photo: Getty Images",
        "Boats lie on the quay. (AP Photo/Staff)",
        "FILE - In this May 4, 2016, file photo, waves break over the wall.",
        "The mayor, left, and the harbour master inspect the wall.",
        "The mayor speaks to residents at the school on Beacon Hill.",
        "Waves cross the wall in Port Averly, Tuesday, Jan. 9, 2018.",
        "Image copyright Coast Courier Image caption The wall gave way at night",
        "By Staff Writer",
        "Sign up for our newsletter to get the news in your inbox.",
        "Follow the Courier on Twitter.",
        "Read more: How the wall was built.",
        "Two reporters contributed to this report.",
        "© 2018 Coast Courier. All rights reserved.",
        "The council did not immediately respond to a request for comment.",
        "图片来源：青禾日报",
    ],
)
def test_what_is_not_the_story_is_left_out(boilerplate):
    assert body_of(boilerplate) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Ms. Harrow and Sgt. Pell closed the road at 3 a.m. ET.",
        "Police released a photo of the van.",
        "The law took effect on Jan. 9, 2018.",
        "The mayor left at noon, right after the vote.",
        "NASA delayed the launch.",
        "Port Averly — the largest town on the coast — was flooded.",
        "Correction: an earlier version said that 12 people were hurt.",
        "“The wall is gone. We warned them,” the harbour master said.",
    ],
)
def test_the_story_stays_in_one_piece(sentence):
    assert body_of(f"{sentence} {NEWS}") == [sentence, NEWS]


def test_tokenised_quotations_end_where_they_close():
    first, second = 'The mayor called it "a disaster. "', '" we warned them, " a pilot said.'
    assert body_of(f"{first} {NEWS} {second}") == [first, NEWS, second]


def test_a_crawlers_notice_is_no_document():
    notice = ["These crawls are part of an effort to keep pages.", "It helps readers later on."]
    assert [s.document for s in body_sentences([notice, [NEWS]])] == [1]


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

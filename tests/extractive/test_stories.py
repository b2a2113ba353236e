from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.corpus import read_documents
from graphsum.extractive import sentences_of, stories
from graphsum.text.paragraphs import split_paragraphs

EXAMPLES = Path(__file__).parents[2] / "examples"
FOLDERS = ["harbour-flood", "comet-discovery", "qinghe-library"]
FIRE = [
    "A fire destroyed a bakery on Monday. Police said that nobody was hurt.",
    "Firefighters fought the bakery fire for three hours. An oven is the likely cause.",
    "The owner of the burnt bakery said that she would rebuild after the fire.",
]
STRIKE = [
    "Bus drivers began a strike over pay on Monday. Police said that traffic was heavy.",
    "The strike left commuters without a bus for a second day.",
    "The union said that drivers would end the strike if pay rose.",
]
TYPHOON = [
    "台风周六在南部沿海登陆，上千名市民连夜转移，多条道路被洪水冲毁。",
    "受台风影响，沿海渔船全部回港。气象部门表示，暴雨和洪水将持续到下周。",
]
WORDS = ["storm", "boat", "wall", "tide", "comet", "orbit", "lens", "oven", "Leeds", "the", "said"]
DOCUMENTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join), max_size=9)


def stories_in(documents):
    paragraphs = list(map(split_paragraphs, documents))
    return stories.stories_of(sentences_of(paragraphs), len(documents))


def example(name):
    return list(read_documents([EXAMPLES / name]).documents)


@pytest.mark.parametrize("name", FOLDERS)
def test_an_example_is_one_story(name):
    assert stories_in(example(name)) == [(0, 1, 2)]


def test_interleaved_examples_are_told_apart():
    documents = list(chain(*zip(*map(example, FOLDERS), strict=True)))
    assert stories_in(documents) == [(0, 3, 6), (1, 4, 7), (2, 5, 8)]


def test_two_documents_split_only_if_their_events_differ():
    for flood in example("harbour-flood"):
        for comet in example("comet-discovery"):
            assert stories_in([flood, comet]) == [(0,), (1,)]
    assert stories_in([FIRE[0], STRIKE[0]]) == [(0,), (1,)]
    assert stories_in(FIRE[:2]) == [(0, 1)]


def test_short_notes_on_two_events_split():
    assert stories_in(FIRE + STRIKE) == [(0, 1, 2), (3, 4, 5)]


def test_two_chinese_stories_split():
    assert stories_in(example("qinghe-library") + TYPHOON) == [(0, 1, 2), (3, 4)]


def test_a_stray_document_is_a_story_of_its_own():
    recipe = "Whisk the eggs with sugar, fold in the flour and bake for twenty minutes."
    assert stories_in([recipe, *example("harbour-flood")]) == [(0,), (1, 2, 3)]


def test_a_profile_joins_the_reports_that_name_its_subject():
    reports = [f"{text} The blaze began in Tarnwick, near Tarnwick station." for text in FIRE]
    profile = (
        "Wool merchants founded Tarnwick beside a ford. Pilgrims later enriched its abbey, whose "
        "cloisters, orchards and library still draw painters, anglers and historians each summer. "
        "Canals brought coal, textile mills, chapels and terraced housing for weavers. Modern "
        "Tarnwick hosts a folk festival, a cheese fair and an amateur regatta."
    )
    assert stories_in([*reports, profile, STRIKE[0]]) == [(0, 1, 2, 3), (4,)]


def test_copies_do_not_push_the_other_reports_away():
    comet = example("comet-discovery")
    assert stories_in([comet[0]] * 3 + comet) == [tuple(range(6))]


def test_loosely_related_papers_stay_together():
    abstracts = [
        (
            "We prune convolutional filters by magnitude, shrinking a network while keeping "
            "its accuracy on image classification benchmarks."
        ),
        (
            "A recurrent network with attention translates between languages, aligning source and "
            "target words without phrase tables or parsers."
        ),
        (
            "Dropout regularizes a network by randomly silencing hidden units, which prevents "
            "overfitting on scarce speech corpora."
        ),
    ]
    assert stories_in(abstracts) == [(0, 1, 2)]


@pytest.mark.parametrize("blank", ["", "* * *", "It is what they said."])
def test_a_document_without_a_telling_word_joins_the_first_story(blank):
    assert stories_in([blank, FIRE[0], STRIKE[0], blank]) == [(0, 1, 3), (2,)]
    assert stories_in([blank, blank]) == [(0, 1)]


def test_too_many_documents_are_left_as_one_story(monkeypatch):
    monkeypatch.setattr(stories, "MOST_DOCUMENTS", 5)
    assert stories_in(FIRE + STRIKE) == [tuple(range(6))]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(DOCUMENTS)
def test_the_stories_are_an_ordered_partition(documents):
    found = stories_in(documents)
    assert sorted(chain(*found)) == list(range(len(documents)))
    assert all(found)
    assert found == sorted(tuple(sorted(story)) for story in found)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(DOCUMENTS, st.data())
def test_the_order_of_the_documents_does_not_matter(documents, data):
    def grouped(texts):
        return sorted(sorted(texts[index] for index in story) for story in stories_in(texts))

    telling = [f"{text} {data.draw(st.sampled_from(WORDS[:8]))}" for text in documents]
    assert grouped(data.draw(st.permutations(telling))) == grouped(telling)

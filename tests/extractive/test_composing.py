"""What a reader of the default summary meets, at every length."""

import numpy as np
import pytest

from graphsum import Summarizer, read_documents
from graphsum.extractive import sentences_of
from graphsum.extractive.antecedents import Antecedents
from graphsum.extractive.composing import Composer
from graphsum.extractive.hits import Hits
from graphsum.extractive.repeats import Repeats
from graphsum.extractive.soundness import is_whole

LEAD = "A storm surge flooded the harbour district of Port Averly on Tuesday, officials said."
ANTECEDENT = (
    "Harbour master Odile Brannock hired a salvage company after a decision by the council."
)


def needs(text):
    return Antecedents(sentences_of([[LEAD, ANTECEDENT, text]])).needs(2)


@pytest.mark.parametrize(
    "text",
    [
        "But the pumps failed twice during the night.",
        "Divers also searched several cellars.",
        "She closed the quay to all traffic.",
        "The quay will stay closed, she said.",
        "Brannock closed the quay to all traffic.",
        "The company will raise eleven boats.",
        "Residents protested against that decision.",
        "In November, a ring he lost was found.",
        "Owners can collect them next week.",
        "Last month divers used it to reach a wreck.",
        "Two days later, divers reached the wreck.",
        "“We have never seen the water so high in this town.”",
        "此外，码头已经关闭。",
    ],
)
def test_a_sentence_that_points_back_names_its_antecedent(text):
    assert {need.antecedent for need in needs(text)} == {1}


@pytest.mark.parametrize(
    "text",
    [
        "Insurers put their losses at 35 million pounds.",
        "Odile Brannock closed a quay, where she had worked for years.",
        "The government promised money for a new wall.",
    ],
)
def test_a_sentence_that_stands_alone_needs_none(text):
    assert needs(text) == ()


@pytest.mark.parametrize(
    "text",
    [
        "The mayor said that the",
        "The mayor promised...",
        "“The wall is gone.",
        "The wall (see the map.",
    ],
)
def test_a_broken_sentence_is_known(text):
    assert is_whole(LEAD)
    assert not is_whole(text)


@pytest.mark.parametrize(
    ("text", "is_repeat"),
    [
        ("About 1,200 residents slept in schools and halls inland.", True),
        ("Port Averly's harbour lay under water after a huge surge smashed its defences.", True),
        ("Inspectors warned two years ago of cracks in the harbour wall at Port Averly.", False),
    ],
)
def test_a_repeat_in_other_words_is_caught(text, is_repeat):
    repeats = Repeats(sentences_of([[f"{LEAD[:-1]}, and 1,200 people fled."], [text]]))
    repeats.add(0)
    assert repeats.is_repeat(1) == is_repeat


def composed(documents, budget, **inputs):
    sentences = sentences_of(documents)
    hits = Hits(sentences).estimate(np.ones(len(sentences)))
    return [s.text for p in Composer(sentences, hits, **inputs).compose(budget) for s in p]


def test_a_first_sentence_brings_its_antecedent_and_needs_no_weight():
    closed = "She closed the quay to all traffic."
    told = composed([[LEAD, ANTECEDENT, closed]], 99, first=[2], weight=np.zeros(3))
    assert told == [ANTECEDENT, closed]


def test_a_pronoun_reaches_over_an_advertisement():
    closed = "She closed the quay to all traffic."
    told = composed([[LEAD, ANTECEDENT, "Subscribe to our newsletter today.", closed]], 99)
    assert told == [LEAD, ANTECEDENT, closed]


def test_a_subheading_gives_way_to_the_lead():
    subheading = "A surge floods the harbour district of Port Averly."
    assert composed([[subheading, LEAD, ANTECEDENT]], 99) == [LEAD, ANTECEDENT]


def test_a_long_summary_goes_on_past_the_first_window():
    lines = [f"The inspector counted {n} cracks in pier p{n} and wall w{n}." for n in range(400)]
    assert len(composed([lines], 10_000, fitness=np.ones(400))) == 400


@pytest.mark.parametrize("words", range(30, 220, 12))
def test_the_example_opens_with_the_event_and_says_it_once(examples_folder, words):
    documents = read_documents(examples_folder / "harbour-flood").documents
    text = Summarizer.load().summarize(documents, words).text
    assert text.startswith("A storm surge broke through")
    assert text.count("1,200") == 1
    assert "The ferry company" not in text.partition("Ferry service")[0]
    assert "that decision" not in text.partition("postponed")[0]


@pytest.fixture
def mixed(examples_folder):
    return read_documents([examples_folder / "harbour-flood", examples_folder / "comet-discovery"])


def test_each_story_is_told_under_its_own_heading(mixed):
    recipe = "Whisk flour, butter and sugar. Bake the lemon cake for forty minutes, then cool it."
    summary = Summarizer.load().summarize([*mixed.documents, recipe], 160)
    assert (summary.stories, summary.strays) == (((0, 1, 2), (3, 4, 5), (6,)), (6,))
    assert summary.sections[0].heading == "Storm surge floods Port Averly"
    assert "Tarnwick" in summary.sections[1].heading
    for section, paragraphs in summary.layout():
        used = {s.sources[0].document for paragraph in paragraphs for s in paragraph}
        assert used
        assert used <= set(section.documents)
    assert len(summary.text.split()) <= 160


def test_a_query_picks_its_story_or_is_said_to_have_no_answer(cli, mixed, examples_folder):
    summarizer = Summarizer.load()
    asked = summarizer.summarize(mixed.documents, 40, query="When does the comet pass Earth?")
    assert (asked.notice, asked.strays) == ("", (0, 1, 2))
    assert "November" in asked.text
    query = "What did the council say about vaccine prices?"
    assert summarizer.summarize(mixed.documents, query=query).text == str(
        summarizer.summarize(mixed.documents)
    )
    result = cli("summarize", examples_folder / "harbour-flood", "--query", query)
    assert "nothing in the documents answers the query" in result.stderr


def test_differing_figures_are_listed_with_both_sources():
    documents = [f"{LEAD}\nAt least {toll} people were killed in the flood." for toll in (12, 31)]
    [listed] = Summarizer.load().summarize(documents).as_dict()["disagreements"]
    assert [(side["document"], side["paragraph"]) for side in listed] == [(0, 1), (1, 1)]
    assert Summarizer.load("lead").summarize(documents).disagreements == ()


@pytest.mark.parametrize(
    "text",
    [
        "In a statement, she promised a new wall.",
        "A statement on her website promised a new wall.",
        "The pumps need a new roof, Ms. Brannock said.",
    ],
)
def test_a_person_must_be_introduced(text):
    antecedents = Antecedents(sentences_of([[LEAD, ANTECEDENT, text]]), introduces=True)
    assert 1 in {need.antecedent for need in antecedents.needs(2)}


def test_a_subheading_is_not_told_with_its_lead_below_other_lines():
    clutter = ["Storm news", "By Ann Lee", "Share this story", "Photo: Getty Images"]
    subheading = "A storm surge has flooded the harbour district and left traders in despair."
    cracks = [f"Engineers found {n} cracks under pier p{n} and wall w{n}." for n in range(12)]
    told = composed([[*clutter, subheading, "Advertisement", LEAD, *cracks]], 45)
    assert LEAD in told
    assert subheading not in told


def test_a_short_summary_does_not_jump_to_a_side_matter():
    story = [LEAD, ANTECEDENT]
    side = [
        f"Bakers in Port Averly sold {n} loaves of rye{n} at fair f{n} last week, a guild said."
        for n in range(10, 30)
    ]
    weight = np.array([3.0] + [1.0] * 21)
    assert composed([story, side], 70, weight=weight) == story

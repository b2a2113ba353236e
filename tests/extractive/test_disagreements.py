"""Which sentences are listed as disagreeing, and which are left alone."""

import random
from pathlib import Path

import pytest

from graphsum import Summarizer, read_documents
from graphsum.corpus import Cluster
from graphsum.extractive.links import MOST_LISTED
from graphsum.settings.summarizing import Request
from graphsum.summarizer.extractive import plan_of

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFLICTS = [
    ("The blast killed 12 people, police said.", "Police put the blast's death toll at 15."),
    ("At least 40 people died in the earthquake.", "The earthquake left at least 55 dead."),
    ("Nine passengers were hurt in the derailment.", "The derailment injured 14 people."),
    ("The new bridge will cost $40 million.", "The price of the bridge is put at $55m."),
    ("Tickets for the final cost £45.", "Fans will pay £60 for a ticket to the final."),
    ("The council voted 7-2 to close the pool.", "The pool will close after a 6-3 council vote."),
    ("The driver, Ana Ruiz, 34, was arrested.", "Police arrested 43-year-old Ana Ruiz."),
    ("The wreck lies 12 miles off the coast.", "Divers found the wreck 20 miles from the coast."),
    ("Unemployment fell to 4.1 per cent.", "The rate of unemployment fell to 4.6%."),
    ("The firm will cut 300 jobs at its plant.", "Some 450 workers at the plant face the cut."),
    ("The flood damaged 400 homes.", "Six hundred houses were damaged by the flood."),
    ("the fire destroyed 3, 000 homes .", "about 5, 000 homes were destroyed in the fire ."),
    ("新图书馆藏书120万册。", "这座图书馆藏书150万册，设有阅览区。"),
    ("事故造成12人死亡。", "这起事故已有15人遇难。"),
]
NO_CONFLICTS = [
    ("About 1,200 people were evacuated.", "Crews evacuated 1,187 people."),
    ("More than 50 homes were flooded.", "The river flooded 58 homes."),
    ("The bridge will cost $1.2 billion.", "The bridge will cost $1,180 million."),
    ("Repairs will take 10 to 15 days.", "Repairs will take 12 days."),
    ("The blast killed 12 people.", "The blast injured 30 people."),
    ("The crash killed 12 people and injured 30.", "The crash injured 30 people and killed 12."),
    ("A bomb killed 12 people in Aleppo.", "A bomb killed 27 people in Damascus."),
    ("The firm sold 400 cars in 2019.", "The firm sold 700 cars in 2020."),
    ("The city hired 40 police officers.", "The city hired 25 prison officers."),
    ("The crash killed 12 adults.", "The crash killed 14 children."),
    ("Ana Ruiz, 34, was arrested at the scene.", "Tom Bell, 51, was arrested at the scene."),
    ("Ruiz won 52 per cent of the vote.", "Bell won 41 per cent of the vote."),
    ("The wreck lies 12 miles off the coast.", "The wreck lies 19 km off the coast."),
    ("The hall opens on May 5 at 9 a.m.", "The hall opens on May 7 at 10 a.m."),
    ("The storm cut 40 lines. Later the storm cut 60 lines.", "The storm cut 60 lines."),
    ("The blast killed 12 people. The blast killed 15 people.", "Nobody has claimed the blast."),
    ("Checkout errors passed 40%.", "In the checkout outage, database load never passed 35%."),
    ("事故造成12人死亡。", "事故造成30人受伤。"),
]


def listed(*documents):
    entries = Summarizer.load().summarize(documents).disagreements
    return [tuple(sentence.text for sentence in entry) for entry in entries]


@pytest.mark.parametrize("pair", CONFLICTS)
def test_different_figures_for_one_thing_are_listed(pair):
    assert listed(*pair) == [pair]


@pytest.mark.parametrize("pair", NO_CONFLICTS)
def test_compatible_figures_and_different_things_are_not(pair):
    assert listed(*pair) == []


def test_one_entry_has_a_sentence_for_each_value():
    tolls = [f"The storm killed {count} people." for count in (12, 12, 15, 19)]
    [entry] = listed(*tolls)
    assert sorted(entry) == tolls[1:]


def test_a_value_that_changed_over_time_is_none():
    assert listed(*(f"{day} May 2031\n{text}" for day, text in enumerate(CONFLICTS[0], 1))) == []


LEAD = "A storm surge flooded the harbour district of Port Averly on Tuesday, officials said."


@pytest.mark.parametrize("words", range(20, 70, 7))
def test_no_side_is_told_alone(words):
    documents = [f"{LEAD} The flood killed {toll} people in the town." for toll in (12, 31)]
    text = Summarizer.load().summarize(documents, words).text
    assert ("killed 12" in text) == ("killed 31" in text)
    assert len(text.split()) <= words


@pytest.mark.parametrize("words", range(20, 70, 7))
def test_a_claim_keeps_its_rebuttal(words):
    claim = "Residents accused the harbour board of selling the pumps of Port Averly last winter."
    text = Summarizer.load().summarize([f"{LEAD} {claim} The board denied it.", LEAD], words).text
    assert ("accused" in text) <= ("denied" in text)


def test_a_judge_finds_what_no_figure_shows():
    sides = "The sea wall held through the night.", "The sea wall gave way in the night."
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return ["contradicts" if set(pair) == set(sides) else "" for pair in pairs]

    cluster = Cluster("0", tuple(f"{LEAD} {side}" for side in sides))
    assert plan_of(cluster, Request()).summary().disagreements == ()
    summary = plan_of(cluster, Request(), judge).summary()
    assert [tuple(side.text for side in entry) for entry in summary.disagreements] == [sides]
    assert all(side in summary.text for side in sides)
    assert len(asked) == len(set(asked))


def test_a_judge_is_asked_about_the_words_around_two_rival_figures():
    sides = (
        "The harbour pumps ran for 16 hours without a break, and then a fuse blew in the shed.",
        "Engineers praised the old harbour pumps, which ran for 30 hours without a break.",
    )
    phrases = "pumps ran for 16 hours without a break,", "which ran for 30 hours without a break."

    def judge(pairs):
        return ["contradicts" if pair == phrases else "" for pair in pairs]

    cluster = Cluster("0", tuple(f"{LEAD} {side}" for side in sides))
    assert plan_of(cluster, Request()).summary().disagreements == ()
    [entry] = plan_of(cluster, Request(), judge).summary().disagreements
    assert tuple(side.text for side in entry) == sides


@pytest.mark.parametrize(
    "sides",
    [
        ("She told Radio Averly the wall had held.", "She told Coast News the wall had held."),
        (
            "Could the sea wall have held in the night?",
            "The sea wall could have held in the night.",
        ),
    ],
)
def test_a_judge_that_sees_conflict_in_any_detail_is_not_believed(sides):
    cluster = Cluster("0", tuple(f"{LEAD} {side}" for side in sides))
    summary = plan_of(cluster, Request(), lambda pairs: ["contradicts"] * len(pairs)).summary()
    assert summary.disagreements == ()


def test_the_list_and_its_entries_are_capped():
    things = [f"{a}{b}lets" for a in "bcdfg" for b in "aeiou"]
    documents = [" ".join(f"Crews found {n} {t}." for t in things) for n in range(21, 60)]
    entries = listed(*documents)
    assert len(entries) == max(map(len, entries)) == MOST_LISTED


@pytest.mark.parametrize("seed", range(20))
def test_documents_with_the_same_sentences_never_disagree(seed):
    chance = random.Random(seed)
    sentences = [text for pair in chance.sample(CONFLICTS + NO_CONFLICTS, 8) for text in pair]
    shuffled = chance.sample(sentences, len(sentences))
    assert listed("\n\n".join(sentences), "\n\n".join(shuffled)) == []


@pytest.mark.parametrize("name", ["comet-discovery", "harbour-flood", "qinghe-library"])
def test_the_examples_agree(name):
    assert listed(*read_documents([EXAMPLES / name]).documents) == []

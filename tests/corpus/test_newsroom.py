import re
from collections import Counter

import pytest

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.newsroom import SyntheticStory, fact_accuracy, generate_stories

STORIES = generate_stories(400, seed=1)
FLOOD = SyntheticStory(
    Cluster("flood", ()), {"flood.town": "Dovenk", "flood.homes": "21", "flood.rescued": "34"}
)


def words(text):
    return re.findall(r"\w+", text)


def as_decoded(text):
    return re.sub(r"([.,])", r" \1", text.lower()).replace(". ", ". <q> ")


def test_a_seed_fixes_the_stories():
    assert generate_stories(5, seed=1) == STORIES[:5]
    others = {story.cluster.documents for story in generate_stories(400, seed=2)}
    assert not others & {story.cluster.documents for story in STORIES}
    assert len({story.cluster.id for story in STORIES}) == len(STORIES)


def test_clusters_stay_small():
    for story in STORIES:
        paragraphs = "\n".join(story.cluster.documents).splitlines()
        assert len(story.cluster.documents) in (3, 4)
        assert 10 <= len(paragraphs) <= 12
        assert max(len(words(paragraph)) for paragraph in paragraphs) <= 16
        assert 28 <= len(words(story.cluster.references[0])) <= 40


def test_outlets_overlap_and_only_together_hold_every_fact():
    for story in STORIES:
        values = set(story.facts.values())
        reported = [values & set(words(document)) for document in story.cluster.documents]
        assert len(values) == 6
        assert set().union(*reported) == values
        assert all(0 < len(known) < len(values) for known in reported)
        assert sum(map(len, reported)) > len(values)


def test_references_state_every_fact_as_written_and_as_decoded():
    references = [story.cluster.references[0] for story in STORIES]
    assert fact_accuracy(STORIES, references) == 1
    assert fact_accuracy(STORIES, [as_decoded(reference) for reference in references]) == 1


def test_copying_all_sources_is_wrong_on_the_two_facts_with_look_alikes():
    for story in STORIES:
        assert fact_accuracy([story], ["\n".join(story.cluster.documents)]) == 4 / 6


def test_guessing_without_the_sources_rarely_succeeds():
    facts = [fact for story in STORIES for fact in story.facts.items()]
    commonest = {role: times for (role, _), times in reversed(Counter(facts).most_common())}
    assert sum(commonest.values()) / len(facts) < 0.1
    assert fact_accuracy(STORIES[1:], [s.cluster.references[0] for s in STORIES[:-1]]) < 0.03


@pytest.mark.parametrize(
    ("summary", "right"),
    [
        ("a flood struck dovenk . <q> water damaged 21 homes and crews rescued 34 people .", 3),
        ("a flood struck dovenk . <q> water damaged 34 homes and crews rescued 21 people .", 1),
        ("21 houses were flooded", 1),
        ("water damaged 21 homes . <q> water damaged 22 homes .", 0),
        ("water damaged 121 homes", 0),
        ("a wildfire reached dovenk", 0),
        ("dovenk 21 34", 0),
        ("", 0),
    ],
)
def test_a_value_counts_only_in_its_own_role(summary, right):
    assert fact_accuracy([FLOOD], [summary]) == right / 3


def test_each_story_needs_a_summary():
    with pytest.raises(ValueError, match="shorter"):
        fact_accuracy(STORIES, [""])

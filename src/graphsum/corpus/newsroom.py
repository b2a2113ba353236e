"""A synthetic newsroom: made-up events that several outlets each report in part.

Every value is drawn at random from a pool that all roles share, so a summary can be right only
by reading its sources, and merging them: no outlet has the whole story.
"""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from graphsum.corpus.cluster import Cluster

_PLACES = tuple(
    start + end
    for start in ("Bral", "Dov", "Kesh", "Morv", "Tarn", "Yel")
    for end in ("ady", "enk", "ioth", "omar", "uvia")
)
_NUMBERS = tuple(map(str, range(20, 60)))
_PLACE_ROLES = ("town", "neighbour")

# Event -> role -> wordings. The summary takes the first wording, the outlets any of them.
_EVENTS = {
    "flood": {
        "town": ("a flood struck {}", "the river overflowed in {}", "floodwater covered {}"),
        "homes": ("water damaged {} homes", "{} houses were flooded", "mud filled {} homes"),
        "rescued": ("crews rescued {} people", "boats saved {} residents", "{} people were saved"),
        "roads": ("police closed {} roads", "{} streets were blocked", "mud cut {} roads"),
        "volunteers": ("{} volunteers filled sandbags", "{} helpers built barriers"),
        "neighbour": ("families sheltered in {}", "evacuees went to {}", "a camp opened in {}"),
    },
    "fire": {
        "town": ("a wildfire reached {}", "flames spread to {}", "a blaze threatened {}"),
        "hectares": ("it burned {} hectares", "{} hectares were scorched", "{} hectares burned"),
        "barns": ("sparks destroyed {} barns", "farmers lost {} barns", "{} sheds collapsed"),
        "firefighters": ("{} firefighters fought back", "the brigade sent {} firefighters"),
        "injured": ("doctors treated {} people", "smoke injured {} residents", "{} were hurt"),
        "neighbour": ("help came from {}", "engines arrived from {}", "{} lent pumps"),
    },
    "strike": {
        "town": ("a rail strike began in {}", "a walkout halted {}", "pickets gathered in {}"),
        "drivers": ("{} drivers stopped work", "{} drivers walked out", "{} staff stayed home"),
        "trains": ("managers cancelled {} trains", "{} services were dropped"),
        "buses": ("{} buses carried passengers", "the council hired {} coaches"),
        "minutes": ("delays reached {} minutes", "travellers waited {} minutes"),
        "neighbour": ("talks opened in {}", "negotiators met in {}", "{} hosted mediators"),
    },
    "festival": {
        "town": ("a music festival filled {}", "crowds danced in {}", "a carnival enlivened {}"),
        "bands": ("{} bands played outdoors", "the stage welcomed {} groups"),
        "stalls": ("traders ran {} stalls", "{} stands sold food", "cooks opened {} stalls"),
        "dancers": ("{} dancers joined the parade", "the procession featured {} dancers"),
        "prizes": ("judges gave {} prizes", "{} awards were presented", "winners took {} medals"),
        "neighbour": ("the best choir represented {}", "singers travelled from {}"),
    },
}
_SUMMARY = "{}, where {}. Reports say that {} and that {}. Meanwhile {}, and {}."

_NEWS_FRAMES = (
    "Officials said today that {}.",
    "This morning {}, witnesses said.",
    "Our reporter has learned that {}.",
    "Overnight {}, a statement confirmed.",
    "The latest bulletin says {}.",
)
_ARCHIVE_FRAMES = (
    "Many years ago, {}.",
    "Old archives recall that {} decades ago.",
    "Long ago, in another case, {}.",
)
_FILLERS = (
    "Subscribe to our newsletter for more local stories.",
    "Readers can send photographs to the news desk.",
    "The weekend forecast promises clouds and a light wind.",
    "In sport, {place} won again with {number} points.",
    "The library of {place} is looking for a new caretaker.",
    "Advertisement: winter coats now cost {number} percent less.",
)

_REPEATED_FACTS = 2
_OLD_FACTS = 2


@dataclass(frozen=True)
class SyntheticStory:
    """A synthetic cluster, and the value of each of its facts by role, such as `flood.homes`."""

    cluster: Cluster
    facts: Mapping[str, str]


def generate_stories(count: int, seed: int) -> list[SyntheticStory]:
    """The same stories for the same seed; a larger `count` only adds to them."""
    rng = random.Random(seed)
    return [_story(f"synthetic-{seed}-{number}", rng) for number in range(count)]


def fact_accuracy(stories: Sequence[SyntheticStory], summaries: Sequence[str]) -> float:
    """The share of facts, from 0 to 1, that the summaries state in their own role.

    Any of a role's wordings counts. A role that is also given another value does not.
    """
    verdicts = [
        _stated_values(summary, role) == {value.lower()}
        for story, summary in zip(stories, summaries, strict=True)
        for role, value in story.facts.items()
    ]
    return sum(verdicts) / len(verdicts) if verdicts else 0.0


def _story(story_id: str, rng: random.Random) -> SyntheticStory:
    event = rng.choice(list(_EVENTS))
    wordings = _EVENTS[event]
    places, numbers = (rng.sample(pool, len(pool)) for pool in (_PLACES, _NUMBERS))

    def unused_value(role: str) -> str:
        return (places if role in _PLACE_ROLES else numbers).pop()

    def paragraph(frames: Sequence[str], role: str, value: str) -> str:
        return rng.choice(frames).format(rng.choice(wordings[role]).format(value))

    values = {role: unused_value(role) for role in wordings}
    outlets = [
        [paragraph(_NEWS_FRAMES, role, values[role]) for role in roles]
        for roles in _share_out(list(wordings), rng)
    ]
    distractors = [
        paragraph(_ARCHIVE_FRAMES, role, unused_value(role))
        for role in rng.sample(list(wordings), _OLD_FACTS)
    ] + [
        filler.format(place=places.pop(), number=numbers.pop())
        for filler in rng.sample(_FILLERS, rng.randint(1, 2))
    ]
    for distractor in distractors:
        outlet = rng.choice(outlets)
        outlet.insert(rng.randint(0, len(outlet)), distractor)

    summary = _SUMMARY.format(*(wordings[role][0].format(values[role]) for role in wordings))
    documents = tuple("\n".join(outlet) for outlet in outlets)
    cluster = Cluster(story_id, documents, (summary[0].upper() + summary[1:],))
    return SyntheticStory(cluster, {f"{event}.{role}": value for role, value in values.items()})


def _share_out(roles: list[str], rng: random.Random) -> list[list[str]]:
    """Deal the roles to three or four outlets, then let some repeat another outlet's."""
    rng.shuffle(roles)
    count = rng.randint(3, 4)
    outlets = [roles[start::count] for start in range(count)]
    for outlet in outlets[-_REPEATED_FACTS:]:
        outlet.append(rng.choice([role for role in roles if role not in outlet]))
    rng.shuffle(outlets)
    return outlets


def _stated_values(summary: str, role: str) -> set[str]:
    event, _, name = role.partition(".")
    text = " ".join(re.findall(r"\w+|\S", summary.lower()))
    return {value for wording in _EVENTS[event][name] for value in re.findall(_cue(wording), text)}


def _cue(wording: str) -> str:
    """A pattern for the value and its two nearest words, which tell its role."""
    words = wording.split()
    start = max(0, min(words.index("{}") - 1, len(words) - 3))
    return r"\b" + " ".join(words[start : start + 3]).format(r"(\w+)") + r"\b"

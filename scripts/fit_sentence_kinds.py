"""Fit text/sentence_kinds.json to the model-written examples in scripts/sentence_kinds/."""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from graphsum.extractive.soundness import is_whole
from graphsum.text.lexicon import stop_words
from graphsum.text.sentence_kinds import KINDS, features

EXAMPLES = Path(__file__).with_name("sentence_kinds")
WEIGHTS = Path(__file__).parents[1] / "src/graphsum/text/sentence_kinds.json"
# Chances of the head, body and foot of a page, by where a topic's heading says that it stands.
PLACES = {"head": (5, 4, 1), "anywhere": (1, 7, 2), "foot": (1, 3, 6)}
CREDITED = 0.02, 0.4  # chance that a credit follows in the paragraph: other text, and a caption
DATES = (  # that a caption may end in
    " in Rome, Monday, Oct. 3, 2011",
    " on Capitol Hill in Washington, January 12, 2015",
    ", Friday, March 18, 2016, in Reno, Nev",
    " in Seoul, South Korea May 9, 2017",
)
NOTICES = ("crawl notices", "site notices", "pleas")  # lengthened too, or length would clear them
ROUNDS = 4  # of drawing variants, so that the weights owe little to one draw
INVERSE_PENALTY = 4
REAL_WEIGHT = 4  # of an example of real text, since to lose such text costs most
REAL_ODDS = 0.8  # added to its log-odds, since pages have far more of it than the examples do
SPLICES = 2  # of a sentence with the end of another, for length and for other pairs of words
FUSED = 0.25  # share of the sentences that get a label, or a headline, run into them
SMALLEST = 0.2  # weight that is kept


class Example(NamedTuple):
    text: str
    kind: str
    topic: str = ""
    place: str = "anywhere"


def read_examples() -> Iterator[Example]:
    for kind in KINDS:
        topic = place = ""
        for line in (EXAMPLES / f"{kind}.txt").read_text("utf-8").splitlines()[1:]:
            if heading := re.fullmatch(rf"\[(.+): ({'|'.join(PLACES)})\]", line):
                topic, place = heading.groups()
            else:
                yield Example(line, kind, topic, place)


def variants(examples: Sequence[Example], draws: random.Random) -> Iterator[Example]:
    """Sentences that are cut, fused and lengthened, as those of real pages are."""
    by_topic = defaultdict(list)
    for example in examples:
        by_topic[example.topic].append(example.text)

    def any_of(*topics: str) -> str:
        return draws.choice(by_topic[draws.choice(topics)])

    for example in examples:
        text, words = example.text, example.text.split()
        yield from lengthened(example, any_of, draws)
        if example.kind not in ("statement", "personal") or len(words) < 8:
            continue
        for _ in range(SPLICES * text.endswith(".") * text.isascii()):
            more = any_of("news", "features", "leads", "hard cases", "quotations").split()
            spliced = " ".join([text[:-1] + draws.choice(["", ","]), *more[draws.randint(1, 3) :]])
            if is_whole(spliced):
                yield example._replace(text=spliced)
        if example.topic in ("leads", "features"):
            telling = [word.strip(",.") for word in words if word.lower() not in stop_words()]
            headline = " ".join(telling[: draws.randint(4, 9)])
            yield Example(headline[0].upper() + headline[1:], "fragment", "headlines", "head")
        cut = draws.randrange(4, len(words) - 2)
        start, end = " ".join(words[:cut]), " ".join(words[cut:])
        broken = [
            start,
            text.rstrip(".") + draws.choice(["", ":"]),
            start + draws.choice(["...", " ...", "…", " […]"]),
            draws.choice(["", "", ", ", ") "]) + end
            if end[0].islower() != end.islower()
            else start,
            draws.choice([f'"{text}', f"“{text}", f"{text}”", f'{text}"', f"{text}'"]),
            draws.choice([f"({text})", f"({text}", f"{text})", f"{start} ({end}"]),
        ]
        yield Example(draws.choice(broken), "fragment")
        if example.topic == "leads" and draws.random() < FUSED:
            yield Example(f"{start} {any_of('headlines')} MORE {end}", "fragment")
        if draws.random() < FUSED:
            label = any_of(
                "credits", "navigation", "outlets", "run-in labels", "run-in labels"
            ).rstrip(".")
            yield Example(f"{label} {text}", "fragment", "labelled")
        if example.topic == "leads":
            yield Example(
                f"{any_of('headlines')} {any_of('stamps')} {text}", "fragment", "labelled"
            )
        if words[0] in ("The", "A", "An") and words[1].islower() and draws.random() < FUSED:
            yield Example(f"{any_of('headlines', 'bylines').rstrip('.?')} {text}", "fragment")


def lengthened(
    example: Example, any_of: Callable[[str], str], draws: random.Random
) -> Iterator[Example]:
    """Boilerplate, to the length that it has on real pages."""
    text = example.text
    if example.topic == "captions" and text.endswith("."):
        yield example._replace(text=f"{text} {any_of('credits')}")
        if not any(map(str.isdigit, text)) and text.isascii():
            for more in ("", f" as {_lower_first(any_of('captions')).rstrip('.')}"):
                yield example._replace(text=f"{text[:-1]}{more}{draws.choice(DATES)}.")
        yield example._replace(text=f"{any_of('gallery labels')} {text}")
    if example.topic in NOTICES and text.endswith(".") and text.isascii():
        for _ in range(SPLICES):
            yield example._replace(text=f"{text[:-1]}, {_lower_first(any_of(example.topic))}")


def _lower_first(text: str) -> str:
    return text[0].lower() + text[1:]


def tokenised(text: str) -> str:
    """As the release's corpora are, which also lack capitals."""
    return " ".join(re.findall(r"\w+(?:[-.,]\w+)*|\.\.\.|\S", text))


def recased(text: str) -> str:
    """As a tokenised corpus is shown: a capital after each stop, even an abbreviation's."""
    return re.sub(
        r"(?<=\. )[a-z]", lambda letter: letter[0].upper(), text.lower().replace(" .", ".")
    )


def fit(examples: Sequence[Example]) -> dict[str, list[float]]:
    draws = random.Random(0)
    examples = [e for _ in range(ROUNDS) for e in (*examples, *variants(examples, draws))]
    # Without capitals, a headline that runs into a sentence cannot be seen.
    plain = [e for e in examples if e.text.isascii() and (e.topic or not e.text.endswith("."))]
    cases = (str.lower, str.capitalize, recased)
    examples += [e._replace(text=draws.choice(cases)(tokenised(e.text))) for e in plain]
    rows = []
    for example in examples:
        [place] = draws.choices(("head", "body", "foot"), PLACES[example.place])
        if draws.random() < CREDITED[example.topic == "captions"]:
            place = "line of a credit"
        rows.append(features(example.text) | {f"stands in the {place}": 1.0})
    uses = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {n: v for n, v in row.items() if uses[n] > ROUNDS} for row in rows
    )
    model = LogisticRegression(
        C=INVERSE_PENALTY / ROUNDS,
        class_weight={0: REAL_WEIGHT, 1: REAL_WEIGHT},
        fit_intercept=False,
        max_iter=500,
    ).fit(table, [KINDS.index(example.kind) for example in examples])
    model.coef_[:2, vectorizer.vocabulary_["the intercept term"]] += REAL_ODDS
    return {
        name: row.round(2).tolist()
        for name, row in zip(vectorizer.feature_names_, model.coef_.T, strict=True)
        if np.abs(row).max() >= SMALLEST or name.startswith("stands in the")
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    output, written = parser.parse_args().output, list(read_examples())
    fitted = fit(written)
    lines = (json.dumps({name: row}, ensure_ascii=False)[1:-1] for name, row in fitted.items())
    output.write_text('{"weights": {\n' + ",\n".join(lines) + "\n}}\n", "utf-8")
    print(f"{len(fitted)} features, from {dict(Counter(e.kind for e in written))}")

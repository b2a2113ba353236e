"""Fit the weights that tell which sentence changes which, and which answers a question.

Each set is a folder with `docs` and a `key.json`. Its `conflicts` pair an earlier sentence with a
later one that changes it, and its `queries` have words of which a right answer has one.
The figures are of each set as scored by a fit on other sets.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from graphsum import read_documents
from graphsum.extractive.body import body_sentences
from graphsum.extractive.documents import records_of, statements_of
from graphsum.extractive.links import Links
from graphsum.extractive.points import Labels
from graphsum.extractive.queries import Query
from graphsum.extractive.timeline import WEIGHTS, Features, Timeline

SETS = Path(__file__).parents[1] / "tests/inputs/dated-sets"
PENALTIES = {"ties": 0.5, "changes": 0.5, "answers": 0.1}  # each model reads those before it
FOLDS = 5
ABOUT = "Weights in log-odds. By scripts/fit_changes.py, on model-written sets."


class Choice(NamedTuple):
    names: list[str]  # of the features
    options: np.ndarray  # [options, features]
    is_right: np.ndarray


class Example:
    def __init__(self, folder: Path) -> None:
        records = records_of(read_documents(folder / "docs"))
        self.key = json.loads((folder / "key.json").read_bytes())
        self.links = Links(statements_of(records, body_sentences), Labels(records).ranks)
        self.titles = " ".join(record.title for record in records)

    def choices(self, model: str) -> Iterator[Choice]:
        timeline, conflicts = Timeline(self.links), self.key["conflicts"]
        texts = [sentence.text for sentence in self.links.sentences]
        stated = np.array([gist.is_statement for gist in self.links.gists])
        if model == "ties":
            features, (olds, news) = timeline.tie_features(), timeline.pairs
            pairs = zip(olds, news, strict=True)
            right = [any(a in texts[o] and b in texts[n] for a, b in conflicts) for o, n in pairs]
            yield from (choice(features, right, olds == old, or_none=True) for old in set(olds))
        elif model == "changes":
            features = timeline.change_features()
            right = [any(new in text for _, new in conflicts) for text in texts]
            for index in np.flatnonzero(timeline.is_update & stated):
                yield choice(features, right, [index], or_none=True)
        else:
            for query, words in self.key["queries"].items():
                features = Query(query).features(self.links.gists, self.titles, timeline)
                right = [any(word in text for word in words) for text in texts]
                yield choice(features, right, stated, or_none=False)


def choice(features: Features, right: Sequence[bool], rows: Sequence, or_none: bool) -> Choice:
    """`or_none` adds an option without features, which is right if no other is."""
    options = np.column_stack(list(features.values())).astype(float)[rows]
    is_right = np.array(right)[rows]
    if or_none:
        options, is_right = np.vstack([options, 0 * options[0]]), [*is_right, not is_right.any()]
    return Choice(list(features), options, np.array(is_right))


def fit(choices: Sequence[Choice], penalty: float) -> np.ndarray:
    """A softmax over each choice's options."""
    options = np.concatenate([each.options for each in choices])
    is_right = np.concatenate([each.is_right for each in choices])
    owners = np.repeat(np.arange(len(choices)), [len(each.options) for each in choices])
    penalties = penalty * (np.array(choices[0].names) != "intercept")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(options @ weights)
        total, right = np.bincount(owners, odds), np.bincount(owners, odds * is_right)
        slope = (odds / total[owners] - odds * is_right / right[owners]) @ options
        return np.log(total / right).sum() + penalties @ weights**2, slope + 2 * penalties * weights

    return minimize(loss, np.zeros(options.shape[1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, help="a JSON file for the fitted weights")
    args = parser.parse_args()
    examples = [Example(key.parent) for key in sorted(SETS.glob("*/key.json"))]
    examples = [example for example in examples if any(example.links.ranks)]  # in a known order
    for model, penalty in PENALTIES.items():
        sets = [[c for c in example.choices(model) if c.is_right.any()] for example in examples]
        ranks, losses = [], []
        for fold in range(FOLDS):
            others = [c for n, own in enumerate(sets) if n % FOLDS != fold for c in own]
            weights = fit(others, penalty)
            for _, options, is_right in (c for own in sets[fold::FOLDS] for c in own):
                odds = np.exp(options @ weights)
                ranks.append(np.sum(odds > odds[is_right].max()))
                losses.append(np.log(odds.sum() / odds[is_right].sum()))
        first, second = (np.mean(np.array(ranks) < n) for n in (1, 2))
        print(f"{model}: {len(ranks)} choices, loss {np.mean(losses):.3f}; ", end="")
        print(f"the first is right in {first:.1%}, one of the first two in {second:.1%}")
        weights = fit([c for own in sets for c in own], penalty).round(2).tolist()
        WEIGHTS[model] = dict(zip(sets[0][0].names, weights, strict=True))
    text = json.dumps({"about": ABOUT, "weights": {m: WEIGHTS[m] for m in PENALTIES}}, indent=2)
    args.output.write_text(f"{text}\n") if args.output else print(text)

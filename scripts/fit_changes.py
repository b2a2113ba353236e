"""Fit the weights by which a sentence is taken to change what an earlier document said.

Each set is a folder with `docs` and a `key.json`, whose `conflicts` pair an earlier sentence with
the later one that changes it. It reports on each set as scored by a fit on all the others.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from graphsum import read_documents
from graphsum.extractive.body import body_sentences
from graphsum.extractive.dating import ranks_of
from graphsum.extractive.documents import records_of, statements_of
from graphsum.extractive.links import Links
from graphsum.extractive.timeline import Timeline

SETS = Path(__file__).parents[1] / "tests/inputs/dated-sets"
PENALTY = 0.5  # on the squares of the weights
ABOUT = (
    "Log-odds that a sentence changes the state. By scripts/fit_changes.py, on model-written sets."
)

Table = tuple[list[str], np.ndarray, np.ndarray]  # the features' names, their values, the labels


def table_of(folder: Path) -> Table | None:
    """None if the documents' order is not found."""
    records = records_of(read_documents(folder / "docs"))
    sentences = statements_of(records, body_sentences)
    if None in (ranks := ranks_of([record.dating for record in records])):
        return None
    links = Links(sentences, ranks)
    timeline = Timeline(links)
    changes = [new for _, new in json.loads((folder / "key.json").read_bytes())["conflicts"]]
    labels = np.array([any(new in s.text for new in changes) for s in sentences])
    features, rows = timeline.features(), timeline.is_update & [g.is_statement for g in links.gists]
    return list(features), np.column_stack(list(features.values()))[rows], labels[rows]


def fit(tables: Sequence[Table]) -> np.ndarray:
    features, labels = (np.concatenate([table[part] for table in tables]) for part in (1, 2))

    def loss(weights: np.ndarray) -> float:
        odds = features @ weights
        return np.sum(np.logaddexp(0, odds) - labels * odds) + PENALTY * weights[1:] @ weights[1:]

    return minimize(loss, np.zeros(features.shape[1])).x


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, help="a JSON file for the fitted weights")
    args = parser.parse_args()
    tables = [t for key in sorted(SETS.glob("*/key.json")) if (t := table_of(key.parent))]
    above = []
    for left_out, (_, features, labels) in enumerate(tables):
        odds = features @ fit(tables[:left_out] + tables[left_out + 1 :])
        above += (odds[labels, None] > odds[~labels]).mean(axis=1).tolist()
    print(f"{len(above)} changes; each is above {np.mean(above):.0%} of its set's other sentences")
    weights = dict(zip(tables[0][0], fit(tables).round(2).tolist(), strict=True))
    text = json.dumps({"about": ABOUT, "weights": weights}, indent=2)
    args.output.write_text(f"{text}\n") if args.output else print(text)

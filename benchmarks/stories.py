"""How often `stories_of` tells mixed clusters apart, and how often it splits an unmixed one.

It reports the odd rows of the validation sets. `--even` reports those that it was tuned on.
"""

import argparse
import random
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from measure import SHARED, require
from scipy.optimize import linear_sum_assignment

from graphsum import read_corpus
from graphsum.corpus import read_documents
from graphsum.extractive import Passage, sentences_of
from graphsum.extractive.stories import stories_of
from graphsum.text.paragraphs import split_paragraphs

WHOLE_CLUSTERS = SHARED / "data/multinews-full/valid.csv"
CORPORA = {
    "Multi-News-500": SHARED / "data/multinews-500/valid.jsonl.gz",
    "AllSides": SHARED / "data/allsides/valid.jsonl.gz",
    "Multi-XScience": SHARED / "data/multi-xscience/valid.jsonl.gz",
}
OPINOSIS = SHARED / "data/opinosis"
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ROWS = 1000  # read of a corpus
DRAWS = 500

# Model-labelled, among the whole clusters in which a document shares few words with the others.
# By row, the documents that are crawl notices, site furniture or about something else:
STRAYS = {
    0: [1], 10: [1, 2], 12: [1], 15: [1], 16: [1, 2], 21: [5, 6], 36: [2], 37: [1, 2], 43: [0],
    48: [1], 55: [1], 62: [0], 63: [3], 66: [0], 71: [1], 75: [2], 77: [1], 86: [4], 87: [1],
    89: [1], 91: [1, 3], 92: [3, 5], 96: [0], 97: [1, 2], 98: [1], 99: [0], 101: [1], 113: [0],
    132: [2], 133: [3], 140: [0, 2], 148: [1], 150: [1], 154: [2], 155: [0], 164: [1], 168: [0],
    175: [1], 183: [1], 194: [1], 199: [0, 2], 206: [0, 1], 208: [2, 3], 214: [1], 221: [0],
    222: [2], 223: [1], 233: [0],
}  # fmt: skip
SEVERAL_STORIES = {86, 232}  # round-ups of talk shows

Document = list[Passage]


def split_up(texts: Sequence[str]) -> list[Document]:
    return [found for text in texts if (found := sentences_of([split_paragraphs(text)]))]


def rows_of(path: Path, first: int) -> dict[int, tuple[str, ...]]:
    rows = islice(enumerate(read_corpus(path)), first, ROWS, 2)
    return {row: cluster.documents for row, cluster in rows}


def numbered(documents: Sequence[Document]) -> list[Passage]:
    return [replace(s, document=n) for n, document in enumerate(documents) for s in document]


def stories_in(documents: Sequence[Document]) -> list[tuple[int, ...]]:
    return stories_of(numbered(documents), len(documents))


def report_splits(name: str, clusters: Sequence[Sequence[Document]]) -> None:
    split = sum(len(stories_in(cluster)) > 1 for cluster in clusters)
    print(f"{name}: {split} of {len(clusters)} split ({split / len(clusters):.1%})")


def report_mixes(name: str, clusters: Sequence[Sequence[Document]]) -> None:
    """Each cluster is matched with one story, and its documents elsewhere count as wrong."""
    draws, right, total = random.Random(0), 0, 0
    for draw in range(DRAWS):
        mixed = draws.sample(clusters, 2 + draw % 2)
        truth = np.repeat(range(len(mixed)), list(map(len, mixed)))
        stories = stories_in(list(chain(*mixed)))
        shared = np.array([np.bincount(truth[list(s)], minlength=len(mixed)) for s in stories])
        right += shared[linear_sum_assignment(shared, maximize=True)].sum()
        total += len(truth)
    print(f"{name}, two or three mixed: {right / total:.1%} of documents in the right story")


def report_small_folders(name: str, clusters: Sequence[Sequence[Document]]) -> None:
    draws = random.Random(0)
    for events, each in ((2, 1), (2, 3), (5, 1)):
        enough = [cluster for cluster in clusters if len(cluster) >= each]
        truth = [tuple(range(start, start + each)) for start in range(0, events * each, each)]
        folders = (
            [
                text
                for cluster in draws.sample(enough, events)
                for text in draws.sample(cluster, each)
            ]
            for _ in range(DRAWS)
        )
        exact = sum(stories_in(folder) == truth for folder in folders) / DRAWS
        print(f"{name}, {events} events with {each} of their documents: {exact:.1%} exactly right")


def report_time(clusters: Sequence[Sequence[Document]]) -> None:
    def seconds(documents: Sequence[Document]) -> float:
        sentences, start = numbered(documents), time.process_time()
        stories_of(sentences, len(documents))
        return time.process_time() - start

    print(f"a cluster: median {1000 * statistics.median(map(seconds, clusters)):.1f} CPU ms")
    many = random.Random(0).choices(list(chain(*clusters)), k=2000)
    print(f"2,000 documents drawn from them: {seconds(many):.1f} CPU s")


def main(first: int) -> None:
    require(WHOLE_CLUSTERS, *CORPORA.values(), OPINOSIS / "LICENSE")
    rows = rows_of(WHOLE_CLUSTERS, first)
    whole = list(map(split_up, rows.values()))
    report_time(whole)
    report_splits("Multi-News", whole)
    report_mixes("Multi-News", whole)
    clean = [
        split_up([text for n, text in enumerate(texts) if n not in STRAYS.get(row, ())])
        for row, texts in rows.items()
        if row not in SEVERAL_STORIES
    ]
    clean = [cluster for cluster in clean if cluster]
    report_splits("Multi-News less strays", [cluster for cluster in clean if len(cluster) > 1])
    report_mixes("Multi-News less strays", clean)
    report_small_folders("Multi-News less strays", clean)

    for name, path in CORPORA.items():
        clusters = list(map(split_up, rows_of(path, first).values()))
        report_splits(name, clusters)
        if name == "AllSides":  # short notes, nearly all on American politics
            report_mixes(name, clusters)
            report_small_folders(name, clusters)

    # An Opinosis topic is one document, which cannot split, so its lines are dealt into several.
    topics = [texts[0].splitlines() for texts in rows_of(OPINOSIS, first).values()]
    fifths = [["\n".join(lines[start::5]) for start in range(5)] for lines in topics]
    report_splits("Opinosis, as five documents", list(map(split_up, fifths)))
    report_splits("Opinosis, 12 lines as documents", [split_up(lines[:12]) for lines in topics])
    folders = [read_documents([path]) for path in EXAMPLES.iterdir() if path.is_dir()]
    report_splits("examples", [split_up(folder.documents) for folder in folders])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--even", action="store_true")
    main(first=0 if parser.parse_args().even else 1)

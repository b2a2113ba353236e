"""Fit graphrank's weights in extractive/hit_weights.json to corpora with references.

It fits to the even clusters, and compares the result with the shipped weights on the odd ones.
Those are fitted with `--clusters 500` to 250 whole validation clusters of Multi-News, and to the
training sets of Multi-News-500 and AllSides, in that order.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from graphsum import read_corpus
from graphsum.corpus import Cluster
from graphsum.evaluation.scores import score
from graphsum.extractive import Passage, sentences_of
from graphsum.extractive.body import body_sentences
from graphsum.extractive.centrality import centrality
from graphsum.extractive.composing import Composer
from graphsum.extractive.graphrank import CENTRALITY, RULES
from graphsum.extractive.hits import GRAPHRANK_WEIGHTS, Hits
from graphsum.extractive.soundness import soundness
from graphsum.text.paragraphs import split_paragraphs

Weights = Mapping[str, Sequence[float]]  # a feature's, for a word and for a pair


class Sample(NamedTuple):
    sentences: list[Passage]
    rank: np.ndarray
    fitness: np.ndarray
    reference: str

    @classmethod
    def of(cls, cluster: Cluster) -> "Sample":
        paragraphs = list(map(split_paragraphs, cluster.documents))
        sentences = body_sentences(paragraphs) or sentences_of(paragraphs)
        return cls(sentences, centrality(sentences), soundness(sentences), cluster.references[0])

    def summary(self, weights: Weights, words: int) -> str:
        hits = Hits(self.sentences).estimate(self.rank, weights, self.fitness)
        weight = (self.rank / self.rank.max()) ** CENTRALITY
        composer = Composer(self.sentences, hits, weight, self.fitness, rules=RULES)
        return " ".join(sentence.text for sentence in chain(*composer.compose(words)))


def tables(samples: Sequence[Sample]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The features and labels of the words' uses, and those of the pairs'."""
    parts = []
    for sentences, rank, fitness, reference in samples:
        hits = Hits(sentences)
        columns = hits.features(rank, fitness)
        rows = np.column_stack([columns[name] for name in GRAPHRANK_WEIGHTS])
        parts.append((rows, hits.labels(reference), hits.is_pair))
    features, labels, is_pair = map(np.concatenate, zip(*parts, strict=True))
    return [(features[kind], labels[kind]) for kind in (~is_pair, is_pair)]


def log_loss(
    weights: np.ndarray, features: np.ndarray, labels: np.ndarray
) -> tuple[float, np.ndarray]:
    """With its gradient."""
    odds = features @ weights
    gradient = (expit(odds) - labels) @ features / len(labels)
    return np.mean(np.logaddexp(0, odds) - labels * odds), gradient


def fit(samples: Sequence[Sample]) -> Weights:
    start = np.zeros(len(GRAPHRANK_WEIGHTS))
    columns = [minimize(log_loss, start, table, jac=True).x for table in tables(samples)]
    return dict(zip(GRAPHRANK_WEIGHTS, np.transpose(columns).round(2).tolist(), strict=True))


def report(name: str, weights: Weights, samples: Sequence[Sample], words: int) -> None:
    columns = zip(np.transpose(list(weights.values())), tables(samples), strict=True)
    of_words, of_pairs = (log_loss(column, *table)[0] for column, table in columns)
    summaries = [sample.summary(weights, words) for sample in samples]
    means = score(summaries, [[sample.reference] for sample in samples]).means()
    rouge = ", ".join(f"{metric} {mean:.2f}" for metric, mean in means.items())
    print(f"{name}: log loss {of_words:.4f} for words, {of_pairs:.4f} for pairs; {rouge}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--clusters", type=int, default=200, help="read of each corpus")
    parser.add_argument("--max_words", type=int, default=250, help="of the summaries compared")
    parser.add_argument("--output", type=Path, help="a JSON file for the fitted weights")
    args = parser.parse_args()
    clusters = chain(*(islice(read_corpus(path), args.clusters) for path in args.corpora))
    samples = [Sample.of(c) for c in clusters if c.references and any(map(str.strip, c.documents))]
    fitted = fit(samples[::2])
    for name, weights in fitted.items():
        print(f"{name}: {weights}, shipped {GRAPHRANK_WEIGHTS[name]}")
    report("shipped", GRAPHRANK_WEIGHTS, samples[1::2], args.max_words)
    report("fitted", fitted, samples[1::2], args.max_words)
    if args.output:
        args.output.write_text(json.dumps({"graphrank": fitted}, indent=2) + "\n")

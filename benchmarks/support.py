"""`verify` against the crowd workers' labels of QAGS (Wang et al. 2020).

It reports the odd rows. `--fit` fits the weights of `evaluation/support.py` to the even ones.
"""

import argparse
import gzip
import json
import time

import numpy as np
from measure import SHARED, require
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu

from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier
from graphsum.extractive import sentences_of
from graphsum.settings.run import Hardware
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.text.paragraphs import split_paragraphs

SETS = {name: SHARED / f"data/qags/{name}.jsonl.gz" for name in ("cnndm", "xsum")}
RIDGE = 0.1


def labelled(name: str, first_row: int) -> list[tuple[str, SourceIndex, bool]]:
    found = []
    for line in gzip.decompress(SETS[name].read_bytes()).splitlines()[first_row::2]:
        row = json.loads(line)
        index = SourceIndex(sentences_of(list(map(split_paragraphs, row["documents"]))))
        found += [(sentence["text"], index, sentence["supported"]) for sentence in row["sentences"]]
    return found


def fit(verifier: Verifier) -> None:
    """The two sets weigh the same."""
    sets = [labelled(name, 0) for name in SETS]
    rows = [row for rows in sets for row in rows]
    features = np.array([verifier.features(text, index.evidence(text)) for text, index, _ in rows])
    labels = np.array([label for *_, label in rows])
    shares = np.concatenate([np.full(len(part), len(rows) / 2 / len(part)) for part in sets])

    def loss(weights: np.ndarray) -> float:
        logits = features @ weights
        return shares @ (np.logaddexp(0, logits) - labels * logits) + RIDGE * sum(weights[1:] ** 2)

    print(minimize(loss, np.zeros(features.shape[1])).x.round(2))


def report(verifier: Verifier) -> None:
    def auc(support: np.ndarray, true: np.ndarray) -> float:
        return mannwhitneyu(support[true], support[~true]).statistic / true.sum() / (~true).sum()

    for name in SETS:
        rows, start = labelled(name, 1), time.process_time()
        support = np.array([verifier.judge([text], index)[0].support for text, index, _ in rows])
        seconds = (time.process_time() - start) / len(rows)
        true, passed = np.array([label for *_, label in rows]), support >= LEAST_SUPPORT
        draws = np.random.default_rng(0).integers(len(rows), size=(1000, len(rows)))
        low, high = np.percentile([auc(support[at], true[at]) for at in draws], [2.5, 97.5])
        caught, accused = 1 - passed[~true].mean(), 1 - passed[true].mean()
        print(
            f"{name}: {len(rows)} sentences, {seconds:.2f} CPU s each; "
            f"AUC {auc(support, true):.3f} ({low:.2f} to {high:.2f}); "
            f"doubtful: {caught:.0%} of the unsupported, {accused:.0%} of the supported"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    action = fit if parser.parse_args().fit else report
    require(*SETS.values())
    action(Verifier(Hardware(threads=1)))

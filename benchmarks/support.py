"""`verify` against the crowd workers' labels of QAGS (Wang et al. 2020), or on minimal pairs.

The verifier was tuned on the even rows of QAGS and on `data/minimal-pairs-tune.jsonl`. The odd rows
and `data/minimal-pairs-test.jsonl` are held out. A minimal pair is a true sentence and a false one
that differs from it in one respect, its `kind`. The pairs and their documents are model-written.
"""

import argparse
import gzip
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measure import SHARED, require
from scipy.stats import mannwhitneyu

from graphsum.corpus import Cluster
from graphsum.evaluation.evidence import SourceIndex
from graphsum.evaluation.support import Verifier
from graphsum.extractive import cluster_sentences
from graphsum.settings.run import Arithmetic
from graphsum.settings.scoring import LEAST_SUPPORT

SETS = {name: SHARED / f"data/qags/{name}.jsonl.gz" for name in ("cnndm", "xsum")}


def index_of(row: dict) -> SourceIndex:
    return SourceIndex(cluster_sentences(Cluster("", tuple(row["documents"]))))


def labelled(name: str, first_row: int) -> list[tuple[str, SourceIndex, bool]]:
    found = []
    for line in gzip.decompress(SETS[name].read_bytes()).splitlines()[first_row::2]:
        row = json.loads(line)
        index = index_of(row)
        found += [(sentence["text"], index, sentence["supported"]) for sentence in row["sentences"]]
    return found


def report_pairs(verifier: Verifier, path: Path) -> None:
    pairs, caught, passed = Counter(), Counter(), Counter()
    for row in map(json.loads, path.read_bytes().splitlines()):
        index = index_of(row)
        falses, trues = (
            verifier.judge([pair[side] for pair in row["pairs"]], index)
            for side in ("false", "true")
        )
        for pair, false, true in zip(row["pairs"], falses, trues, strict=True):
            for kind in ("all", pair["kind"]):
                pairs[kind] += 1
                caught[kind] += false.support < LEAST_SUPPORT
                passed[kind] += true.support >= LEAST_SUPPORT
    for kind, count in sorted(pairs.items()):
        print(
            f"{kind}: {count} pairs; caught {caught[kind] / count:.0%} of the false, "
            f"passed {passed[kind] / count:.0%} of the true"
        )


def report(verifier: Verifier, first_row: int) -> None:
    def auc(support: np.ndarray, true: np.ndarray) -> float:
        return mannwhitneyu(support[true], support[~true]).statistic / true.sum() / (~true).sum()

    for name in SETS:
        rows, start = labelled(name, first_row), time.process_time()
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
    parser.add_argument("--pairs", type=Path, help="a file of minimal pairs, in place of QAGS")
    parser.add_argument("--even", action="store_true", help="use the even rows of QAGS")
    options = parser.parse_args()
    verifier = Verifier(Arithmetic(threads=1))
    if options.pairs:
        report_pairs(verifier, options.pairs)
    else:
        require(*SETS.values())
        report(verifier, int(not options.even))

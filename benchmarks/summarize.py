"""Time `summarize` from process start: on a usual cluster, and on ever larger ones."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from measure import SHARED, Run, graphsum, require, spread

from graphsum import read_corpus

WHOLE_CLUSTERS = SHARED / "data/multinews-full/valid.csv"
MULTINEWS_500 = SHARED / "data/multinews-500/valid.jsonl.gz"
DOCUMENT_BYTES = 5_000


def summarize(documents: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(documents):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        return graphsum("summarize", folder)


def main() -> None:
    require(WHOLE_CLUSTERS, MULTINEWS_500)
    clusters = list(read_corpus(WHOLE_CLUSTERS))
    seconds = [summarize(cluster.documents).seconds for cluster in clusters[:10]]
    print(f"the first ten clusters of Multi-News's validation set: {spread(seconds)} s")

    corpus = read_corpus(MULTINEWS_500)
    text = "\n\n".join(document for cluster in corpus for document in cluster.documents)
    for count in (250, 500, 1000, 2000):
        starts = range(0, count * DOCUMENT_BYTES, DOCUMENT_BYTES)
        run = summarize([text[start : start + DOCUMENT_BYTES] for start in starts])
        size = f"{count:,} documents, {count * DOCUMENT_BYTES / 1e6} MB"
        print(f"{size}: {run.seconds:.1f} s, {run.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()

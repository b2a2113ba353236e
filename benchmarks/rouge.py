"""Time `evaluate` on the 5,622 test pairs of Multi-News-500.

The candidates are Lead's. --check also scores the first pairs with rouge-score and the Perl script.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from measure import SHARED, graphsum, require, spread

CORPUS = SHARED / "data/multinews-500/test.jsonl.gz"
CHECKED = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--limit", type=int, help="score only the first pairs")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    require(CORPUS, packages=("rouge_score", "pyrouge", "rouge_metric") if options.check else ())

    limit = {"limit": options.limit} if options.limit else {}
    lead = graphsum("summarize", CORPUS, model="lead", max_words=260, **limit).output
    with tempfile.TemporaryDirectory() as folder:
        candidates, scores = Path(folder, "lead.txt"), Path(folder, "scores.jsonl")
        candidates.write_text(lead)
        files = {"candidates": candidates, "references": CORPUS}
        seconds = [
            graphsum("evaluate", **files, **limit, per_example=scores).seconds
            for _ in range(options.rounds)
        ]
        examples = list(map(json.loads, scores.read_text().splitlines()))
        print(f"evaluate: {len(examples):,} pairs in {spread(seconds)} s")
        if options.check:
            check(candidates, examples[:CHECKED])


def check(candidates: Path, examples: list[dict[str, float]]) -> None:
    from rouge_score.rouge_scorer import RougeScorer

    from graphsum import read_corpus
    from graphsum.evaluation.rouge import METRICS
    from graphsum.evaluation.splitting import BySplitter

    count = len(examples)
    for scorer in ("python", "perl"):
        flags = {"candidates": candidates, "references": CORPUS, "limit": count, "scorer": scorer}
        means = json.loads(graphsum("evaluate", "--json", **flags).output)
        print(f"first {count}, {scorer}:", *(f"{means[name]:.2f}" for name in METRICS))

    peer, start, largest = RougeScorer(METRICS, use_stemmer=True), time.perf_counter(), 0.0
    rows = zip(examples, candidates.read_text().splitlines(), read_corpus(CORPUS), strict=False)
    for example, candidate, cluster in rows:
        theirs = peer.score(
            "\n".join(BySplitter().reference(cluster.references[0])),
            "\n".join(BySplitter().candidate(candidate)),
        )
        largest = max(largest, *(abs(100 * theirs[m].fmeasure - example[m]) for m in METRICS))
    seconds = time.perf_counter() - start
    print(f"rouge-score: {count} pairs in {seconds:.1f} s, largest difference {largest:.0e}")


if __name__ == "__main__":
    main()

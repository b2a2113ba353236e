"""Time `evaluate` on the 5,622 test pairs of Multi-News-500, and check it against rouge-score.

The candidates are Lead's. rouge-score is slow, so it scores only the first pairs.
"""

import json
import tempfile
import time
from itertools import islice
from pathlib import Path

from measure import SHARED, graphsum, require

from graphsum import read_corpus
from graphsum.evaluation.rouge import METRICS
from graphsum.evaluation.splitting import summary_sentences
from graphsum.evaluation.tokens import Tokens

CORPUS = SHARED / "data/multinews-500/test.jsonl.gz"
CHECKED = 300


def main() -> None:
    require(CORPUS, packages=("rouge_score", "pyrouge", "rouge_metric"))
    from rouge_score.rouge_scorer import RougeScorer

    lead = graphsum("summarize", CORPUS, model="lead", max_words=260).output
    with tempfile.TemporaryDirectory() as folder:
        candidates, scores = Path(folder, "lead.txt"), Path(folder, "scores.jsonl")
        candidates.write_text(lead)
        files = {"candidates": candidates, "references": CORPUS}
        ours = graphsum("evaluate", **files, per_example=scores)
        examples = list(map(json.loads, scores.read_text().splitlines()))
        print(f"evaluate: {len(examples):,} pairs in {ours.seconds:.1f} s")
        for scorer in ("python", "perl"):
            means = json.loads(
                graphsum("evaluate", "--json", **files, limit=CHECKED, scorer=scorer).output
            )
            print(f"first {CHECKED}, {scorer}:", *(f"{means[name]:.2f}" for name in METRICS))

    peer, start, largest = RougeScorer(METRICS, use_stemmer=True), time.perf_counter(), 0.0
    rows = zip(lead.splitlines(), read_corpus(CORPUS), examples, strict=True)
    for candidate, cluster, example in islice(rows, CHECKED):
        pair = (cluster.references[0], candidate)
        theirs = peer.score(
            *("\n".join(summary_sentences(text, False, Tokens.ENGLISH)) for text in pair)
        )
        largest = max(largest, *(abs(100 * theirs[m].fmeasure - example[m]) for m in METRICS))
    seconds = time.perf_counter() - start
    print(f"rouge-score: {CHECKED} pairs in {seconds:.1f} s, largest difference {largest:.0e}")


if __name__ == "__main__":
    main()

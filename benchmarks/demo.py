"""Time the demo, and check that its summaries come from their sources rather than from memory.

Arguments go to `train`, as in `--model_name flat`.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import graphsum

from graphsum.corpus.newsroom import fact_accuracy, generate_stories
from graphsum.training import demo


def summaries(folder: Path) -> list[str]:
    lines = (folder / "test_final_preds.jsonl").read_text().splitlines()
    return [json.loads(line)["summary"] for line in lines]


def main() -> None:
    stories = generate_stories(*demo.SPLITS["test"])
    swapped = [
        replace(story, cluster=replace(story.cluster, documents=other.cluster.documents))
        for story, other in zip(stories, stories[1:] + stories[:1], strict=True)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        run, corpus, shards, output = (Path(scratch, name) for name in ("run", "a.jsonl", "b", "c"))
        training = graphsum("train", *sys.argv[1:], checkpoints=run).seconds
        decoding = graphsum("infer", checkpoints=run, decode_path=output).seconds
        print(f"train {training:.0f} s, infer {decoding:.0f} s")
        print(f"facts right: {fact_accuracy(stories, summaries(output)):.1%}")
        demo.write_corpus(swapped, corpus)
        vocabulary = run / demo.FOLDER / "vocab.model"
        graphsum("preprocess", corpus, config="demo", output=shards, vocab_path=vocabulary)
        graphsum("infer", checkpoints=run, test_set=shards, decode_path=output)
        print(f"with another story's sources: {fact_accuracy(stories, summaries(output)):.1%}")


if __name__ == "__main__":
    main()

"""Peak memory of `train` at its start, on as many clusters as WikiSum has.

    python benchmarks/large_corpus.py [--clusters 1500000] [--parts 15] [--batch_size 10]

The clusters and the model are tiny, so what grows over a small corpus is the bookkeeping. One part
is written as `preprocess` would write it, and the others are copies of it.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import run

import graphsum
from graphsum.data import Example
from graphsum.data.manifest import Manifest, Part
from graphsum.data.outcomes import OutcomeLog
from graphsum.data.shards import write_shards
from graphsum.text import train_vocabulary

TEXT = "The river rose, and the mayor closed the old bridge."
MODEL = {"hidden_size": 16, "num_attention_heads": 2, "max_position_embeddings": 64}
MODEL |= {"enc_word_layers": 1, "enc_graph_layers": 1, "dec_graph_layers": 1, "threads": 1}
MODEL |= {"max_para_num": 4, "max_para_len": 16, "max_tgt_len": 40, "in_tokens": False}


def tiny_examples(count: int) -> Iterator[Example]:
    ids, graphs = np.full(30, 10, np.int32), {"similarity": np.ones((1, 1), np.float32)}
    for number, length in enumerate(np.random.default_rng(0).integers(3, 30, count)):
        yield Example(str(number), [ids[:8]], graphs, ids[:length])


def write_parts(folder: Path, clusters: int, parts: int) -> list[Path]:
    folder.mkdir()
    train_vocabulary([TEXT], folder / "vocab.model", 60)
    rows = [{"documents": [TEXT], "summary": TEXT}]
    model = graphsum.preprocess(rows, folder / "model", vocab_path=folder / "vocab.model").folder
    manifest, size, outcomes = Manifest.read(model), clusters // parts, OutcomeLog()
    manifest.files |= write_shards(tiny_examples(size), model, manifest.graphs, manifest.shard_size)
    for row in range(size):  # alternating, which makes the longest manifest
        outcomes.add(row, ["whole" if row % 2 else "shortened"])
    manifest.outcomes = outcomes.outcomes()
    folders = [folder / f"part-{number}" for number in range(1, parts + 1)]
    for number, copy in enumerate(folders, 1):
        manifest.part = Part(number=number, count=parts)
        manifest.write(shutil.copytree(model, copy))
    return folders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clusters", type=int, default=1_500_000)
    parser.add_argument("--parts", type=int, default=15)
    parser.add_argument("--batch_size", type=int, default=10)
    options = parser.parse_args()
    print("| clusters | peak GB | seconds for one update and its checkpoint |\n|---|---|---|")
    for clusters in (100 * options.parts, options.clusters):
        with tempfile.TemporaryDirectory() as scratch:
            folders = write_parts(Path(scratch, "shards"), clusters, options.parts)
            flags = MODEL | {"batch_size": options.batch_size, "max_steps": 1}
            words = [f"--{name}={value}" for name, value in flags.items()]
            words += ["--checkpoints", f"{scratch}/run", "--train_set", *map(str, folders)]
            trained = run(sys.executable, "-m", "graphsum", "train", *words)
        print(f"| {clusters:,} | {trained.gigabytes:.2f} | {trained.seconds:.1f} |")


if __name__ == "__main__":
    main()

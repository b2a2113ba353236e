"""A positive control: can GraphSum solve a task that only its graph can solve?

Six paragraphs each name a person, and one of them asks. The graph pairs the paragraphs at random,
and the summary is the name in the asker's partner. Guessing is right one time in five.
"""

import argparse
import contextlib
import io
import json
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from graphsum import commands

NAMES = ["ada", "ben", "cleo", "dan", "eva", "finn", "gus", "hana", "ivo", "jill", "kai", "lena"]
PARAGRAPHS = 6
SPLITS = {"train": 4000, "test": 300}
PARTS = {"encoder": {"graph_decoder": False}, "decoder": {"graph_encoder": False}}
NETWORK = {
    "hidden_size": 32,
    "num_attention_heads": 4,
    "enc_word_layers": 1,
    "enc_graph_layers": 1,
    "dec_graph_layers": 2,
    "hidden_dropout_prob": 0,
    "attention_probs_dropout_prob": 0,
    "initializer_range": 0.3,
    "label_smooth_eps": 0,
    "graph_type": "custom",
    "max_para_num": PARAGRAPHS,
    "batch_size": 32,
    "in_tokens": False,
    "lr_scheduler": "linear_warmup_decay",
    "learning_rate": 0.005,
    "beta2": 0.98,
    "beam_size": 1,
    "min_out_len": 0,
    "max_out_len": 8,
    "threads": 1,
    "use_cuda": False,
}


def graphsum(command: str, *arguments: object, **flags: object) -> None:
    """In this process, since a run is shorter than Paddle's start."""
    words = [command, *map(str, arguments), *(f"--{name}={value}" for name, value in flags.items())]
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as notes,
    ):
        status = commands.main(words)
    if status:
        raise SystemExit(notes.getvalue())


def cluster(random: np.random.Generator, asker: str) -> dict[str, object]:
    names = random.choice(NAMES, PARAGRAPHS, replace=False)
    asking = 0 if asker == "first" else random.integers(PARAGRAPHS)
    pairs, partners = random.permutation(PARAGRAPHS).reshape(-1, 2), np.zeros(PARAGRAPHS, int)
    partners[pairs] = pairs[:, ::-1]
    return {
        "documents": [f"{n} {'asks' if at == asking else 'waits'}" for at, n in enumerate(names)],
        "graph": (np.eye(PARAGRAPHS) + np.eye(PARAGRAPHS)[partners]).tolist(),
        "summary": names[partners[asking]],
    }


def write_task(folder: Path, asker: str) -> None:
    random, vocabulary = np.random.default_rng(0), folder / "vocab.model"
    for split, count in SPLITS.items():
        corpus = folder / f"{split}.jsonl"
        corpus.write_text("".join(json.dumps(cluster(random, asker)) + "\n" for _ in range(count)))
        if split == "train":
            graphsum("vocab", corpus, output=vocabulary, size=400)
        shards = {"output": folder / split, "vocab_path": vocabulary}
        graphsum("preprocess", corpus, **shards, graphs="custom", n_cpus=1)


def train(task: Path, part: str, **flags: object) -> Path:
    run = Path(tempfile.mkdtemp(dir=task))
    graphsum("train", train_set=task / "train", checkpoints=run, **NETWORK | PARTS[part] | flags)
    return run


def accuracy(task: Path, run: Path, **flags: object) -> float:
    """The percentage of test clusters whose summary is exactly right."""
    results = Path(tempfile.mkdtemp(dir=task))
    paths = {"init_checkpoint": run, "test_set": task / "test", "decode_path": results}
    graphsum("infer", **paths, report_rouge=False, decode_batch_size=100, threads=1, **flags)
    written, wanted = (
        (results / f"test_final_preds.{ending}").read_text().splitlines()
        for ending in ("candidate", "gold")
    )
    return 100 * np.mean([a.strip() == b.strip() for a, b in zip(written, wanted, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--asker", choices=["first", "anywhere"], default="first")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--controls", nargs="+", default=["real", "shuffled"])
    parser.add_argument("--pos_win", nargs="+", type=float, default=[1.0])
    parser.add_argument("--max_para_num", type=int, default=PARAGRAPHS)
    parser.add_argument("--max_steps", type=int, default=600)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    budget = {"max_steps": options.max_steps, "max_para_num": options.max_para_num}
    with tempfile.TemporaryDirectory() as folder:
        write_task(task := Path(folder), options.asker)
        for part, pos_win, control in product(options.parts, options.pos_win, options.controls):
            flags = budget | {"pos_win": pos_win, "graph_control": control}
            runs = (train(task, part, random_seed=n + 1, **flags) for n in range(options.seeds))
            scores = ", ".join(f"{accuracy(task, run):.0f}" for run in runs)
            print(f"{part}, pos_win {pos_win}, {control} graph: {scores} % right", flush=True)


if __name__ == "__main__":
    main()

"""Train GraphSum on real data with its graph and with controls, over several seeds.

Finished runs in --output are reused, so seeds and controls can be added later.
"""

import argparse
import gzip
import json
import statistics
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from measure import SHARED, graphsum, require

NETWORK = {
    "config": "multinews-cpu",
    "hidden_size": 64,
    "enc_word_layers": 1,
    "learning_rate": 0.003,
    "beam_size": 2,
    "threads": 1,
}
PIECES, DECODED, SCORED = 4000, 200, 1000  # the last two count test clusters


class Corpus(NamedTuple):
    train: str
    clusters: int
    lead_words: int
    flags: dict[str, int]


# max_para_num is near the usual count of paragraphs, so that central positions start on the graph.
CORPORA = {
    "multinews-500": Corpus("train-0", 4000, 260, {"max_para_num": 18, "max_steps": 800}),
    "allsides": Corpus(
        "train",
        2452,
        66,
        {
            "max_para_num": 10,
            "max_steps": 400,
            "batch_size": 600,
            "min_out_len": 85,
            "max_out_len": 120,
        },
    ),
}


def prepare(name: str, folder: Path) -> None:
    corpus, vocabulary = CORPORA[name], folder / "vocab.model"
    splits = {"train": (corpus.train, corpus.clusters), "valid": ("valid", 300)}
    for split, (stem, count) in (splits | {"test": ("test", SCORED)}).items():
        if (folder / split).exists():
            continue
        require(source := SHARED / f"data/{name}/{stem}.jsonl.gz")
        folder.mkdir(parents=True, exist_ok=True)
        with gzip.open(source) as lines:
            (rows := folder / f"{split}.jsonl").write_bytes(b"".join(islice(lines, count)))
        if split == "train":
            graphsum("vocab", rows, output=vocabulary, size=PIECES)
        flags = {"max_para_num": corpus.flags["max_para_num"], "n_cpus": 1}
        graphsum("preprocess", rows, output=folder / split, vocab_path=vocabulary, **flags)


def rouge(candidates: Path, folder: Path) -> dict[str, float]:
    files = {"candidates": candidates, "references": folder / "test.jsonl"}
    scores = json.loads(graphsum("evaluate", "--json", **files, limit=DECODED).output)
    return {name: scores[name] for name in ("rouge1", "rouge2", "rougeL")}


def lead(name: str, folder: Path) -> dict[str, float]:
    flags = {"model": "lead", "max_words": CORPORA[name].lead_words, "limit": DECODED}
    (folder / "lead.txt").write_text(graphsum("summarize", folder / "test.jsonl", **flags).output)
    return rouge(folder / "lead.txt", folder)


def measured(name: str, folder: Path, control: str, pos_win: float, seed: int) -> dict[str, float]:
    run = folder / f"{control}-{pos_win}-{seed}"
    if not (record := run / "scores.json").exists():
        flags = {"graph_control": control, "pos_win": pos_win, "random_seed": seed}
        data = {"train_set": folder / "train", "checkpoints": run}
        graphsum("train", **NETWORK, **CORPORA[name].flags, **data, **flags)
        test: dict[str, Any] = {"init_checkpoint": run, "test_set": folder / "test", "threads": 1}

        def loss(**changes: str) -> float:
            return float(graphsum("infer", **test, do_dec=False, **changes).output.split()[-1])

        scores = {"loss": loss()}
        if control == "real":
            scores["loss if shuffled"] = loss(graph_control="shuffled")
        graphsum("infer", **test, limit=DECODED, decode_path=run / "test", report_rouge=False)
        record.write_text(json.dumps(scores | rouge(run / "test", folder)))
    return json.loads(record.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--controls", nargs="+", default=["real", "shuffled"])
    parser.add_argument("--pos_win", type=float, default=1.0)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--output", type=Path, default=Path("runs/graph-effect"))
    options = parser.parse_args()
    name, folder = options.corpus, options.output / options.corpus
    prepare(name, folder)
    print("lead", *(f"{metric} {value:.2f}" for metric, value in lead(name, folder).items()))
    runs: dict[str, list[dict[str, float]]] = {control: [] for control in options.controls}
    for seed, control in product(range(1, options.seeds + 1), runs):
        runs[control].append(measured(name, folder, control, options.pos_win, seed))
    for control, seeds in runs.items():
        for metric in seeds[0]:
            values, digits = [scores[metric] for scores in seeds], 4 if "loss" in metric else 2
            each = ", ".join(f"{value:.{digits}f}" for value in values)
            print(f"{control}, {metric}: {statistics.mean(values):.{digits}f} ({each})")


if __name__ == "__main__":
    main()

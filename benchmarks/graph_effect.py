"""Train the selector with its graph and with controls, and compare it with graphrank and salience.

Each row is tested against the first. Finished runs in --output are reused, so seeds can be added.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from measure import SHARED, graphsum, require

from graphsum.corpus import read_corpus

PRESET, PIECES = "graphsum-selector", 4000


class Corpus(NamedTuple):
    train: str
    test: str
    words: int
    steps: int


CORPORA = {
    # The composing was tuned on the even rows of these whole clusters.
    "multinews": Corpus("multinews-500/train-0.jsonl.gz", "multinews-full/valid.csv", 260, 700),
    "allsides": Corpus("allsides/train.jsonl.gz", "allsides/test.jsonl.gz", 70, 600),
    "multi-xscience": Corpus(
        "multi-xscience/train.jsonl.gz", "multi-xscience/test.jsonl.gz", 170, 125
    ),
}


def prepare(corpus: Corpus, folder: Path, clusters: int, graphs: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = folder / "vocab.model"
    for split, name, count in (("train", corpus.train, clusters), ("test", corpus.test, None)):
        if not (rows := folder / f"{split}.jsonl").exists():
            require(source := SHARED / "data" / name)
            read = islice(read_corpus(source), count)
            lines = (
                json.dumps({"documents": c.documents, "summary": c.references[0]}) for c in read
            )
            rows.write_text("".join(f"{line}\n" for line in lines))
        if not vocabulary.exists():
            graphsum("vocab", rows, output=vocabulary, size=PIECES)
        if not (folder / split).exists():
            flags = {"config": PRESET, "vocab_path": vocabulary, "graphs": graphs, "n_cpus": 1}
            graphsum("preprocess", rows, output=folder / split, **flags)


def summarized(corpus: Corpus, folder: Path, model: Path | str) -> Path:
    if not (output := folder / f"{Path(model).name}.txt").exists():
        flags = {"model": model, "max_words": corpus.words, "threads": 1}
        output.write_text(graphsum("summarize", folder / "test.jsonl", **flags).output)
    return output


def chosen(corpus: Corpus, folder: Path, run: Path) -> Path:
    if not (output := run / "test/test_final_preds.candidate").exists():
        flags = {"max_out_words": corpus.words, "report_rouge": False, "threads": 1}
        paths = {"init_checkpoint": run, "test_set": folder / "test", "decode_path": output.parent}
        graphsum("infer", **paths, **flags)
    return output


def trained(corpus: Corpus, folder: Path, graph: str, control: str, seed: int) -> Path:
    run = folder / f"{graph.replace(',', '+')}-{control}-{seed}"
    if not (run / f"step_{corpus.steps}").exists():
        flags = {"graph_type": graph, "graph_control": control, "random_seed": seed, "threads": 1}
        paths = {"train_set": folder / "train", "checkpoints": run}
        graphsum("train", config=PRESET, max_steps=corpus.steps, **paths, **flags)
    return run


def salience(folder: Path) -> Path:
    if not (run := folder / "salience").exists():
        paths = {"train_set": folder / "train.jsonl", "checkpoints": run}
        graphsum("train", model_name="salience", threads=1, **paths)
    return run


def odd_rows(path: Path) -> Path:
    odd = path.with_stem(f"{path.stem}-odd")
    odd.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[1::2]))
    return odd


def print_table(systems: Mapping[str, Sequence[Path]], references: Path, is_odd: bool) -> None:
    files = [references, *(path for runs in systems.values() for path in runs)]
    references, *outputs = map(odd_rows, files) if is_odd else files
    runs = ",".join(str(len(runs)) for runs in systems.values())
    flags = {"references": references, "names": ",".join(systems), "runs": runs}
    print(graphsum("compare", *outputs, **flags).output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("--graphs", nargs="+", default=["similarity"], help="values of graph_type")
    parser.add_argument("--controls", nargs="+", default=["real", "shuffled"])
    parser.add_argument("--baselines", nargs="*", default=["graphrank", "salience"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--clusters", type=int, default=8000, help="to train on")
    parser.add_argument("--odd", action="store_true", help="score only the odd rows")
    parser.add_argument("--infer", action="store_true", help="score the uncomposed choice")
    parser.add_argument("--output", type=Path, default=Path("runs/graph-effect"))
    options = parser.parse_args()
    corpus, folder = CORPORA[options.corpus], options.output / options.corpus
    kinds = sorted({kind for graph in options.graphs for kind in graph.split(",")})
    prepare(corpus, folder, options.clusters, ",".join(kinds))
    runs = {
        f"{graph.replace(',', '+')} {control}": [
            trained(corpus, folder, graph, control, seed) for seed in range(1, options.seeds + 1)
        ]
        for graph, control in product(options.graphs, options.controls)
    }
    written = chosen if options.infer else summarized
    summaries = {name: [written(corpus, folder, run) for run in runs[name]] for name in runs}
    for name in options.baselines:
        model = salience(folder) if name == "salience" else name
        summaries[name] = [summarized(corpus, folder, model)]
    print_table(summaries, folder / "test.jsonl", options.odd)


if __name__ == "__main__":
    main()

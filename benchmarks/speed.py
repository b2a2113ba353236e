"""Time GraphSum and GraphSum-BART beside CTranslate2 and PyTorch, in turns, each in a new process.

Paper-size GraphSum has random weights and reads the ten test examples of the release's shards.
GraphSum-BART has bart-base's and reads eight clusters of Multi-News-500. Like the peers' figures,
 "decoding" and "training" leave out start-up and the first, graph-building update.
"""

import argparse
import gzip
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from measure import SHARED, VOCABULARY, graphsum, require, run, spread

if TYPE_CHECKING:
    from graphsum.evaluation.evidence import SourceIndex

SHARDS = [
    SHARED / f"data/release-shards/{split}/MultiNews.30.{split}.0.json"
    for split in ("test", "train", "valid")
]
SHARD = SHARDS[0]
DECODING_PEER = SHARED / "peers/ctranslate2_decode.py"
TRAINING_PEER = SHARED / "peers/pytorch_train.py"
BART_PEER = SHARED / "peers/ctranslate2_bart.py"
BART_CORPUS = SHARED / "data/multinews-500/test.jsonl.gz"
VERIFYING_PEER = Path(__file__).with_name("pytorch_verify.py")
MINIMAL_PAIRS = Path(__file__).with_name("data") / "minimal-pairs-test.jsonl"
VERIFIED = 4  # clusters, of twelve sentences each
COMPUTE_TYPES = "float32", "int8"
# As the peer searches: none of the preset's rules, but trigram blocking.
BART_SEARCH = {"beam_size": 4, "min_out_len": 200, "max_out_len": 200, "min_out_share": 9}
BART_SEARCH |= {"bigram_reward": 0, "whole_words": False, "whole_sentences": False}
BART_SEARCH |= {"source_specifics": False, "drop_repeats": False}
MODEL = {"config": "multinews", "vocab_path": VOCABULARY}
EXACTLY_300 = {"min_out_len": 300, "max_out_len": 300}
TYPICAL = 2  # the example of median size: 30 paragraphs, 1,134 tokens
RATIOS = {
    **{
        f"decoding {model}{kind}, s a summary": f"CTranslate2 {model}{kind}, s a summary"
        for model in ("", "BART ")
        for kind in COMPUTE_TYPES
    },
    "one summary from process start, s": "CTranslate2 float32, s a summary",
    "training, s an example": "PyTorch, s an example",
    **{f"verify {kind}, s a sentence": "PyTorch verify, s a sentence" for kind in COMPUTE_TYPES},
}

Figures = Iterator[tuple[str, float]]


def time_decoding(flags: dict[str, object]) -> float:
    """Seconds a summary, with the model loaded."""
    from graphsum.checkpoints.loading import load_model
    from graphsum.inference import InferenceJob
    from graphsum.models.start import start_paddle
    from graphsum.runtime.paddle_state import allow_heap_tuning

    allow_heap_tuning()  # as the command does
    start_paddle()
    from graphsum.inference.generator import SummaryGenerator

    job = InferenceJob.from_flags(flags)
    model = load_model(job.checkpoint, job.settings.model, job.tokenizer)
    generator = SummaryGenerator(model, job.tokenizer, job.settings)
    examples, size = list(job.dataset), generator.batch_size
    start = time.perf_counter()
    for first in range(0, len(examples), size):
        found = generator(examples[first : first + size])
        assert all(len(best.ids) == job.settings.max_out_len for best in found)
    return (time.perf_counter() - start) / len(examples)


def claims() -> Iterator[tuple[list[str], "SourceIndex"]]:
    from support import index_of

    for row in map(json.loads, MINIMAL_PAIRS.read_bytes().splitlines()[:VERIFIED]):
        yield [pair[side] for pair in row["pairs"] for side in ("true", "false")], index_of(row)


def time_verifying(kind: str) -> float:
    """Seconds a sentence, with the model loaded. Unlike the peer, we also find the evidence."""
    from graphsum.evaluation.support import Verifier
    from graphsum.runtime.paddle_state import allow_heap_tuning
    from graphsum.settings.run import Arithmetic

    allow_heap_tuning()
    verifier, start = Verifier(Arithmetic(compute_type=kind)), time.perf_counter()
    count = sum(len(verifier.judge(*cluster)) for cluster in claims())
    return (time.perf_counter() - start) / count


def time_graphs() -> Iterator[float]:
    """Milliseconds of CPU a cluster: first with every word new to the stemmer, then with none."""
    from graphsum import build_graph

    build_graph(["loading the libraries", "loading the stop words"])
    clusters = [example["src_str"] for file in SHARDS for example in json.loads(file.read_bytes())]
    for _ in range(2):
        start = time.process_time()
        for paragraphs in clusters:
            build_graph(paragraphs)
        yield 1000 * (time.process_time() - start) / len(clusters)


def decoding(checkpoint: Path, data: Path, label: str = "", **flags: object) -> Figures:
    flags = EXACTLY_300 | flags | {"init_checkpoint": checkpoint, "test_set": data}
    result = run(sys.executable, __file__, "--decode", json.dumps(flags, default=str))
    yield f"decoding{label}, s a summary", float(result.output)
    yield f"decoding{label}, peak GB", result.gigabytes


def training(
    data: Path, label: str = "", batch: int = 5, updates: int = 2, **flags: object
) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        flags |= {"batch_size": batch, "in_tokens": False, "shuffle": False, "skip_steps": 1}
        result = graphsum(
            "train", **MODEL, **flags, train_set=data, checkpoints=folder, max_steps=updates + 1
        )
        lines = Path(folder, "metrics.jsonl").read_text().splitlines()
    seconds = [json.loads(line)["seconds"] for line in lines]
    yield f"training{label}, s an example", (seconds[-1] - seconds[0]) / (batch * updates)
    yield f"training{label}, peak GB", result.gigabytes


def peer_decoding(python: str, script: Path, kind: str, model: str = "") -> Figures:
    peer = run(python, script, kind)
    yield f"CTranslate2 {model}{kind}, s a summary", float(peer.output)
    yield f"CTranslate2 {model}{kind}, peak GB", peer.gigabytes


def bart_rounds(folder: Path, peer_python: str | None, rounds: int) -> Figures:
    corpus, shards, checkpoint = (folder / name for name in ("eight.jsonl", "eight", "bart"))
    with gzip.open(BART_CORPUS, "rt") as lines:
        corpus.write_text("".join(islice(lines, 8)))
    graphsum("preprocess", corpus, config="graphsum-bart", output=shards)
    flags = {"train_set": shards, "checkpoints": checkpoint, "max_steps": 1, "batch_size": 1}
    graphsum("train", config="graphsum-bart", **flags)
    for kind in COMPUTE_TYPES * rounds:
        if peer_python:
            yield from peer_decoding(peer_python, BART_PEER, kind, "BART ")
        yield from decoding(checkpoint, shards, f" BART {kind}", compute_type=kind, **BART_SEARCH)


def verifying_rounds(folder: Path, peer_python: str | None, rounds: int) -> Figures:
    from graphsum.evaluation.support import Verifier

    pairs = [(index.premise(text), text) for texts, index in claims() for text in texts]
    (path := folder / "pairs.json").write_text(json.dumps(pairs))
    for _ in range(rounds):
        runs = {
            f"verify {kind}": run(sys.executable, __file__, "--verifying", kind)
            for kind in COMPUTE_TYPES
        }
        if peer_python:
            runs["PyTorch verify"] = run(peer_python, VERIFYING_PEER, Verifier.model, path)
        for name, result in runs.items():
            yield f"{name}, s a sentence", float(result.output)
            yield f"{name}, peak GB", result.gigabytes


def one_round(checkpoint: Path, typical: Path, peer_python: str | None) -> Figures:
    for kind in COMPUTE_TYPES:
        if peer_python:
            yield from peer_decoding(peer_python, DECODING_PEER, kind)
        yield from decoding(checkpoint, SHARD, f" {kind}", compute_type=kind)
    paths = {"init_checkpoint": checkpoint, "test_set": typical, "decode_path": typical.parent}
    yield "one summary from process start, s", graphsum("infer", **paths, **EXACTLY_300).seconds
    if peer_python:
        peer = run(peer_python, TRAINING_PEER)
        yield "PyTorch, s an example", float(peer.output)
        yield "PyTorch, peak GB", peer.gigabytes
    yield from training(SHARD)
    cold, warm = map(float, run(sys.executable, __file__, "--graphs").output.split())
    yield "similarity graph, new words, ms a cluster", cold
    yield "similarity graph, known words, ms a cluster", warm


def scaling(checkpoint: Path, typical: Path) -> Figures:
    examples = json.loads(SHARD.read_bytes())
    graph = np.tile(examples[TYPICAL]["sim_graph"], (10, 10)).tolist()
    longer = examples[TYPICAL] | {key: examples[TYPICAL][key] * 10 for key in ("src", "src_str")}
    longer = write_shard([longer | {"sim_graph": graph}], typical.with_name("longer.json"))
    for label, data, count in ((" 30 paragraphs", typical, 30), (" 300 paragraphs", longer, 300)):
        yield from decoding(checkpoint, data, label, max_para_num=count)
        yield from training(data, label, batch=1, max_para_num=count)
    more = write_shard(examples * 10, typical.with_name("more.json"))
    yield from decoding(checkpoint, more, " 100 clusters")
    yield from training(more, " 100 clusters", updates=20)


def write_shard(examples: list[dict[str, object]], path: Path) -> Path:
    path.write_text(json.dumps(examples))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer_python", default=sys.executable, help="has torch and ctranslate2")
    parser.add_argument("--no_peers", action="store_true", help="time only GraphSum")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bart", action="store_true", help="also GraphSum-BART")
    parser.add_argument("--verify", action="store_true", help="also verify")
    parser.add_argument("--scaling", action="store_true", help="also ten times the input, once")
    parser.add_argument("--decode", type=json.loads, help=argparse.SUPPRESS)
    parser.add_argument("--graphs", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--verifying", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.verifying:
        print(time_verifying(options.verifying))
        return
    require(*SHARDS, *([] if options.graphs else [VOCABULARY]))
    if options.decode or options.graphs:
        print(*([time_decoding(options.decode)] if options.decode else time_graphs()))
        return

    peer_python = None if options.no_peers else options.peer_python
    if peer_python:
        require(
            DECODING_PEER,
            TRAINING_PEER,
            packages=("torch", "ctranslate2"),
            python=peer_python,
            otherwise="--peer_python names another Python, and --no_peers times only GraphSum",
        )
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        checkpoint, examples = Path(folder, "run"), json.loads(SHARD.read_bytes())
        typical = write_shard([examples[TYPICAL]], Path(folder, "typical.json"))
        graphsum("train", **MODEL, train_set=typical, checkpoints=checkpoint, max_steps=1)
        rounds = [one_round(checkpoint, typical, peer_python) for _ in range(options.rounds)]
        if options.bart:
            require(BART_CORPUS, *([BART_PEER] if peer_python else []))
            rounds.append(bart_rounds(Path(folder), peer_python, options.rounds))
        if options.verify:
            rounds.append(verifying_rounds(Path(folder), peer_python, options.rounds))
        for measured in [*rounds, *([scaling(checkpoint, typical)] if options.scaling else [])]:
            for name, value in measured:
                print(f"{name}: {value:.2f}", file=sys.stderr)
                figures[name].append(value)
    medians = {name: statistics.median(values) for name, values in figures.items()}
    for name, values in figures.items():
        peer = medians.get(RATIOS.get(name, ""))
        ratio = f"{medians[name] / peer:.2f} x the peer" if peer else ""
        print(f"{name:<44}{spread(values):<26}{ratio}")


if __name__ == "__main__":
    main()

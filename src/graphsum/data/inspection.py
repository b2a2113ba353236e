"""Sizes and faults of a corpus or of shards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from graphsum.corpus import Cluster
from graphsum.data.dataset import open_dataset
from graphsum.data.example import Example
from graphsum.data.manifest import Manifest
from graphsum.data.paragraphs import document_lines
from graphsum.data.prepare import ParagraphRanker, make_example
from graphsum.extractive import lead
from graphsum.graphs import build_graph
from graphsum.runtime.console import progress_bar
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.parallel import parallel_map
from graphsum.settings.data import ParagraphSettings
from graphsum.text import Tokenizer, load_tokenizer
from graphsum.text.words import count_words

EDGE = 0.1  # the weight from which two paragraphs count as linked
EXAMPLES = 5  # ids listed for each fault

Measures = dict[str, float | bool]  # sizes are numbers, and faults are true or false
Measured = tuple[str, Measures]  # with the cluster's id


class Inspection:
    def __init__(self, measured: Iterable[Measured]) -> None:
        self.clusters = 0
        self._sizes: defaultdict[str, list[float]] = defaultdict(list)
        self._faults: defaultdict[str, list[str]] = defaultdict(list)
        seen = set()
        with progress_bar() as bar:
            for id_, measures in bar.track(measured, description="Inspecting"):
                self.clusters += 1
                for name, value in (measures | {"with a repeated id": id_ in seen}).items():
                    if isinstance(value, bool):
                        self._faults[name] += [id_] * value
                    else:
                        self._sizes[name].append(value)
                seen.add(id_)

    def sizes(self) -> dict[str, dict[str, float]]:
        names = ("min", "median", "95%", "max")
        return {
            name: {"mean": float(np.mean(values))}
            | dict(zip(names, np.percentile(values, [0, 50, 95, 100]).tolist(), strict=True))
            for name, values in self._sizes.items()
        }

    def faults(self) -> dict[str, dict[str, object]]:
        return {
            name: {"count": len(ids), "ids": ids[:EXAMPLES]} for name, ids in self._faults.items()
        }

    def rows(self) -> list[list[str]]:
        sizes = self.sizes()
        header = ["for each cluster", *next(iter(sizes.values()))]
        return [
            header,
            *([name, *(f"{v:,.1f}" for v in row.values())] for name, row in sizes.items()),
        ]

    def notes(self) -> Iterator[str]:
        yield f"{self.clusters:,} clusters"
        for name, ids in self._faults.items():
            listed = ", ".join(ids[:EXAMPLES]) + (", …" if len(ids) > EXAMPLES else "")
            yield f"{len(ids):,} {name}" + (f": {listed}" if ids else "")


def inspect_corpus(
    clusters: Iterable[Cluster],
    tokenizer: Tokenizer | None,
    settings: ParagraphSettings,
    ranker: ParagraphRanker | None,
) -> Inspection:
    measure = partial(_measure_cluster, tokenizer, settings, ranker)
    return Inspection(parallel_map(measure, clusters, usable_cores()))


def inspect_shards(
    path: Path, vocab_path: Path | None, settings: ParagraphSettings, limit: int | None
) -> Inspection:
    """Shards hold only the text that was kept; their manifest lists the rows that lost some."""
    dataset = open_dataset(path, settings.graph_type)
    vocab_path = vocab_path or dataset.vocab_path
    tokenizer = load_tokenizer(vocab_path) if vocab_path else None
    if tokenizer:
        dataset.check_vocabulary(tokenizer)
    outcomes = {} if dataset.from_release else Manifest.read(path).outcomes
    rows = {name.replace("_", " "): set(o.positions()) for name, o in outcomes.items()}

    def measure(position: int, example: Example) -> Measured:
        texts = defaultdict(list)
        for document, text in zip(example.documents, example.texts, strict=False):
            texts[document].append(text)
        cluster = Cluster(
            example.id, tuple(map("\n\n".join, texts.values())), tuple(example.references)
        )
        measures = _of_text(cluster, list(texts.values())) if texts else {}
        measures |= _of_example(example, tokenizer, settings)
        measures |= {"empty": not example.paragraphs}
        return example.id, measures | {n: position in rows[n] for n in rows if n != "whole"}

    return Inspection(measure(*pair) for pair in enumerate(islice(dataset, limit)))


def _measure_cluster(
    tokenizer: Tokenizer | None,
    settings: ParagraphSettings,
    ranker: ParagraphRanker | None,
    cluster: Cluster,
) -> Measured:
    lines = [document_lines(text, settings) for text in cluster.documents]
    measures, kind = _of_text(cluster, lines), settings.graph_kinds[0]
    if tokenizer:
        example = make_example(cluster, tokenizer, settings, [kind], ranker=ranker)
        texts = example.texts
        measures |= _of_example(example, tokenizer, settings)
    else:  # the paragraphs as written stand for those of a model
        kept = lead(lines, settings.max_nsents or settings.max_para_num)
        texts = [text for document in kept for text in document]
        if kind != "custom":
            documents = [number for number, document in enumerate(kept) for _ in document]
            measures |= _density(build_graph(texts, kind, documents=documents))
    if measures["words"]:
        kept_share = min(sum(map(count_words, texts)) / measures["words"], 1)
        measures["words past the paragraph budget, %"] = 100 * (1 - kept_share)
    return cluster.id, measures


def _of_text(cluster: Cluster, lines: Sequence[Sequence[str]]) -> Measures:
    filled = [" ".join(" ".join(document).split()) for document in lines if document]
    measures: Measures = {
        "documents": len(lines),
        "paragraphs": sum(map(len, lines)),
        "words": sum(map(count_words, filled)),
        "references": len(cluster.references),
        "empty": not filled,
        "with empty document": len(filled) < len(lines),
        "with repeated document": len(set(filled)) < len(filled),
        "without reference": not cluster.references,
    }
    if cluster.references:
        measures["words of the first reference"] = count_words(cluster.references[0])
    return measures


def _of_example(
    example: Example, tokenizer: Tokenizer | None, settings: ParagraphSettings
) -> Measures:
    measures: Measures = {"model's paragraphs": len(example.paragraphs)}
    if example.paragraphs:
        ids, count = np.concatenate(example.paragraphs), settings.max_para_num
        paragraphs = example.paragraphs[:count]
        read = sum(len(paragraph[: settings.max_para_len]) for paragraph in paragraphs)
        measures |= {"source ids read": read, "source ids cut, %": 100 * (1 - read / len(ids))}
        measures |= _density(example.graphs[settings.graph_kinds[0]][:count, :count])
        if tokenizer:
            measures["unknown source ids, %"] = 100 * float(np.mean(ids == tokenizer.unknown_id))
    if length := len(example.target):
        measures["target ids"] = length
        measures["target ids cut, %"] = 100 * max(1 - settings.max_tgt_len / length, 0.0)
    return measures


def _density(graph: np.ndarray) -> Measures:
    pairs = graph[~np.eye(len(graph), dtype=bool)]
    return {"graph density, %": 100 * float(np.mean(pairs >= EDGE))} if len(pairs) else {}

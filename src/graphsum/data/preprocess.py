"""A corpus to a folder of shards."""

import hashlib
import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from graphsum.corpus import Cluster, corpus_files
from graphsum.corpus.formats import numbered_clusters
from graphsum.corpus.in_memory import Source, paths_among
from graphsum.data.attachments import attached_files, located, read_attachments, write_attachments
from graphsum.data.dataset import open_dataset
from graphsum.data.example import Example
from graphsum.data.manifest import MANIFEST_FILE, Manifest, Part, StoredFile, first_difference
from graphsum.data.outcomes import OutcomeLog, outcomes_of
from graphsum.data.pairs import sentence_pairs
from graphsum.data.prepare import ParagraphRanker, make_example
from graphsum.data.shards import write_shards
from graphsum.extractive.salience import chosen_salience
from graphsum.graphs.custom import graph_function_identity, with_graph_function
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import atomic_folder, is_occupied
from graphsum.runtime.identity import identity
from graphsum.runtime.parallel import default_processes, parallel_map
from graphsum.settings.data import ParagraphSettings, ShardSettings
from graphsum.settings.reading import ReadingSettings
from graphsum.text import Tokenizer, load_tokenizer

SAMPLE = 16  # examples that are made again before shards count as up to date
# These act when shards are read, and leave no trace in them.
_READING_SETTINGS = {"max_tgt_len", "graph_type", "min_nsents"}
_COLUMN_SETTINGS = {*ReadingSettings.model_fields} - {"vocab_path"}


class _Corpus:
    """The clusters to write, and the record of their source that a manifest keeps."""

    def __init__(
        self,
        sources: Sequence[Source],
        reading: ReadingSettings,
        limit: int | None,
        part: Part | None,
    ) -> None:
        self._limit = {"limit": limit} if limit else {}
        how = reading.model_dump(include=_COLUMN_SETTINGS, exclude_none=True) | self._limit
        self._files = [
            {"name": file.name, **how, **StoredFile.of(file).model_dump()}
            for file in corpus_files(paths_among(sources))
        ]
        self._digest, self._size = hashlib.sha256(), 0
        clusters = numbered_clusters(sources, reading)
        self._unread = clusters if self._files else map(self._digested, clusters)
        self.clusters = islice(self._unread, limit)
        if part and self._files:  # a first reading counts them
            total = sum(1 for _ in islice(numbered_clusters(sources, reading), limit))
            self.clusters = islice(self.clusters, *part.bounds(total))
        elif part:  # rows may come from a generator, which can be read only once
            rows = list(self.clusters)
            self.clusters = islice(rows, *part.bounds(len(rows)))

    def record(self) -> list[dict[str, Any]]:
        """Rows are known only once all have gone by, so this uses up what is left of them."""
        if self._files:
            return self._files
        deque(self._unread, maxlen=0)
        content = {"size": self._size, "sha256": self._digest.hexdigest()}
        return [{"name": "rows", **self._limit, **content}]

    def _digested(self, cluster: Cluster) -> Cluster:
        """Rows count as their JSON Lines would. Stored manifests depend on this spelling."""
        if callable(cluster.graph):
            raise UserError(
                "a cluster's graph must be a matrix here; name a function as graph_function"
            )
        graph = None if cluster.graph is None else np.asarray(cluster.graph).tolist()
        texts = {"documents": cluster.documents, "summary": cluster.references}
        line = (
            json.dumps({"id": cluster.id, **texts, "title": cluster.title, "graph": graph}) + "\n"
        )
        self._digest.update(line.encode())
        self._size += len(line)
        return cluster


def preprocess(
    sources: Sequence[Source],
    output: Path,
    vocab_path: Path,
    settings: ShardSettings,
    reading: ReadingSettings | None = None,
    graph_function: str | None = None,
    ranker: ParagraphRanker | None = None,
    limit: int | None = None,
    part: Part | None = None,
) -> Manifest:
    """Write every cluster of `sources`, or one `part`, in order, to the new folder `output`."""
    graphs = sorted(set(settings.graphs or settings.graph_kinds))
    if graph_function and "custom" not in graphs:
        raise UserError("graph_function makes the custom graph; add --graphs custom")
    corpus = _Corpus(sources, reading or ReadingSettings(), limit, part)
    clusters = with_graph_function(corpus.clusters, graph_function)
    tokenizer = load_tokenizer(vocab_path)
    if settings.paragraph_choice == "salience":
        chosen_salience(settings, "paragraph_choice salience")
    shaping = shaping_settings(settings)
    tools = {name: identity(path) for name, path in attached_files(shaping).items()}
    if "custom" in graphs:
        tools["graph_function"] = (
            graph_function_identity(graph_function) if graph_function else "the graph column"
        )
    manifest = Manifest(
        part=part,
        settings=shaping,
        tools=tools,
        vocabulary=tokenizer.fingerprint,
        graphs=graphs,
        shard_size=settings.shard_size,
    )
    reference_lengths: list[int] = []
    if settings.sentence_pairs:
        clusters = _as_pairs(clusters, tokenizer, reference_lengths)
    prepare = partial(
        _prepare, tokenizer=tokenizer, settings=settings, graphs=graphs, ranker=ranker
    )
    if is_occupied(output):
        sample = list(islice(clusters, SAMPLE))
        manifest.inputs = corpus.record()
        return _made_before(output, manifest, (prepare(cluster)[0] for cluster in sample))
    results = parallel_map(prepare, clusters, settings.n_cpus or default_processes())
    outcome_log = OutcomeLog()
    with atomic_folder(output.resolve()) as scratch, closing(results):
        manifest.files = write_shards(
            _noted(results, outcome_log), scratch, graphs, settings.shard_size
        )
        manifest.settings |= write_attachments(scratch, read_attachments(shaping))
        for path in (
            tokenizer.save(scratch),
            *attached_files(located(scratch, manifest.settings)).values(),
        ):
            manifest.files[str(path.relative_to(scratch))] = StoredFile.of(path)
        if reference_lengths:
            percentiles = np.percentile(reference_lengths, range(101))
            manifest.reference_lengths = percentiles.round().astype(int).tolist()
        manifest.inputs, manifest.outcomes = corpus.record(), outcome_log.outcomes()
        manifest.write(scratch)
    return manifest


def shaping_settings(settings: ParagraphSettings) -> dict[str, Any]:
    """Those that decide what shards hold."""
    names = ParagraphSettings.model_fields.keys() - _READING_SETTINGS
    for tool, choice in {"salience": "salience", "ranker": "learned"}.items():
        if settings.paragraph_choice != choice:
            names.remove(tool)
    return settings.model_dump(include=names)


def _as_pairs(
    clusters: Iterable[Cluster], tokenizer: Tokenizer, reference_lengths: list[int]
) -> Iterator[Cluster]:
    """The lengths are noted on the way, since no pair shows how long a summary is."""
    for cluster in clusters:
        reference_lengths += [len(tokenizer.encode_summary(r)) for r in cluster.references[:1]]
        yield from sentence_pairs(cluster, tokenizer)


def _prepare(
    cluster: Cluster,
    tokenizer: Tokenizer,
    settings: ParagraphSettings,
    graphs: Sequence[str],
    ranker: ParagraphRanker | None,
) -> tuple[Example, list[str]]:
    example = make_example(cluster, tokenizer, settings, graphs, ranker=ranker)
    return example, outcomes_of(cluster, example, settings)


def _noted(
    results: Iterable[tuple[Example, list[str]]], outcome_log: OutcomeLog
) -> Iterator[Example]:
    with progress_bar() as bar:
        task = bar.add_task("Preprocessing", total=None)
        for row, (example, outcomes) in enumerate(results):
            outcome_log.add(row, outcomes)
            bar.advance(task)
            yield example


def _made_before(output: Path, wanted: Manifest, remade: Iterable[Example]) -> Manifest:
    """The manifest in `output`, if the same inputs made the folder and it is still whole."""
    remedy = "remove it, or choose another --output"
    if not (output / MANIFEST_FILE).is_file():
        raise UserError(f"{output} holds other data; {remedy}")
    found = Manifest.read(output)
    if changed := first_difference(_origin(found), _origin(wanted)):
        raise UserError(f"{output} holds other data, made with another {changed}; {remedy}")
    for name in found.files:
        found.check(output, name, content=True)
    # A user's function may read files of its own, and our readers change between versions.
    sample = list(remade)
    for kind in found.graphs:
        if not all(map(_is_same, open_dataset(output, kind), sample)):
            raise UserError(f"{output} holds other data than these inputs now give; {remedy}")
    log.info(f"{output} is up to date.")
    return found


def _origin(manifest: Manifest) -> dict[str, Any]:
    layout = manifest.model_dump(include={"part", "graphs", "shard_size"})
    return {"corpus": manifest.corpus(), **layout, **manifest.recipe()}


def _is_same(stored: Example, remade: Example) -> bool:
    """The graphs may differ by another machine's rounding."""
    return (
        (stored.id, stored.texts) == (remade.id, remade.texts)
        and np.array_equal(stored.target, remade.target)
        and all(np.allclose(g, remade.graphs[kind], atol=1e-2) for kind, g in stored.graphs.items())
    )

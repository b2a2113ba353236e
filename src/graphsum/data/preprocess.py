"""A corpus to a folder of shards."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from graphsum.corpus import Cluster, corpus_files
from graphsum.corpus.formats import numbered_clusters
from graphsum.data.example import Example
from graphsum.data.manifest import MANIFEST_FILE, Manifest, StoredFile
from graphsum.data.outcomes import Ledger, outcomes_of
from graphsum.data.pairs import sentence_pairs
from graphsum.data.prepare import ParagraphRanker, make_example
from graphsum.data.shards import write_shards
from graphsum.display.console import log, progress_bar
from graphsum.errors import UserError
from graphsum.files.atomic import atomic_folder
from graphsum.graphs.custom import with_graph_function
from graphsum.host.parallel import default_processes, parallel_map
from graphsum.settings.data import ParagraphSettings, ShardSettings
from graphsum.settings.reading import ReadingSettings
from graphsum.text import Tokenizer, load_tokenizer

# These act when shards are read, and leave no trace in them.
_READING_SETTINGS = {"max_tgt_len", "graph_type", "min_nsents"}
_COLUMN_SETTINGS = {*ReadingSettings.model_fields} - {"vocab_path"}


def preprocess(
    inputs: Sequence[Path],
    output: Path,
    vocab_path: Path,
    settings: ShardSettings,
    reading: ReadingSettings | None = None,
    graph_function: str | None = None,
    ranker: ParagraphRanker | None = None,
    limit: int | None = None,
) -> Manifest:
    """Write every cluster of `inputs`, in order, to the new folder `output`."""
    graphs = sorted(set(settings.graphs or [settings.graph_type]))
    if graph_function and "custom" not in graphs:
        raise UserError("graph_function makes the custom graph; add --graphs custom")
    reading = reading or ReadingSettings()
    clusters = with_graph_function(
        islice(numbered_clusters(inputs, reading), limit), graph_function
    )
    how = reading.model_dump(include=_COLUMN_SETTINGS, exclude_none=True)
    how |= {"graph_function": graph_function} if graph_function else {}
    how |= {"limit": limit} if limit else {}
    tokenizer = load_tokenizer(vocab_path)
    manifest = Manifest(
        inputs=[
            {"name": file.name, **how, **StoredFile.of(file).model_dump()}
            for file in corpus_files(inputs)
        ],
        settings=shaping_settings(settings),
        vocabulary=tokenizer.fingerprint,
        graphs=graphs,
        shard_size=settings.shard_size,
    )
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        return _made_before(output, manifest)

    if settings.sentence_pairs:
        clusters = (pair for cluster in clusters for pair in sentence_pairs(cluster, tokenizer))
    prepare = partial(
        _prepare, tokenizer=tokenizer, settings=settings, graphs=graphs, ranker=ranker
    )
    results = parallel_map(prepare, clusters, settings.n_cpus or default_processes())
    ledger = Ledger()
    with atomic_folder(output.resolve()) as scratch, closing(results):
        manifest.files = write_shards(_noted(results, ledger), scratch, graphs, settings.shard_size)
        vocabulary = tokenizer.save(scratch)
        manifest.files[vocabulary.name] = StoredFile.of(vocabulary)
        manifest.outcomes = ledger.outcomes()
        manifest.write(scratch)
    return manifest


def shaping_settings(settings: ParagraphSettings) -> dict[str, Any]:
    """Those that decide what shards hold."""
    # Left out while they are off, so that shards from before they existed are still up to date.
    unused = {"salience"} if settings.paragraph_choice != "salience" else set()
    unused |= {n for n in ("ground_references", "sentence_pairs") if not getattr(settings, n)}
    return settings.model_dump(
        include={*ParagraphSettings.model_fields} - _READING_SETTINGS - unused
    )


def _prepare(
    cluster: Cluster,
    tokenizer: Tokenizer,
    settings: ParagraphSettings,
    graphs: Sequence[str],
    ranker: ParagraphRanker | None,
) -> tuple[Example, list[str]]:
    example = make_example(cluster, tokenizer, settings, graphs, ranker=ranker)
    return example, outcomes_of(cluster, example, settings)


def _noted(results: Iterable[tuple[Example, list[str]]], ledger: Ledger) -> Iterator[Example]:
    with progress_bar() as bar:
        task = bar.add_task("Preprocessing", total=None)
        for row, (example, outcomes) in enumerate(results):
            ledger.add(row, outcomes)
            bar.advance(task)
            yield example


def _made_before(output: Path, wanted: Manifest) -> Manifest:
    """The manifest in `output`, if the same command made the folder and it is still whole."""
    found = Manifest.read(output) if (output / MANIFEST_FILE).is_file() else None
    if found is None or found.model_copy(update={"files": {}, "outcomes": {}}) != wanted:
        raise UserError(f"{output} holds other data; remove it, or choose another --output")
    for name in found.files:
        found.check(output / name, content=True)
    log.info(f"{output} is up to date.")
    return found

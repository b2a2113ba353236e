"""Examples in Arrow files: one row an example, in record batches of BATCH_ROWS."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphsum.data.example import Example
from graphsum.data.manifest import StoredFile

BATCH_ROWS = 64
LENGTHS_FILE = "lengths.npy"  # [examples, 2]: ids of the target, paragraphs

_COLUMNS = {
    "id": pa.string(),
    "paragraphs": pa.list_(pa.list_(pa.int32())),
    "target": pa.list_(pa.int32()),
    "texts": pa.list_(pa.string()),
    "documents": pa.list_(pa.int32()),
    "references": pa.list_(pa.string()),
}

T = TypeVar("T")


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def write_shards(
    examples: Iterable[Example], folder: Path, graphs: Sequence[str], shard_size: int
) -> dict[str, StoredFile]:
    """Write the shards and their lengths file, holding one batch of examples at a time."""
    schema = pa.schema(_COLUMNS | {f"{kind}_graph": pa.list_(pa.float32()) for kind in graphs})
    paths, lengths = [], [np.zeros((0, 2), np.int32)]
    remaining = iter(examples)
    for number, first in enumerate(remaining):
        paths.append(folder / shard_name(number))
        with paths[-1].open("wb") as file, pa.ipc.new_file(file, schema) as writer:
            for batch in chunks(chain([first], islice(remaining, shard_size - 1)), BATCH_ROWS):
                writer.write_batch(_record_batch(batch, graphs, schema))
                lengths.append(np.array([(len(e.target), len(e.paragraphs)) for e in batch], "i4"))
    content = io.BytesIO()  # NumPy's own writing does not report a full disk as one
    np.save(content, np.concatenate(lengths))
    (folder / LENGTHS_FILE).write_bytes(content.getvalue())
    return {path.name: StoredFile.of(path) for path in [*paths, folder / LENGTHS_FILE]}


def shard_name(number: int) -> str:
    return f"shard-{number:05d}.arrow"


def _record_batch(
    examples: Sequence[Example], graphs: Sequence[str], schema: pa.Schema
) -> pa.RecordBatch:
    columns = [[getattr(example, name) for example in examples] for name in _COLUMNS]
    columns += [[example.graphs[kind].ravel() for example in examples] for kind in graphs]
    return pa.record_batch(columns, schema=schema)


def read_example(shard: Path, row: int, graphs: dict[str, str]) -> Example:
    """Copy out one row. `graphs` maps the name to give each graph to the kind that is stored.

    The file is mapped for this read alone, so that its pages never pile up in the process.
    """
    with pa.memory_map(str(shard)) as file:
        batch = pa.ipc.open_file(file).get_batch(row // BATCH_ROWS)
        cells = {name: batch.column(name)[row % BATCH_ROWS] for name in batch.schema.names}
        paragraphs = cells["paragraphs"].values
        count, offsets = len(paragraphs), _numbers(paragraphs.offsets) if len(paragraphs) else [0]
        ids = _numbers(paragraphs.values)
        return Example(
            id=cells["id"].as_py(),
            paragraphs=[ids[offsets[i] : offsets[i + 1]].copy() for i in range(count)],
            graphs={
                name: _numbers(cells[f"{kind}_graph"].values).reshape(count, count).copy()
                for name, kind in graphs.items()
            },
            target=_numbers(cells["target"].values).copy(),
            texts=cells["texts"].as_py(),
            documents=cells["documents"].as_py(),
            references=cells["references"].as_py(),
        )


def _numbers(array: pa.Array) -> NDArray[Any]:
    """A view. `to_numpy` would first import pandas, where that is installed."""
    kind = np.dtype(np.float32 if pa.types.is_floating(array.type) else str(array.type))
    return np.frombuffer(array.buffers()[1] or b"", kind, len(array), array.offset * kind.itemsize)

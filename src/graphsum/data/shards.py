"""Examples in Arrow files: one row an example, in record batches of BATCH_ROWS."""

import io
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphsum.data.example import Example
from graphsum.data.manifest import StoredFile
from graphsum.runtime.errors import required_packages
from graphsum.runtime.parallel import chunks

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_ROWS = 64
LENGTHS_FILE = "lengths.npy"  # [examples, 2]: ids of the target, paragraphs

_COLUMNS = "id", "paragraphs", "target", "texts", "documents", "references"


def write_shards(
    examples: Iterable[Example], folder: Path, graphs: Sequence[str], shard_size: int
) -> dict[str, StoredFile]:
    """Write the shards and their lengths file, holding one batch of examples at a time."""
    with required_packages():
        import pyarrow as pa

    ids, texts = pa.list_(pa.int32()), pa.list_(pa.string())
    columns = zip(_COLUMNS, (pa.string(), pa.list_(ids), ids, texts, ids, texts), strict=True)
    schema = pa.schema([*columns, *((f"{kind}_graph", pa.list_(pa.float32())) for kind in graphs)])
    paths, lengths = [], [np.zeros((0, 2), np.int32)]
    remaining = iter(examples)
    for number, first in enumerate(remaining):
        paths.append(folder / shard_name(number))
        with paths[-1].open("wb") as file, pa.ipc.new_file(file, schema) as writer:
            for batch in chunks(chain([first], islice(remaining, shard_size - 1)), BATCH_ROWS):
                writer.write_batch(pa.record_batch(_columns(batch, graphs), schema=schema))
                lengths.append(np.array([(len(e.target), len(e.paragraphs)) for e in batch], "i4"))
    content = io.BytesIO()  # NumPy's own writing does not report a full disk as one
    np.save(content, np.concatenate(lengths))
    (folder / LENGTHS_FILE).write_bytes(content.getvalue())
    return {path.name: StoredFile.of(path) for path in [*paths, folder / LENGTHS_FILE]}


def shard_name(number: int) -> str:
    return f"shard-{number:05d}.arrow"


def _columns(examples: Sequence[Example], graphs: Sequence[str]) -> list[list[Any]]:
    columns = [[getattr(example, name) for example in examples] for name in _COLUMNS]
    return columns + [[example.graphs[kind].ravel() for example in examples] for kind in graphs]


def read_example(shard: Path, row: int, graphs: dict[str, str]) -> Example:
    """Copy out one row. `graphs` maps the name to give each graph to the kind that is stored.

    The file is mapped for this read alone, so that its pages never pile up in the process.
    """
    with required_packages():
        import pyarrow as pa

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


def _numbers(array: "pa.Array") -> NDArray[Any]:
    """A view. `to_numpy` would first import pandas, where that is installed."""
    kind = np.dtype(np.float32 if array.type == "float32" else str(array.type))
    return np.frombuffer(array.buffers()[1] or b"", kind, len(array), array.offset * kind.itemsize)

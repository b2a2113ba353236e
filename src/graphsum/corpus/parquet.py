"""Parquet, as Hugging Face and pandas write it."""

from collections.abc import Iterator
from pathlib import Path

from graphsum.corpus.columns import Role
from graphsum.corpus.files import open_bytes
from graphsum.corpus.rows import Row
from graphsum.runtime.errors import UserError, required_packages
from graphsum.settings.reading import ReadingSettings


def read_parquet(path: Path, _reading: ReadingSettings, _needed: Role) -> Iterator[Row]:
    with required_packages():
        from pyarrow import ArrowException
        from pyarrow.parquet import ParquetFile

    with open_bytes(path) as stream:
        try:
            batches = ParquetFile(stream).iter_batches(256)
            for number, row in enumerate((row for b in batches for row in b.to_pylist()), 1):
                yield Row(f"{path}, row {number}", row)
        except (ArrowException, OSError):
            raise UserError(f"{path} is not a whole Parquet file; copy it again") from None

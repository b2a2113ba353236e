"""Excel's workbooks. A sheet is read as the same table in CSV is."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from graphsum.corpus.columns import Role, candidates
from graphsum.corpus.files import open_bytes
from graphsum.corpus.rows import Row
from graphsum.corpus.tables import Record, Table, best_header, known_names, named_rows
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

MAX_BYTES = 100_000_000  # of the file unpacked, and of a sheet's text, since cells share strings
MAX_CELLS = 2_000_000  # with the empty ones before a row's last
_FULL_CELL = 32_767  # characters, at which Excel cuts a text


class Sheet(Table):
    def __init__(self, path: Path, sheet: Any) -> None:
        self.path, self.sheet = path, sheet
        sheet.reset_dimensions()  # the stored ones are often wrong

    def records(self) -> Iterator[Record]:
        rows, line, count, characters = self.sheet.iter_rows(values_only=True), 0, 0, 0
        while True:
            with _reading(self.path):
                if not (some := list(islice(rows, 100))):
                    return
            for values in some:
                line += 1
                count += len(values) or 1
                characters += sum(len(value) for value in values if isinstance(value, str))
                if count > MAX_CELLS or characters > MAX_BYTES:
                    raise _too_large(self.path)
                cells = ["" if value is None else _text(value) for value in values]
                if any(map(str.strip, cells)):
                    yield Record(line, cells)

    def place(self, line: int) -> str:
        return f"{self.path}, sheet {self.sheet.title!r}, row {line}"

    def fitted(self, record: Record, width: int) -> list[str]:
        """A sheet stores no empty cells at a row's end, and notes beside a table shift nothing."""
        if _FULL_CELL in map(len, record.cells):
            log.warning(f"{self.place(record.line)}: a cell is full, so Excel may have cut it")
        return record.cells + [""] * (width - len(record.cells))


def read_workbook(path: Path, reading: ReadingSettings, needed: Role) -> Iterator[Row]:
    """The one visible sheet that has the `needed` column, or else the one that has anything."""
    with open_bytes(path) as stream:
        filled = [sheet for sheet in _visible_sheets(stream, path) if sheet.start()]
        known = known_names(reading, needed)
        headers = {sheet: found[1] for sheet in filled if (found := best_header([sheet], known))}
        named = [s for s, header in headers.items() if candidates(needed, header.cells, reading)]
        sheets = named or filled
        if len(sheets) > 1:
            titles = " and ".join(repr(sheet.sheet.title) for sheet in sheets)
            raise UserError(
                f"{path}: the sheets {titles} could each be the table; "
                "hide the others, or save each in a file of its own"
            )
        for sheet in sheets:
            yield from named_rows(sheet, headers.get(sheet), reading)


def _visible_sheets(stream: BinaryIO, path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    with _reading(path):
        fits = _fits(zipfile.ZipFile(stream))
    if not fits:
        raise _too_large(path)
    with _reading(path):
        book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        return [Sheet(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _fits(archive: zipfile.ZipFile) -> bool:
    """Checked on the bytes, since parsing that many cells takes long."""
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_BYTES:
        return False
    cells = 0
    for part in parts:
        with archive.open(part) as stream:
            content = stream.read(part.file_size)
        cells += sum(map(content.count, (b"<c ", b"<c>", b"<c/")))
    return cells <= MAX_CELLS


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which hold no text
            yield
    except Exception:  # a damaged file may raise anything
        raise UserError(
            f"{path} is not a readable Excel file; save it again as .xlsx, without a password"
        ) from None


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(unescape(str(value)))  # Excel spells a carriage return _x000D_


def _too_large(path: Path) -> UserError:
    return UserError(
        f"{path} is over the limit of {MAX_BYTES:,} bytes unpacked, or {MAX_CELLS:,} cells, "
        "for a workbook; save it as CSV"
    )

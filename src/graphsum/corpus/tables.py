"""Tables, and CSV and TSV as programs and spreadsheets save them."""

import csv
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from graphsum.corpus.columns import Role, candidates, named_by_flag, plain
from graphsum.corpus.files import LongLine, ending, read_pieces
from graphsum.corpus.rows import Row
from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError
from graphsum.settings.reading import ReadingSettings

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
LONGEST_NAME = 60  # characters; a row with a longer cell is no header
LONGEST_CELL = 1 << 28


class Record(NamedTuple):
    line: int
    cells: list[str]


class Table(ABC):
    path: Path

    @abstractmethod
    def records(self) -> Iterator[Record | LongLine]:
        """The rows that are not empty."""

    @abstractmethod
    def place(self, line: int) -> str:
        """For messages."""

    @abstractmethod
    def fitted(self, record: Record, width: int) -> list[str]:
        """At least `width` cells."""

    def start(self) -> list[Record]:
        found = []
        with suppress(_QuotingError):
            for record in islice(self.records(), HEADER_WITHIN):
                if isinstance(record, Record):
                    found.append(record)  # noqa: PERF401 - what came before an error is kept
        return found

    def rows(self, names: Sequence[str], after_line: int) -> Iterator[Row]:
        header = [*map(plain, names)]
        for record in self.records():
            if isinstance(record, LongLine):
                yield Row(str(record.error.name), {}, record.error.limit)
            elif record.line > after_line and [*map(plain, record.cells)] != header:
                cells = self.fitted(record, len(names))
                yield Row(self.place(record.line), dict(zip(names, cells, strict=False)))


class TextTable(Table):
    """A file under one guess of its separator."""

    def __init__(self, path: Path, encoding: str | None, separator: str) -> None:
        self.path, self.encoding, self.separator = path, encoding, separator
        self.quoted = True

    def records(self) -> Iterator[Record | LongLine]:
        csv.field_size_limit(LONGEST_CELL)
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        line, passed_over = 1, list[LongLine]()
        reader = csv.reader(
            self._pieces(passed_over),
            delimiter=self.separator,
            quoting=quoting,  # type: ignore[arg-type]
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in reader:
                if passed_over:
                    yield passed_over[0]
                    passed_over.clear()
                elif any(map(str.strip, cells)):
                    yield Record(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise _QuotingError(
                f"{self.path}, line {line}: a quoted cell is cut or broken ({error}); "
                'inside one, write " as ""'
            ) from None

    def _pieces(self, passed_over: list[LongLine]) -> Iterator[str]:
        """With a blank line for each long one, which is added to `passed_over`."""
        for piece in read_pieces(self.path, self.encoding):
            if isinstance(piece, str):
                yield piece
            elif self.quoted and piece.quote_marks % 2:  # so where its row ends cannot be told
                raise piece.error
            else:
                passed_over.append(piece)
                yield "\n"

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def fitted(self, record: Record, width: int) -> list[str]:
        line, cells = record
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise UserError(
                f"{self.place(line)}: {len(cells)} cells, but the table has {width} columns; give "
                f"each row all its cells, and put quotes around any with {self.separator!r}"
            )
        return cells


class _QuotingError(UserError):
    pass


def find_header(
    path: Path, encoding: str | None, known_names: Callable[[list[str]], int]
) -> tuple[Table, Record | None]:
    """The separator and row with the most `known_names`. Titles may stand above that row."""
    tables = [_table(path, encoding, separator) for separator in SEPARATORS]
    if found := best_header(tables, known_names):
        return found
    usual = "\t" if ending(path) == ".tsv" else ","
    return max(tables, key=lambda table: (_is_regular(table), table.separator == usual)), None


def best_header(
    tables: Sequence[Table], known_names: Callable[[list[str]], int]
) -> tuple[Table, Record] | None:
    headers = [
        (count, sum(map(bool, record.cells)), record.line, table, record)
        for table in tables
        for record in table.start()
        if _could_be_header(record) and (count := known_names(record.cells))
    ]
    if not headers:
        return None
    *_, table, header = max(headers, key=lambda found: (*found[:2], -found[2]))
    return table, header._replace(cells=_names(header.cells))


def known_names(reading: ReadingSettings, needed: Role) -> Callable[[list[str]], int]:
    def count(names: list[str]) -> int:
        roles: list[Role] = ["documents", "summary", "id", "cluster", needed]
        by_name = [r for r in roles if not "".join(named_by_flag(r, reading)).isdigit()]
        found = {role for role in by_name if candidates(role, names, reading)}
        return len(found) + (needed in found)

    return count


def read_table(path: Path, reading: ReadingSettings, needed: Role) -> Iterator[Row]:
    return named_rows(*find_header(path, reading.encoding, known_names(reading, needed)), reading)


def named_rows(table: Table, header: Record | None, reading: ReadingSettings) -> Iterator[Row]:
    if header:
        return table.rows(header.cells, header.line)
    start = table.start()
    if not start:
        return table.rows([], 0)
    if _could_be_header(start[0]):  # with unusual names: a message will list them
        return table.rows(_names(start[0].cells), start[0].line)
    names = [f"column {number}" for number in range(1, len(start[0].cells) + 1)]
    if len(names) == 2 and not (reading.documents_column or reading.summary_column):
        longer = {len(cells[1]) > len(cells[0]) for _, cells in start if len(cells) == 2}
        if len(longer) == 1:
            names = ["summary", "documents"] if longer.pop() else ["documents", "summary"]
            log.info(
                f"{table.path} has no header; going by their lengths, it holds {', '.join(names)}"
            )
    return table.rows(names, 0)


def _table(path: Path, encoding: str | None, separator: str) -> TextTable:
    table = TextTable(path, encoding, separator)
    if separator == "\t" and _is_regular(table):
        try:
            for _ in table.records():
                pass
        except _QuotingError:  # most programs write TSV without any quoting
            table.quoted = False
    elif separator == "\t":
        table.quoted = len(table.start()) > 0
    return table


def _could_be_header(record: Record) -> bool:
    return max(map(len, record.cells)) <= LONGEST_NAME


def _is_regular(table: Table) -> bool:
    widths = [len(record.cells) for record in table.start()]
    return bool(widths) and widths[-1] > 1 and 2 * widths.count(widths[-1]) > len(widths)


def _names(cells: Sequence[str]) -> list[str]:
    """Made distinct by trailing spaces, which no comparison of names sees."""
    names = [cell.strip() for cell in cells]
    while not names[-1]:
        names.pop()
    return [name + " " * names[:index].count(name) for index, name in enumerate(names)]

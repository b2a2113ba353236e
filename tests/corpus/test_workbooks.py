import random
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook

from graphsum.corpus import read_corpus, workbooks
from graphsum.runtime.errors import UserError

SAMPLE = Path(__file__).parents[1] / "inputs" / "xlsx-row-per-document" / "articles.xlsx"
TABLE = [["text"], ["One."]]


def save(path, hidden=(), **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def rewritten(path, change):
    with zipfile.ZipFile(SAMPLE) as sample, zipfile.ZipFile(path, "w") as archive:
        for name in sample.namelist():
            archive.writestr(name, change(name, sample.read(name)))
    return path


def test_a_row_for_each_document(cli):
    assert [(c.id, len(c.documents)) for c in read_corpus(SAMPLE)] == [("lamp", 2), ("otter", 2)]
    lamp, otter = cli("summarize", SAMPLE, "--model", "lead").stdout.splitlines()
    assert lamp.startswith("The gas lamps of Old Marrow Street")
    assert otter.startswith("Otters have returned")


def test_a_workbook_as_people_keep_one(tmp_path):
    rows = [
        ["Press cuttings"],
        [],
        [None, "ID", "Article", "Summary"],
        [None, 7.0, "Café._x000D_\nOpen.", "Short.", "a note beside the table"],
        [],
        [None, 8, "No summary yet."],
    ]
    path = save(tmp_path / "a.xlsx", ["old"], about=[["Ask Ann."]], old=TABLE, news=rows)
    clusters = list(read_corpus(path))
    assert [(c.id, c.documents, c.references) for c in clusters] == [
        ("7", ("Café.\r\nOpen.",), ("Short.",)),
        ("8", ("No summary yet.",), ()),
    ]
    assert clusters[1].place.endswith("sheet 'news', row 6")


def test_both_spellings_of_an_accent_name_one_cluster(tmp_path):
    rows = [["cluster", "text"], ["caf\u00e9", "a"], ["cafe\u0301", "b"]]
    assert [c.documents for c in read_corpus(save(tmp_path / "a.xlsx", news=rows))] == [("a", "b")]


def test_two_tables_are_a_doubt(tmp_path):
    with pytest.raises(UserError, match="'train' and 'test' could each be"):
        list(read_corpus(save(tmp_path / "a.xlsx", train=TABLE, test=TABLE)))


def test_a_cell_that_excel_cut_is_reported(cli, tmp_path):
    path = save(tmp_path / "a.xlsx", news=[["text"], ["Long text. " * 4000]])
    assert "row 2: a cell is full" in cli("inspect", path).stderr


@pytest.mark.parametrize(
    "rows",
    [b" " * 100_000, b"<row>" + b"<c/>" * 1001 + b"</row>", b'<row r="999999999"><c/></row>'],
    ids=["bytes", "cells", "empty rows"],
)
def test_a_workbook_over_its_limit_is_refused(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(workbooks, "MAX_BYTES", 100_000)
    monkeypatch.setattr(workbooks, "MAX_CELLS", 1000)
    end = b"</sheetData>"
    path = rewritten(tmp_path / "a.xlsx", lambda _, content: content.replace(end, rows + end))
    with pytest.raises(UserError, match="over the limit"):
        list(read_corpus(path))


@pytest.mark.parametrize("seed", range(40))
def test_any_damage_gives_clusters_or_a_message(tmp_path, seed):
    chance = random.Random(seed)

    def damaged(name, content):
        if "sheet" not in name.lower() and chance.random() < 0.9:
            return content
        at = chance.randrange(len(content))
        return content[:at] + bytes([chance.choice(b'<>"09AZ\xff')]) + content[at + 1 :]

    path = rewritten(tmp_path / "a.xlsx", damaged)
    if seed % 4 == 0:
        path.write_bytes(damaged("sheet", path.read_bytes())[: chance.choice([0, 900, None])])
    try:
        assert list(read_corpus(path))
    except UserError as error:
        assert "a.xlsx" in str(error)  # noqa: PT017 - either outcome is right

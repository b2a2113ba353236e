"""Every ranking here is made up."""

import csv
import json

import pytest
from scipy import stats

SYSTEMS = {"alpha": "=A", "beta": "B", "gamma": "C", "delta": "D", "omega": "E"}


@pytest.fixture
def write_sheets(cli, tmp_path):
    for name, letter in SYSTEMS.items():
        (tmp_path / f"{name}.txt").write_text("".join(f"{letter} {n} <q> café\n" for n in range(9)))
    (tmp_path / "corpus.csv").write_text("text\n" + "".join(f"source {n}\n" for n in range(9)))
    systems = [tmp_path / f"{name}.txt" for name in SYSTEMS]
    flags = ["--sources", tmp_path / "corpus.csv", "--count", 4, "--raters", 2]
    return lambda folder: cli("sheets", *systems, *flags, "--output", folder)


@pytest.fixture
def sheets(write_sheets, tmp_path):
    assert write_sheets(tmp_path / "sheets").returncode == 0
    return sorted((tmp_path / "sheets").glob("*.csv"))


def read(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def fill(sheet, ranks, encoding="utf-8", delimiter=","):
    """`ranks` are those of the summaries A to E."""
    rows = read(sheet)
    for row in rows[2:]:
        if row[1] != "source":
            row[2] = ranks["ABCDE".index(row[3].lstrip("'=")[0])]
    with sheet.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def test_sheets_are_blind_shuffled_seeded_and_free_of_formulas(
    sheets, write_sheets, tmp_path, contents
):
    first, second = ([row[3] for row in read(sheet)[2:]] for sheet in sheets)
    assert sorted(first) == sorted(second)
    assert len(first) == 4 * 6
    assert len({index % 6 for index, text in enumerate(first + second) if text[0] == "B"}) > 1
    assert not any(text.startswith("=") or "<q>" in text for text in first)
    assert not any(name in sheets[0].read_text(encoding="utf-8") for name in SYSTEMS)
    write_sheets(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(tmp_path / "sheets")


def test_filled_sheets_give_shares_ratings_and_welchs_test(cli, sheets):
    fill(sheets[0], [1, 2, 2, 4, 5])
    fill(sheets[1], [2, 1, "3,0", 3, 5], "cp1252", ";")
    result = json.loads(cli("ratings", sheets[0].parent, "--json").stdout)
    alpha, _, gamma, *_ = result["systems"]
    assert [system["rating"] for system in result["systems"]] == [1.5, 1.5, 0.5, -0.5, -2]
    assert (result["count"], gamma["shares"]) == (8, [0, 0.5, 0.5, 0, 0])
    expected = stats.ttest_ind([2, 1] * 4, [1, 0] * 4, equal_var=False).pvalue
    assert alpha["p"]["gamma"] == pytest.approx(expected)
    assert "0.50  0.50  0.00  0.00  0.00  1.50" in cli("ratings", *sheets).stdout


@pytest.mark.parametrize(
    ("ranks", "times", "message"),
    [
        ([1, 2, 3, 4, 6], 1, "from 1 to 5"),
        ([1, 2, 3, 4, "1.5"], 1, "whole number"),
        ([1, 2, 3, 4, ""], 1, "ranked in part"),
        ([""] * 5, 1, "no sheet has a rank"),
        ([1] * 5, 2, "ranked twice"),
    ],
)
def test_a_wrongly_filled_sheet_is_refused(refused, sheets, ranks, times, message):
    fill(sheets[0], ranks)
    assert message in refused("ratings", *sheets[:1] * times)


def test_sheets_are_never_overwritten(write_sheets, sheets):
    assert "is not empty" in write_sheets(sheets[0].parent).stderr

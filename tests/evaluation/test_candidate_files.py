"""Candidates in one table with their references, and in folders."""

import json
from pathlib import Path

import pytest

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.fixture
def evaluate(cli):
    def run(candidates, references, *flags):
        files = ("--candidates", candidates, "--references", references)
        result = cli("evaluate", *files, "--json", *flags)
        return json.loads(result.stdout or "{}"), " ".join(result.stderr.split())

    return run


def save(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder if len(files) > 1 else folder / name


@pytest.mark.parametrize("name", ["results.csv", "results.jsonl"])
def test_the_prediction_is_the_candidate(evaluate, name):
    scores, _ = evaluate(*[INPUTS / "candidate-column" / name] * 2)
    assert (round(scores["rouge1"], 2), scores["rouge2"]) == (7.69, 0)


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("Reference Summary;Generated Summary\nred fox;red hen\n", ()),
        ("reference,output\nred fox,red hen\n", ()),
        ('{"pred": "red hen", "answers": ["red fox"]}', ()),
        ("summary,bart\nred fox,red hen\n", ("--candidate_column", "bart")),
        ("reference,summary\nred fox,red hen\n", ("--candidate_column", "summary")),
        ("reference,summary\nred fox,red hen\n", ("--summary_column", "reference")),
    ],
)
def test_other_names_for_the_two_columns(evaluate, tmp_path, content, flags):
    path = save(tmp_path, {"a.jsonl" if "{" in content else "a.csv": content})
    assert evaluate(path, path, *flags)[0]["rouge1"] == 50


def test_the_candidate_flag_leaves_another_file_its_column(evaluate, tmp_path):
    ours = save(tmp_path, {"a.csv": "summary,pred\nred hen,blue\n"})
    gold = save(tmp_path, {"b.csv": "id,summary\n1,red fox\n"})
    assert evaluate(ours, gold, "--candidate_column", "summary")[0]["rouge1"] == 50


@pytest.mark.parametrize("header", ["summary,bart", "reference,bart", "summary,target"])
def test_a_doubtful_table_is_not_scored_against_its_own_column(evaluate, tmp_path, header):
    path = save(tmp_path, {"a.csv": f"{header}\nred fox,red hen\n"})
    for references in (path, save(tmp_path, {"gold.txt": "red fox\n"})):
        scores, notes = evaluate(path, references)
        assert not scores
        assert "--candidate_column" in notes


def test_a_file_scored_against_itself_gets_a_warning(evaluate, tmp_path):
    scores, notes = evaluate(*[save(tmp_path, {"a.txt": "red fox\n"})] * 2)
    assert scores["rouge1"] == 100
    assert "scored against itself" in notes


def test_folders_hold_a_summary_in_each_file(evaluate):
    folder = INPUTS / "folders-of-summaries"
    scores, _ = evaluate(folder / "candidates", folder / "references")
    names = ("count", "rouge1", "rouge2", "rougeL", "rougeLsum")
    assert [scores[name] for name in names] == [3, 100, 100, 100, 100]


def test_files_are_paired_by_name_without_their_side_and_ending(evaluate, tmp_path):
    ours = {"2_decoded.txt": "red\r\nfox\r\n", "10_decoded.txt": "", "README.md": "Run 4."}
    ours = save(tmp_path / "ours", ours)
    gold = save(tmp_path / "gold", {"ref2.txt": "red fox", "10.ref": "hen", ".DS_Store": "x"})
    table = save(tmp_path, {"gold.csv": "id,summary\n10,hen\n2,red fox\n"})
    for references in (gold, table, save(tmp_path, {"gold.txt": "red fox\nhen\n"})):
        scores, _ = evaluate(ours, references)
        assert (scores["count"], scores["rouge1"]) == (2, 50)


def test_a_file_without_a_partner_is_named(evaluate, tmp_path):
    ours = save(tmp_path / "ours", {"a.txt": "x", "b.txt": "y"})
    gold = save(tmp_path / "gold", {"a.txt": "x", "b.txt": "y", "c.txt": "z"})
    assert "c.txt: the id 'c' is not in" in evaluate(ours, gold)[1]
    assert "has no ids" in evaluate(ours, save(tmp_path, {"gold.txt": "y\nx\n"}))[1]

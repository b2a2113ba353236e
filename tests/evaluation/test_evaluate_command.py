import gzip
import json
import subprocess

import pytest

ROWS = '{"id": 1, "summary": "red fox"}\n{"id": 2, "summary": "blue whale"}\n'


@pytest.fixture
def evaluate(cli, tmp_path):
    """Score the first content against the others, each saved to a file."""

    def run(*contents, flags=("--json",)):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("evaluate", "--candidates", paths[0], "--references", *paths[1:], *flags)

    return run


def rouge1(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["rouge1"]


def test_the_table_and_the_json_hold_the_same_fields(evaluate):
    values = json.loads(evaluate("red fox\nblue bird\n", ROWS).stdout)
    table = evaluate("red fox\nblue bird\n", ROWS, flags=()).stdout
    assert list(values) == ["rouge1", "rouge2", "rougeL", "rougeLsum", "count", "signature"]
    assert dict(map(str.split, table.splitlines())) == {
        "rouge1": "75.00",
        "rouge2": "50.00",
        "rougeL": "75.00",
        "rougeLsum": "75.00",
        "count": "2",
        "signature": values["signature"],
    }


def test_an_empty_line_keeps_its_place(evaluate):
    result = evaluate("\nblue whale\n\ngrey owl\n", "red fox\nblue whale\ncat\ngrey owl")
    assert rouge1(result) == 50
    assert "2 of 4 candidates are empty" in result.stderr


def test_rows_are_joined_by_id(evaluate):
    shuffled = '{"idx": "2", "summary": "blue whale"}\n\n{"idx": "1", "summary": "red fox"}\n'
    assert rouge1(evaluate(shuffled, ROWS)) == 100


def test_several_references_come_from_files_or_lists(evaluate):
    assert rouge1(evaluate(ROWS, "red fox\nowl\n", "cat\nblue whale\n")) == 100
    lists = '{"summary": ["cat", "red fox"]}\n{"summary": ["blue whale"]}\n'
    assert rouge1(evaluate(ROWS, lists)) == 100


@pytest.mark.parametrize(
    "saved",
    [
        b"red fox\r\nblue whale\r\n",
        b"red fox\rblue whale",
        "red\u2028fox\nblue\x0cwhale\n",
        ROWS.encode("utf-8-sig"),
        ROWS.encode("utf-16"),
        ROWS.replace("summary", "Summary"),
        gzip.compress(ROWS.encode(), mtime=0),
    ],
)
def test_the_way_a_file_was_saved_does_not_matter(evaluate, saved):
    assert rouge1(evaluate(saved, ROWS)) == 100


def test_text_that_rouge_cannot_read_is_pointed_out(evaluate):
    assert "other than a-z" in evaluate("今天下雨\n", "今天下雨\n").stderr
    assert evaluate("café au lait\n", "café noir\n").stderr == ""


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ("red fox\n", "has 1 summaries but"),
        ("red fox\nblue whale\n\n", "an empty line counts"),
        ("", "is empty"),
        (ROWS.replace("2", "1"), "line 2: the id '1' is also on line 1"),
        (ROWS.replace("2", "3"), "line 2: the id '3' is not in"),
        (ROWS.replace('"id": 2, ', ""), "line 2: no id"),
        (ROWS[:-5], "line 2: not valid JSON"),
        (ROWS.replace("summary", "text"), 'line 1: no text under "summary"'),
        (ROWS.replace('"red fox"', "null"), 'line 1: no text under "summary"'),
        (ROWS.replace('"red fox"', '["red", "fox"]'), "line 1: a candidate must be one string"),
        ('[{"summary": "red fox"}, {"summary": "owl"}]', "line 1: not a JSON object"),
    ],
)
def test_a_mistake_gives_one_message_naming_the_file(evaluate, candidates, message):
    result = evaluate(candidates, ROWS)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert "file0" in line
    assert message in line


def test_a_missing_file_is_named_and_nothing_else_is_printed(command, tmp_path):
    absent = tmp_path / "absent.txt"
    words = command("evaluate", "--candidates", absent, "--references", absent)
    result = subprocess.run(words, capture_output=True, text=True)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert str(absent) in line

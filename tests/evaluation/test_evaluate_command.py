import csv
import gzip
import json
import subprocess

import pytest
import sacrebleu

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
    assert list(values)[:6] == ["rouge1", "rouge2", "rougeL", "rougeLsum", "count", "signature"]
    assert values["intervals"]["rouge2"] == [0, 100]
    assert dict(line.split()[:2] for line in table.splitlines()) == {
        "words": "2.0",
        "repeated": "0.0%",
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


def test_a_corpus_gives_references_and_sources(cli, tmp_path):
    (tmp_path / "corpus.csv").write_text("id,text,summary\n=1,a b c d,a b\n2,e f,e f\n3,g,g\n")
    (tmp_path / "ours.txt").write_text("a b x a b\ne f\n")
    files = ["--candidates", tmp_path / "ours.txt", "--references", tmp_path / "corpus.csv"]
    result = cli("evaluate", *files, "--limit", 2, "--json", "--per_example", tmp_path / "each.csv")
    values = json.loads(result.stdout)
    assert (values["count"], values["words"]) == (2, 3.5)
    assert (values["novel1"], values["novel2"]) == (20 / 2, 50 / 2)
    assert (values["repeated1"], values["repeated2"]) == pytest.approx((40 / 2, 25 / 2))
    first, second = csv.DictReader((tmp_path / "each.csv").open(encoding="utf-8-sig"))
    assert (first["id"], float(second["rouge2"])) == ("'=1", 100)


def test_scores_never_replace_an_input(refused, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(ROWS)
    words = ["--candidates", path, "--references", path, "--per_example", path]
    assert "also an input" in refused("evaluate", *words)


def test_bleu_is_that_of_sacrebleu(evaluate):
    ours, theirs = "the red fox ran far away today", "the red fox ran far off today"
    result = evaluate(ours.title() + " <q>", theirs, flags=("--json", "--evaluate_blue", "true"))
    assert json.loads(result.stdout)["bleu"] == sacrebleu.corpus_bleu([ours], [[theirs]]).score


def test_chinese_is_scored_by_character(evaluate):
    result = evaluate("今天下雨。", "今天下雪。")
    assert (rouge1(result), result.stderr) == (75, "")
    assert "tokens:a-z0-9,han" in result.stdout


def test_text_that_rouge_cannot_read_is_pointed_out(evaluate):
    assert "other than a-z" in evaluate("идёт дождь\n", "it is raining\n").stderr
    assert evaluate("café au lait\n", "café noir\n").stderr == ""


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ("red fox\n", "has 1 summaries but"),
        ("red fox\nblue whale\n\n", "an empty line counts"),
        ("", "is empty"),
        (ROWS.replace("2", "1"), "line 2: the id '1' is also at"),
        (ROWS.replace("2", "3"), "line 2: the id '3' is not in"),
        (ROWS.replace('"id": 2, ', ""), "line 2: no id"),
        (ROWS[:-5], "line 2: not valid JSON"),
        (ROWS.replace("summary", "text"), "line 1: no candidate column among 'id', 'text'"),
        (ROWS.replace('"red fox"', '["red", "fox"]'), "line 1: a candidate must be one string"),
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


def test_the_references_length_stands_beside_ours(cli, tmp_path):
    (tmp_path / "ours.txt").write_text("one two <q> three\none <pad>\n")
    (tmp_path / "long.txt").write_text("a b c d <q> e f\na b c d\n")
    (tmp_path / "short.txt").write_text("a b\na b\n")
    flags = "--candidates", tmp_path / "ours.txt", "--references", tmp_path / "long.txt"
    assert "words      2.0  (references: 5.0)" in cli("evaluate", *flags).stdout
    both = json.loads(cli("evaluate", *flags, tmp_path / "short.txt", "--json").stdout)
    assert (both["words"], both["reference_words"]) == (2, 3.5)


def test_a_candidates_own_breaks_count_only_on_request(cli, tmp_path):
    (tmp_path / "ours.txt").write_text("dogs bark <q> cats purr\n")
    (tmp_path / "theirs.txt").write_text("cats purr dogs bark\n")
    flags = "--json", "--candidates", tmp_path / "ours.txt", "--references", tmp_path / "theirs.txt"
    assert json.loads(cli("evaluate", *flags).stdout)["rougeLsum"] == 50
    by_marks = cli("evaluate", *flags, "--sentence_breaks", "marks")
    assert json.loads(by_marks.stdout)["rougeLsum"] == 100

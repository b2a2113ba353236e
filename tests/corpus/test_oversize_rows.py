"""A row over a limit keeps its place, is named and counted, and costs the other rows nothing."""

import csv
import json
import random

import pytest

import graphsum
from graphsum import UserError, read_corpus
from graphsum.corpus import files

LIMIT = 1000
FORMS = "a.jsonl", "a.csv", "a.tsv", "a.src", "folders"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", LIMIT)
    monkeypatch.setattr("graphsum.corpus.oversize.MAX_CHARACTERS", LIMIT // 2)


def text(number, length=0):
    return f'The river rose by {number} feet, and "the town" was flooded.'.ljust(length, "x")


def write(path, texts, with_ids=False):
    rows = [{"document": t, "summary": f"The river rose {n} feet."} for n, t in enumerate(texts)]
    rows = [row | {"id": f"r{n}"} for n, row in enumerate(rows)] if with_ids else rows
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".src":
        path.write_text("".join(row["document"] + "\n" for row in rows))
        path.with_suffix(".tgt").write_text("".join(row["summary"] + "\n" for row in rows))
    elif path.suffix:
        with path.open("w", newline="") as file:
            table = csv.DictWriter(file, rows[0], delimiter="," if path.suffix == ".csv" else "\t")
            table.writeheader()
            table.writerows(rows)
    else:
        for number, row in enumerate(rows):
            (path / str(number)).mkdir(parents=True)
            for name, content in row.items():
                (path / str(number) / f"{name}.txt").write_text(content)
    return path


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(8))
def test_the_other_rows_are_read_as_they_would_be_without_it(tmp_path, form, seed):
    chance = random.Random(seed)
    long = set(chance.sample(range(6), chance.randint(1, 5)))
    texts = [text(n, chance.randint(LIMIT, 5 * LIMIT) * (n in long)) for n in range(6)]
    found = list(read_corpus(write(tmp_path / form, texts)))
    assert [cluster.id for cluster in found] == list("012345")
    for number, cluster in enumerate(found):
        assert bool(cluster.oversize) == (number in long)
        assert cluster.documents == (() if number in long else (texts[number],))
        if number not in long or form in ("a.src", "folders"):
            assert cluster.references == (f"The river rose {number} feet.",)


def test_a_line_that_ends_just_at_the_limit_does_not_take_the_next_with_it(tmp_path):
    for length in (LIMIT, LIMIT + 1, 2 * LIMIT + 1, 2 * LIMIT + 2):
        found = read_corpus(write(tmp_path / "a.src", [text(0, length), text(1)]))
        assert [cluster.documents for cluster in found] == [(), (text(1),)]


def test_a_long_line_inside_a_cell_costs_only_its_row(tmp_path):
    texts = [text(0), f"First line\n{text(1, 2 * LIMIT)}\nLast line", text(2)]
    found = read_corpus(write(tmp_path / "a.csv", texts))
    assert [cluster.documents for cluster in found] == [(text(0),), (), (text(2),)]


def test_a_table_is_refused_where_the_end_of_the_row_cannot_be_told(tmp_path):
    path = write(tmp_path / "a.csv", [text(0), text(1, 2 * LIMIT) + "\nLast line", text(2)])
    with pytest.raises(UserError, match="line 3 is over the limit"):
        list(read_corpus(path))


@pytest.mark.parametrize("form", FORMS)
def test_a_lone_oversize_row_is_refused(refused, tmp_path, newsroom, form):
    corpus = write(tmp_path / form, [text(0, 2 * LIMIT)])
    assert "over the limit" in refused("summarize", corpus, "--threads", 1)
    flags = "--vocab_path", newsroom / "vocab.model", "--output", tmp_path / "shards", "--n_cpus", 1
    assert "over the limit" in refused("preprocess", corpus, *flags)


def test_a_file_with_only_an_oversize_row_does_not_stop_the_others(tmp_path):
    paths = write(tmp_path / "a.jsonl", [text(0, 2 * LIMIT)]), write(tmp_path / "b.csv", [text(1)])
    assert [cluster.documents for cluster in read_corpus(paths)] == [(), (text(1),)]


@pytest.mark.parametrize("with_ids", [False, True])
def test_every_command_names_it_counts_it_and_goes_on(cli, tmp_path, with_ids):
    corpus = write(tmp_path / "a.jsonl", [text(0), text(1, 2 * LIMIT), text(2)], with_ids)

    def run(*words):
        result = cli(*words)
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("line 2 is over the limit") == 1
        assert "1 of 3 rows are oversize" in result.stderr
        return result.stdout

    vocabulary, shards, written = tmp_path / "v.model", tmp_path / "shards", tmp_path / "out.jsonl"
    run("vocab", corpus, "--output", vocabulary, "--size", 60)
    run("preprocess", corpus, "--vocab_path", vocabulary, "--output", shards, "--n_cpus", 1)
    outcomes = json.loads((shards / "manifest.json").read_text())["outcomes"]
    assert [outcomes[name]["rows"] for name in ("whole", "empty", "oversize")] == ["0,2", "1", "1"]

    written.write_text(run("summarize", corpus, "--json", "--model", "lead", "--threads", 1))
    rows = list(map(json.loads, written.read_text().splitlines()))
    assert [row["summary"] for row in rows] == [text(0), "", text(2)]
    assert "over the limit" in rows[1]["problem"]
    scores = json.loads(run("evaluate", "--candidates", written, "--references", corpus, "--json"))
    assert scores["count"] == 3


@pytest.mark.parametrize("model", ["graphrank", "a checkpoint"])
def test_summarize_passes_over_a_cluster_with_too_much_text(cli, tmp_path, trained, model):
    corpus = write(tmp_path / "a.jsonl", [text(0), text(1, LIMIT // 2 + 1), text(2)])
    flags = "--model", model if model == "graphrank" else trained, "--html", tmp_path / "page.html"
    result = cli("summarize", corpus, "--json", "--threads", 1, *flags)
    assert result.returncode == 0, result.stderr
    rows = map(json.loads, result.stdout.splitlines())
    assert [bool(row.get("problem")) for row in rows] == [False, True, False]
    assert "line 2: the cluster is over the limit" in result.stderr
    assert "1 of 3 clusters have an empty summary" in result.stderr


def test_summarize_passes_over_a_cluster_with_too_large_a_graph(monkeypatch):
    monkeypatch.setattr("graphsum.corpus.oversize.MAX_CHARACTERS", 1_000_000)
    rows = [[text(0)], ["\n\n".join(map(text, range(5001)))], [text(2)]]
    summaries = graphsum.Summarizer.load(graph_type="discourse").summarize_corpus(rows)
    assert ["5,000 paragraphs" in (s.problem or "") for s in summaries] == [False, True, False]

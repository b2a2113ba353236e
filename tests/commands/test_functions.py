"""The commands as functions."""

import json
import math
import re
import subprocess
import sys
import tempfile
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow
import pytest

import graphsum
from graphsum.settings.presets import preset_names

FLOOD = ["A flood hit Tarn on Monday.", "Crews rescued forty people from the flood in Tarn."]
FIRE = ["A fire closed the Orby bridge.", "The bridge at Orby will open again on Friday."]


class Frame:
    """Like pandas's, it iterates over its columns, holds arrays, and marks an empty cell by NaN."""

    iterrows = None

    def __iter__(self):
        return iter(["documents", "summary"])

    def to_dict(self, orient):
        assert orient == "records"
        return [{"documents": np.array(d, object), "summary": math.nan} for d in (FLOOD, FIRE)]


@pytest.fixture
def keywords(tiny):
    return lambda *folder, **changes: dict(word[2:].split("=") for word in tiny(*folder, **changes))


@pytest.mark.parametrize(
    ("corpus", "columns"),
    [
        ([FLOOD, tuple(FIRE)], {}),
        (np.array([FLOOD, FIRE]), {}),
        ([" ||||| ".join(FLOOD), " ||||| ".join(FIRE)], {}),
        ([{"Documents": FLOOD}, graphsum.Cluster("", tuple(FIRE))], {}),
        ([namedtuple("Row", "Index articles")(7, FLOOD), {"text": FIRE}], {}),
        (pyarrow.table({"news": [FLOOD, FIRE]}), {"documents_column": "news"}),
        (Frame(), {}),
        (
            [{"k": k, "text": t} for k, d in enumerate([FLOOD, FIRE]) for t in d],
            {"cluster_column": "k"},
        ),
    ],
)
def test_every_kind_of_row_gives_the_same_summaries(corpus, columns):
    summarizer = graphsum.Summarizer.load("lead", threads=1)
    found = [(s.id, s.text) for s in summarizer.summarize_corpus(corpus, **columns)]
    assert found == [("0", " ".join(FLOOD)), ("1", " ".join(FIRE))]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("news.csv", "read_corpus reads a file"),
        ({"documents": FLOOD}, "not a dict"),
        (7, "a list of rows"),
        ([FLOOD, [1, 2]], "row 1 must be"),
        ([{"news": FLOOD}], "row 0: no documents column among 'news'"),
    ],
)
def test_what_is_no_corpus_is_refused(corpus, message):
    with pytest.raises(graphsum.UserError, match=message):
        list(graphsum.Summarizer.load().summarize_corpus(corpus))


def test_search_settings_hold_for_one_call(trained, newsroom):
    documents = next(graphsum.read_corpus(newsroom / "dev.jsonl")).documents
    summarizer, short = graphsum.Summarizer.load(trained), {"min_out_len": 1, "max_out_len": 2}
    usual = summarizer.summarize(documents)
    changed = summarizer.summarize(documents, **short)
    assert changed == graphsum.Summarizer.load(trained, **short).summarize(documents) != usual
    assert summarizer.summarize(documents) == usual
    with pytest.raises(graphsum.UserError, match="did you mean beam_size"):
        summarizer.summarize(documents, beamsize=2)
    with pytest.raises(graphsum.UserError, match="no effect on graphrank"):
        graphsum.Summarizer.load().summarize(documents, beam_size=2)


def test_rows_give_the_shards_that_their_file_gives(newsroom, tmp_path):
    rows = list(map(json.loads, (newsroom / "dev.jsonl").read_text().splitlines()))
    flags = {"vocab_path": newsroom / "vocab.model", "graphs": ["similarity"], "limit": 3}
    first = graphsum.preprocess(rows, tmp_path / "rows", **flags)
    second = graphsum.preprocess(newsroom / "dev.jsonl", tmp_path / "file", **flags)
    assert first.clusters == second.clusters == 3
    stored = [Path(shards, "shard-00000.arrow").read_bytes() for shards in (first, second)]
    assert stored[0] == stored[1]
    assert graphsum.preprocess(rows, tmp_path / "rows", **flags) == first
    with pytest.raises(graphsum.UserError, match="holds other data"):
        graphsum.preprocess(rows, tmp_path / "rows", **flags | {"limit": None})


def test_rows_that_can_be_read_only_once_are_known_by_all_their_content(newsroom, tmp_path):
    def make(last):
        rows = iter([FLOOD] * 40 + [last])
        return graphsum.preprocess(
            corpus=rows, output=tmp_path / "shards", vocab_path=newsroom / "vocab.model"
        )

    assert make(FIRE).clusters == make(FIRE).clusters == 41
    with pytest.raises(graphsum.UserError, match="another corpus"):
        make(FLOOD)


def test_rows_and_summaries_need_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rows = [{"documents": FLOOD, "summary": FLOOD[0]}, graphsum.Cluster(7, FIRE, FIRE[0])]
    assert graphsum.vocab(corpus=iter(rows), output=tmp_path / "v.model", size=60).is_file()
    for keyword in ("corpus", "references"):
        systems = [iter([FLOOD[0], FIRE[0]]), ["", FIRE[0]]]
        table = graphsum.compare(systems=systems, **{keyword: iter(rows)}).as_dict()
        found = [(row["name"], row["rouge1"]) for row in table["systems"]]
        assert found == [("system 1", 100), ("system 2", 50)]


@pytest.mark.parametrize(
    ("systems", "corpus", "message"),
    [
        ([["A."]], [FLOOD, FIRE], "system 1 has 1 summaries but the corpus has 2"),
        ([[]], [FLOOD], "system 1 holds no summaries"),
        ([[7]], [FLOOD], "system 1, row 0: .* must be a string"),
        ([7], [FLOOD], "system 1 must be a path or a list"),
        ([], [FLOOD], "systems must be a list"),
        ([["A."]], [], "the corpus holds no clusters"),
        ([["A."]], None, "needs the references once"),
    ],
)
def test_a_mistake_in_memory_is_named(systems, corpus, message):
    with pytest.raises(graphsum.UserError, match=message):
        graphsum.compare(systems, corpus)


def test_results_are_what_the_commands_print(cli, keywords, tiny, newsroom, tmp_path, capsys):
    flags = keywords(tmp_path / "run", dev_set=newsroom / "dev", validation_steps=2)
    with ThreadPoolExecutor(1) as pool:  # which cannot handle signals
        run = pool.submit(graphsum.train, **flags, seed=3).result()
    decoded = graphsum.infer(init_checkpoint=run, decode_path=tmp_path / "out")
    assert capsys.readouterr().out == ""
    assert [row["step"] for row in run.metrics] == [1, 2, 3, 4]

    cli(
        "train", *tiny(tmp_path / "again", dev_set=newsroom / "dev", validation_steps=2), "--seed=3"
    )
    weights = Path(run.checkpoint.name, "model.safetensors")
    assert (run.folder / weights).read_bytes() == (tmp_path / "again" / weights).read_bytes()
    assert (
        json.loads((run.checkpoint / "settings.json").read_text())["settings"]["random_seed"] == 3
    )
    printed = cli("infer", "--init_checkpoint", run.folder, "--decode_path", tmp_path / "out")
    assert printed.stdout == f"{decoded}\n"
    assert f"{decoded.scores['rouge1']:.2f}" in printed.stdout

    page = (run.folder / "curves.html").read_text()
    assert run._repr_html_().strip() in page
    counts = [len(points.split()) for points in re.findall(r'points="(.*?)"', page)]
    assert counts == [4, 2, 4, 4, 4, 4]  # two losses, the rate, the norm, the speed and the epoch
    assert f"validation {run.metrics[-1]['dev_loss']:.4g}" in page

    texts = [prediction.summary for prediction in decoded.summaries]
    table = graphsum.compare({"<b>folder": decoded, "texts": texts}, newsroom / "dev.jsonl")
    assert [row["rouge1"] for row in table.as_dict()["systems"]] == [decoded.scores["rouge1"]] * 2
    assert "<td>&lt;b&gt;folder</td>" in table._repr_html_()


def test_another_programs_page_is_not_replaced_by_the_curves(cli, tiny, run_copy):
    (run_copy / "curves.html").write_text("mine")
    assert "curves were not written" in cli("train", *tiny(run_copy, max_steps=13)).stderr
    assert (run_copy / "curves.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "message"),
    [({"max_step": 1}, "did you mean max_steps"), ({"seed": 1, "random_seed": 2}, "only one")],
)
def test_a_wrong_keyword_is_named(flags, message):
    with pytest.raises(graphsum.UserError, match=message):
        graphsum.train(**flags)


@pytest.mark.slow
def test_verify_takes_texts():
    [summary] = graphsum.verify(
        corpus=[FLOOD], candidates=[f"{FLOOD[0]} Crews rescued 900 horses."], threads=1
    )
    assert [sentence.doubtful for sentence in summary.sentences] == [False, True]


def test_a_summary_shows_itself_with_its_text_escaped():
    shown = (
        graphsum.Summarizer.load("lead").summarize(["Use <script> tags with care."])._repr_html_()
    )
    assert "Use &lt;script&gt; tags" in shown
    assert "Sources" in shown


def test_version_presets_and_the_order_of_help(cli, capsys):
    assert cli("--version").stdout == f"graphsum {graphsum.__version__}\n"
    lines = cli("presets").stdout.splitlines()[1:]
    assert [line.split()[0] for line in lines] == preset_names()
    assert all(len(line.split()) > 3 for line in lines)
    with pytest.raises(SystemExit):
        cli("train", "--help")
    flags = re.findall(r"(?m)^  --(\w+)", capsys.readouterr().out)
    assert flags[:3] == ["config", "model_name", "train_set"]


def test_the_manual_names_every_public_name():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    named = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`.*?) \|", manual))))
    assert set(dir(graphsum)) - named == set()


def test_the_example_script_runs(examples_folder, tmp_path):
    words = [sys.executable, examples_folder / "workflow.py", tmp_path, "20"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert re.search(r"(?m)^GraphSum +\d", result.stdout)
    assert "of the attention on" in result.stdout

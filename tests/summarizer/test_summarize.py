import json
import re
import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from graphsum import Cluster, Summarizer, UserError, read_corpus, read_documents
from graphsum.search import Hypothesis
from graphsum.summarizer import Source
from graphsum.text.words import count_words

MARKUP = "The <script>alert(1)</script> storm <Q> hit </S> the \x1b[31mtown\x9b on Monday."
FLOOD = (
    "The river flooded the town of Tarn on Monday.\nThe flood closed the Tarn bridge and a school.",
    "A flood closed the bridge of Tarn on Monday.\nThe river rose over the wall of the town.",
)
COMET = (
    "Vera Lind found a green comet with a small telescope.\nThe comet will pass the sun in June.",
    "A green comet will pass the sun in June.\nVera Lind first saw the comet in her telescope.",
)


@pytest.fixture(scope="module")
def neural(trained):
    return Summarizer.load(trained, threads=1)


@pytest.fixture(scope="module")
def stories(newsroom):
    return list(read_corpus(newsroom / "test.jsonl"))


@pytest.mark.parametrize("name", ["harbour-flood", "comet-discovery", "qinghe-library"])
def test_each_sentence_is_whole_and_names_its_paragraph(examples_folder, name):
    documents = read_documents(examples_folder / name).documents
    summary = Summarizer.load().summarize(documents, max_words=90)
    assert 70 < count_words(summary.text) <= 90
    for sentence in summary.sentences:
        source = sentence.sources[0]
        assert sentence.text in summary.documents[source.document].paragraphs[source.paragraph]
        assert sentence.text[-1] in ".。"


def test_the_command_prints_the_same_and_never_imports_paddle(examples_folder):
    folder = examples_folder / "harbour-flood"
    words = [sys.executable, "-X", "importtime", "-m", "graphsum", "summarize", folder]
    result = subprocess.run(words, capture_output=True, text=True)
    summary = Summarizer.load().summarize(read_documents(folder).documents)
    assert result.stdout.replace("\n\n", " ") == f"{summary}\n"
    assert result.stdout.count("\n\n") == len(summary.sections[0].lengths) - 1 > 0
    assert "read all 455 words in 3 document(s)" in result.stderr
    assert not re.search(r"\| +paddle\b", result.stderr)
    assert re.search(r"\| +numpy\b", result.stderr)


def test_the_first_command_warns_of_nothing_without_the_packages_of_the_tests(examples_folder):
    script = "import sys; sys.modules['socks'] = None; from graphsum.commands import main; main()"
    words = [sys.executable, "-c", script, "summarize", examples_folder / "harbour-flood"]
    result = subprocess.run(words, capture_output=True, text=True)
    assert result.stderr == "read all 455 words in 3 document(s)\n"


@pytest.mark.parametrize("model", ["lead", "lexrank", "graphrank", "oracle"])
def test_a_corpus_gives_a_line_a_cluster_that_compare_takes(cli, newsroom, tmp_path, model):
    corpus = newsroom / "test.jsonl"
    for name, flags in {"plain.txt": [], "full.jsonl": ["--json"]}.items():
        result = cli("summarize", corpus, "--model", model, "--max_words", 30, *flags)
        assert "line 3: the documents hold no text" in result.stderr
        (tmp_path / name).write_text(result.stdout)
    result = cli("compare", *tmp_path.iterdir(), "--references", corpus, "--json")
    first, second = json.loads(result.stdout)["systems"]
    assert first["count"] == 7
    assert first["rouge1"] == second["rouge1"] > 0


@pytest.mark.parametrize("model", ["lead", "lexrank", "graphrank"])
@pytest.mark.parametrize("documents", [["Rain fell."], ["it is the"], ["?!"], ["Шёл дождь."]])
def test_the_least_input_is_its_own_summary(model, documents):
    assert Summarizer.load(model).summarize(documents).text == documents[0]


@pytest.mark.parametrize("text", ["Rain fell. Boats sank.", "It is so."])
def test_identical_documents_are_said_once(text):
    assert Summarizer.load().summarize([text] * 3).text == text


@pytest.mark.parametrize("flags", [[], ["--json"], ["--evidence"]])
def test_markup_and_escapes_stay_text(cli, tmp_path, flags):
    (tmp_path / "\x1b[2J.txt").write_text(MARKUP, encoding="utf-8")
    (tmp_path / "\x1b[3J.txt").touch()
    result = cli("summarize", tmp_path, *flags)
    assert (
        "<script>alert(1)</script> storm <Q> hit </S> the \\u001b[31mtown\\u009b" in result.stdout
    )
    assert "3J.txt: empty" in result.stderr
    assert not {"\x1b", "\x9b"} & set(result.stdout + result.stderr)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (" \n", [], "hold no text"),
        ("Rain.", ["--model", "gpt"], "neither a checkpoint nor one of graphrank"),
        ("Rain.", ["--model", "lead", "--query", "x"], "takes no query"),
        ("Rain.", ["--model", "oracle"], "reads the reference"),
        ("Rain.", ["--beam_size", 2], "no effect on graphrank"),
        ("Rain.", ["--max_words", 0], "max_words cannot be"),
        ("Rain.\nSnow.", ["--graph_type", "custom"], "--graph_function"),
        ("Rain.", ["--graph_function", "nowhere:f"], "No module named"),
    ],
)
def test_a_mistake_gives_one_message(refused, tmp_path, content, flags, message):
    (tmp_path / "a.txt").write_text(content)
    assert message in refused("summarize", tmp_path / "a.txt", *flags)


def test_a_checkpoint_writes_what_infer_writes(cli, neural, trained, newsroom, stories, tmp_path):
    shards, vocabulary = tmp_path / "shards", newsroom / "vocab.model"
    own = "--max_para_num", 8, "--max_para_len", 16, "--vocab_path", vocabulary  # the model's
    cli("preprocess", newsroom / "test.jsonl", "--output", shards, *own)
    cli("infer", "--init_checkpoint", trained, "--test_set", shards, "--decode_path", tmp_path)
    inferred = (tmp_path / "test_final_preds.candidate").read_text().replace("<q>", "").splitlines()
    summaries = list(neural.summarize_corpus(stories))
    assert [bool(summary.sentences) for summary in summaries] == [True] * 2 + [False] + [True] * 4
    for summary, line in zip(summaries, inferred, strict=True):
        assert "".join(line.split()).startswith("".join(summary.text.lower().split()))


@pytest.fixture
def writing(neural, monkeypatch):
    """Make the model write a given text, with sentence i attending to paragraph i."""

    def make(text):
        system = neural._system
        ids = system._tokenizer.encode_summary(text)[1:-1]
        attention = np.zeros((len(ids), 8))
        for number, span in enumerate(system._tokenizer.sentences(ids)):
            attention[span, number] = 1
        generator = Mock(return_value=[Hypothesis(ids, 0.0, attention)], batch_size=1)
        generator.settings = system._settings
        monkeypatch.setattr(system._network, "_generator", generator)
        return len(ids)

    return make


def test_a_models_output_is_prose_that_ends_at_a_sentence(neural, writing, monkeypatch):
    documents = ["A fire hit Red Lane.", "Police, too, came."]
    length = writing("a fire hit red lane .\npolice , too , came .\nthe fire")
    settings = neural._system._settings.model_copy(update={"max_out_len": length})
    monkeypatch.setattr(neural._system, "_settings", settings)
    summary = neural.summarize(documents)
    assert [(s.text, s.sources) for s in summary.sentences] == [
        (documents[0], (Source(0, 0),)),
        (documents[1], (Source(1, 0),)),
    ]
    assert neural.summarize(documents, max_words=7).text == documents[0]
    assert neural.summarize(documents, max_words=2).text == "A fire"


def test_a_checkpoint_tells_each_story_under_its_heading(neural):
    matrix = np.eye(sum(len(text.splitlines()) for text in (*FLOOD, *COMET)))
    for graph in (None, matrix):
        summary = neural.summarize([*FLOOD, *COMET], 80, graph=graph)
        assert [section.documents for section in summary.sections] == [(0, 1), (2, 3)]
        assert summary.notice == ""
        for section, [sentences] in summary.layout():
            assert section.heading
            assert sentences
            assert {d for sentence in sentences for d in sentence.cited} <= {*section.documents}
    focus = neural.focus([*FLOOD, *COMET], summary)
    assert focus.attention.shape == (len(summary.sentences), len(focus.places))
    assert {focus.places[place][0] for place in focus.attention[-1].nonzero()[0]} == {2, 3}


def test_a_stray_is_left_out_of_a_folder_but_read_in_a_row(neural):
    row = Cluster("", (*FLOOD, COMET[0]))
    whole, folder = neural.summarize_corpus([row, replace(row, names=("a", "b", "c"))])
    assert (whole.strays, whole.documents[2].words_read > 0) == ((), True)
    assert (folder.strays, folder.documents[2].words_read) == ((2,), 0)


def test_a_salience_model_tells_each_story_under_its_heading(cli, newsroom, tmp_path):
    flags = "--train_set", newsroom / "train.jsonl", "--checkpoints", tmp_path, "--threads", 1
    cli("train", "--model_name", "salience", *flags)
    summary = Summarizer.load(tmp_path).summarize([*FLOOD, *COMET], 60)
    assert count_words(summary.text) <= 60
    assert [
        (bool(section.heading), {d // 2 for sentence in sentences for d in sentence.cited})
        for section, [sentences] in summary.layout()
    ] == [(True, {0}), (True, {1})]


def test_the_manuals_argument_names_are_keywords(neural, stories):
    [summary] = neural.summarize_corpus(rows=stories[:1])
    focus = neural.focus(documents=list(stories[0].documents), summary=summary)
    assert focus.attention.shape == (len(summary.sentences), len(focus.places))


def test_what_was_not_read_is_said(cli, trained, tmp_path):
    (tmp_path / "long.txt").write_text("The fire.\n" * 20)
    (tmp_path / "short.txt").write_text("A fire.")
    notes = cli("summarize", tmp_path, "--model", trained, "--threads", 1).stderr
    assert "long.txt: 14 of 40\n  short.txt: 2 of 2" in notes


def test_a_language_that_the_checkpoint_cannot_spell_is_named(neural, stories):
    with pytest.raises(UserError, match="cannot spell"):
        neural.summarize(["青禾市新图书馆于周六正式开馆。"])
    first, second = neural.summarize_corpus([Cluster("ru", ("Шёл дождь.",)), stories[0]])
    assert (first.text, "cannot spell" in first.problem, bool(second.text)) == ("", True, True)


def test_a_model_reads_a_graph_of_ones_own(neural, stories):
    def evidence(value):
        cluster = replace(stories[0], graph=lambda texts: np.full((len(texts),) * 2, value))
        return next(neural.summarize_corpus([cluster])).sentences[0].sources

    assert evidence(0.0) != evidence(1.0)


def test_chinese_goes_from_a_table_to_a_model_that_writes_it(cli, tiny, tmp_path):
    places = ["北京", "上海", "广州", "成都"]
    corpus, vocabulary, run = tmp_path / "a.tsv", tmp_path / "v.model", tmp_path / "run"
    rows = "".join(
        f"{place}今天下了大雨，道路积水。市民出行困难。\t下雨，积水。\n" for place in places
    )
    corpus.write_bytes(f"text\tsummary\n{rows * 9}".encode("gb18030"))
    cli("vocab", corpus, "--output", vocabulary, "--size", 60)
    cli("preprocess", corpus, "--output", tmp_path / "shards", "--vocab_path", vocabulary)
    cli("train", *tiny(run, train_set=tmp_path / "shards", max_steps=60, skip_steps=60))
    result = cli("summarize", corpus, "--model", run, "--limit", 1, "--threads", 1)
    assert result.stdout == "下雨，积水。\n"

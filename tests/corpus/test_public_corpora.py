"""The layouts of public corpora, as their users hold them."""

import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphsum.corpus import is_corpus, read_corpus, read_documents
from graphsum.data.dataset import open_dataset
from graphsum.runtime.errors import UserError

INPUTS = Path(__file__).parents[1] / "inputs"


def read(path, **flags):
    return [(c.documents, c.references) for c in read_corpus(path, **flags)]


def save(path, content):
    text = content if isinstance(content, str) else json.dumps(content) + "\n"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "starts", "reference"),
    [
        (
            "source-target-sep/test.source",
            ["A landslip blocked", "Buses to", "The Ardle choir", "Judges praised"],
            "The small Ardle choir won the valley cup.",
        ),
        (
            "source-target-sep/val.source",
            ["A seal pup", "Vets say", "The Tollen bakery", "Customers queued"],
            "The Tollen bakery sold its last loaves after sixty years.",
        ),
        (
            "jsonl-named-txt/test.txt",
            ["A kite festival", "The largest kite", "Builders found", "The Essary well"],
            "An old well found under the Essary market will be put on show.",
        ),
        (
            "longbench-newline-char/multi_news.jsonl",
            ["A grain barge", "Eleven boats", "The Hask observatory", "Four hundred"],
            "The Hask observatory reopened and drew four hundred visitors.",
        ),
        (
            "wcep-nested-articles/test.jsonl",
            ["A dyke burst", "Farmers moved", "Roofers found", "The town museum"],
            "A lost tapestry is found in a Carrick Vale attic.",
        ),
    ],
)
def test_two_clusters_of_two_documents_and_no_markup(cli, name, starts, reference):
    first, second = read_corpus(INPUTS / name)
    assert len(first.documents) == 2
    for document, start in zip(first.documents + second.documents, starts, strict=True):
        assert document.startswith(start)
    assert second.references == (reference,)
    printed = cli("summarize", INPUTS / name, "--model", "lead", "--max_words", 200).stdout
    assert [line.split() for line in printed.splitlines()] == [
        " ".join(cluster.documents).split() for cluster in (first, second)
    ]
    assert not any(mark in printed for mark in ("SEP", "<doc", "{", "Passage", "NEWLINE"))


def test_a_folder_of_gzipped_source_and_target_files(tmp_path):
    (tmp_path / "dev.source.gz").write_bytes(gzip.compress(b"a [sep] the [SEP] token<DOC_SEP>\n"))
    (tmp_path / "dev.target.gz").write_bytes(gzip.compress(b"c NEWLINE_CHAR d\n"))
    [(documents, [reference])] = read(tmp_path)
    assert (documents, reference.split()) == (("a", "the [SEP] token"), ["c", "d"])


def test_source_inside_a_name_needs_a_target_beside_it(tmp_path):
    path = save(tmp_path / "open.source.txt", "a <doc-sep> b\n")
    assert not is_corpus(path)
    save(tmp_path / "open.target.txt", "c\n")
    assert read(path) == [(("a", "b"), ("c",))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.jl", '\n{"text": "One two.", "summary": "One."}\r\n'),
        ("rows", '[\n  {\n    "text": "One two.",\n    "summary": "One."\n  }\n]'),
        ("rows.txt", "Text\tSummary\r\nOne two.\tOne.\r\n"),
    ],
)
def test_rows_are_known_by_their_content(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert read(tmp_path / name) == [(("One two.",), ("One.",))]


@pytest.mark.parametrize(
    "text", ['{"debug": true}\n\nPut this in the file.', "[1] A note.", "Text, summary\nand more."]
)
def test_prose_is_not_taken_for_rows(tmp_path, text):
    assert not is_corpus(save(tmp_path / "notes.txt", text))


def test_a_comment_above_misnamed_rows_is_named(tmp_path):
    with pytest.raises(UserError, match="line 1: not valid JSON"):
        read(save(tmp_path / "a.txt", '# export\n{"text": "a"}\n{"text": "b"}\n'))


def test_rows_are_never_read_as_a_document(tmp_path, monkeypatch):
    rows = save(tmp_path / "rows.txt", {"text": "Raw."})
    save(tmp_path / "notes.txt", "Prose.")
    assert read_documents(tmp_path).documents == ("Prose.",)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rows.read_bytes())))
    with pytest.raises(UserError, match="standard input holds a corpus"):
        read_documents("-")


def test_longbench_has_paragraphs_and_its_question_is_the_query(tmp_path):
    context = "Passage 1:\na NEWLINE_CHAR NEWLINE_CHAR b\nPassage 2:\nSee Passage 1: it is short.\n"
    row = {"input": "Why?", "context": context, "answers": ["x", "y"], "_id": "f0"}
    [cluster] = read_corpus(save(tmp_path / "a.jsonl", row))
    assert cluster.documents == ("a\n\nb", "See Passage 1: it is short.")
    assert (cluster.id, cluster.title, cluster.references) == ("f0", "Why?", ("x", "y"))


ARTICLES = [{"source": "Wire", "content": "It's a."}, {"source": None, "content": "b"}]


@pytest.mark.parametrize(
    "cell",
    [
        ARTICLES,
        json.dumps(ARTICLES),
        repr(ARTICLES),
        f"[{ARTICLES[0]}\n {ARTICLES[1]}]",
        {"source": ["Wire", None], "content": ["It's a.", "b"]},
    ],
)
def test_nested_articles_in_every_spelling(tmp_path, cell):
    path = save(tmp_path / "a.jsonl", {"articles": cell, "summary": [{"text": "c"}]})
    assert read(path) == [(("It's a.", "b"), ("c",))]


def test_a_doubt_inside_an_article_is_settled_by_a_flag(tmp_path):
    path = save(tmp_path / "a.jsonl", {"news": [{"text": "a", "body": "b"}]})
    with pytest.raises(UserError, match=r"'text', 'body'.*--documents_column news\.KEY"):
        read(path, documents_column="news")
    assert read(path, documents_column="news.body") == [(("b",), ())]


def test_a_release_shard_saved_as_windows_1252(cli):
    folder = INPUTS / "release-shard-cp1252" / "test"
    [example] = open_dataset(folder)
    assert (list(map(len, example.paragraphs)), len(example.target)) == ([16, 14], 10)
    assert example.texts[1] == "repairs to the café cost £ 9,000 and took all winter ."
    assert cli("inspect", folder).returncode == 0


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_release_shard_keeps_its_text_in_any_encoding(tmp_path, encoding):
    text = "the mayor’s fête cost € 20 — “ too much ” , said zoë ."
    rows = [{"src": [[7, 8]], "src_str": [text], "tgt": [4, 5], "sim_graph": [[1]]}]
    (tmp_path / "a.json").write_bytes(json.dumps(rows, ensure_ascii=False).encode(encoding))
    assert list(open_dataset(tmp_path)[0].texts) == [text]


PARTS = [
    *(b'{"articles": ', b'{"text": ', b'"summary": ', b'"a"', b"'text'", b"null", b"1", b"\xff"),
    *(b"text,summary\n", b"[SEP]", b"Passage 1:", b"NEWLINE_CHAR", b"<html>", b"\x1f\x8b"),
    *(bytes([byte]) for byte in b'[]{}:,"\t\r\n\0 '),
]
CELLS = st.recursive(
    st.none() | st.integers() | st.lists(st.sampled_from(PARTS)).map(b"".join).map(repr),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["text", "body", ""]), inner),
    max_leaves=5,
)
CONTENTS = (
    st.binary()
    | st.lists(st.sampled_from(PARTS)).map(b"".join)
    | (CELLS | CELLS.map(repr)).map(lambda c: json.dumps({"text": c, "summary": c}).encode())
)


@pytest.mark.parametrize("name", ["a.source", "a.txt", "a.jsonl", "a.csv", "a.parquet"])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(content=CONTENTS)
def test_any_bytes_give_clusters_or_a_message(tmp_path_factory, name, content):
    path = tmp_path_factory.mktemp("any") / name
    path.write_bytes(content)
    try:
        clusters = read(path)
    except UserError as error:
        assert name in str(error)  # noqa: PT017 - either outcome is right
    else:
        assert all(isinstance(text, str) for texts in clusters[0] for text in texts)

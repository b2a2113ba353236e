import gzip
import json

import pytest

from graphsum.corpus import Cluster, files, read_corpus
from graphsum.runtime.errors import UserError

ROW = {"documents": ["The café’s roof fell in.\nNobody was hurt.", ""], "summary": "A roof fell."}
CLUSTER = Cluster("0", tuple(ROW["documents"]), (ROW["summary"],))


def write(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encoding_line_ends_and_gzip_change_nothing(tmp_path, encoding, line_end, pack):
    text = line_end + json.dumps(ROW, ensure_ascii=False) + 2 * line_end
    (tmp_path / "a.jsonl").write_bytes(pack(text.encode(encoding)))
    assert list(read_corpus([tmp_path / "a.jsonl"])) == [CLUSTER]


def test_a_row_without_id_takes_its_position_over_all_inputs(tmp_path):
    first = write(tmp_path / "a.jsonl", '{"IDX": 7, "Documents": []}\n{"documents": ["x"]}')
    second = write(tmp_path / "b.src", "y\n")
    assert [cluster.id for cluster in read_corpus([first, second])] == ["7", "1", "2"]


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    (cluster,) = read_corpus([write(tmp_path / "a.jsonl", r'{"documents": ["cut \ud83d"]}')])
    assert cluster.documents == ("cut ?",)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("x.src", "x.tgt"),
        ("x.src.cleaned", "x.tgt"),
        ("x.txt.src", "x.txt.tgt"),
        ("X.SRC", "X.TGT"),
    ],
)
@pytest.mark.parametrize(
    "line",
    [
        "a NEWLINE_CHAR NEWLINE_CHAR b ||||| c |||||",
        "a     b story_separator_special_tag c story_separator_special_tag",
    ],
)
def test_every_spelling_of_multi_news_reads_alike(tmp_path, source, target, line):
    paths = [write(tmp_path / source, line + "\n\n"), write(tmp_path / target, "– All - of it.")]
    expected = [Cluster("0", ("a\n\nb", "c"), ("All - of it.",))]
    assert list(read_corpus(paths[:1])) == list(read_corpus(paths)) == expected


def test_an_empty_source_or_a_stray_return_shifts_no_summary(tmp_path):
    write(tmp_path / "x.tgt", "one\ntwo\nthree\n")
    clusters = read_corpus([write(tmp_path / "x.src", "a\rb\n\nc\n")])
    assert [(c.documents, *c.references) for c in clusters] == [
        (("a\rb",), "one"),
        ((), "two"),
        (("c",), "three"),
    ]


@pytest.mark.parametrize("summaries", ["one\n", "one\ntwo\nthree\n"])
def test_line_files_of_different_lengths_are_refused_before_any_row(tmp_path, summaries):
    write(tmp_path / "x.tgt", summaries)
    with pytest.raises(UserError, match=r"x\.src has 2 lines but .*x\.tgt has [13]"):
        next(read_corpus([write(tmp_path / "x.src", "a\nb\n")]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"documents": ["a"', "not valid JSON"),
        ('["a"]', "not a JSON object"),
        ('{"words": "a"}', "no documents column among 'words'"),
        ('{"documents": [1]}', '"documents" must be'),
        ('{"documents": [], "summary": {}}', '"summary" must be'),
    ],
)
def test_a_broken_line_is_named(tmp_path, line, message):
    path = write(tmp_path / "a.jsonl", f"{json.dumps(ROW)}\n\n{line}\n")
    with pytest.raises(UserError, match=f"a.jsonl, line 3: {message}"):
        list(read_corpus([path]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", None, "does not exist"),
        ("a.jsonl", b"\n", "holds no clusters"),
        ("a.xyz", b"a", "cannot tell the format"),
        ("a.jsonl.gz", gzip.compress(json.dumps(ROW).encode())[:-12], "damaged gzip"),
        ("a.src", b"\0\1\2\3" * 9, "is not .* text"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        list(read_corpus([tmp_path / name]))


def test_a_file_that_starts_in_ascii_is_read_as_utf_8(tmp_path):
    lines = ["plain words " * 100_000, "café"]
    assert list(files.read_lines(write(tmp_path / "a.txt", "\n".join(lines)))) == lines

import io
import sys

import docx
import pytest

from graphsum import Cluster, UserError, read_corpus, read_documents
from graphsum.text.paragraphs import split_paragraphs

FIRST = "The café by the harbour lost its roof in the storm on Tuesday, and it will stay shut."
SECOND = "Its owner hopes to open again in spring."


def word():
    document, content = docx.Document(), io.BytesIO()
    document.add_paragraph(FIRST)
    document.add_table(1, 1).cell(0, 0).text = SECOND
    document.save(content)
    return content.getvalue()


FILES = {
    "windows.TXT": f"{FIRST}\r\n\r\n{SECOND}\r\n".encode("cp1252"),
    "notepad.txt": f"{FIRST}\n{SECOND}".encode("utf-16"),
    "a.md": f"---\ntitle: x\n---\n> {FIRST.replace('roof ', '[*roof*](x)' + chr(10))}\n\n"
    f"```\ncode\n```\n<!-- note -->\n![picture](x)\n\n- {SECOND}".encode(),
    "a.html": "<html><body><nav><a href=x>Home</a></nav><script>var x</script><article>"
    f"<p>{FIRST.replace('é', '&eacute;')}</p><p>{SECOND}</p></article>"
    "<footer>Cookies</footer></body></html>".encode(),
    "a.docx": word(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_paragraphs(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    [text] = read_documents(tmp_path / name).documents
    assert split_paragraphs(text) == [FIRST, SECOND]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FIRST.encode("utf-8-sig"))))
    assert read_documents("-").documents == (FIRST,)


def test_a_folder_is_read_in_natural_order_without_hidden_files(tmp_path):
    for name in [
        "10.txt",
        "2.txt",
        "more/a.md",
        ".DS_Store",
        ".git/x",
        "~$a.docx",
        "2.txt~",
        "a.png",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    cluster = read_documents(tmp_path)
    assert cluster.names == cluster.documents == ("2.txt", "10.txt", "more/a.md")


def test_a_folder_of_folders_is_a_corpus(tmp_path):
    for name in ["README.md", "x/a.txt", "x/summary.txt", "x/Reference 2.txt", "y/.keep"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert list(read_corpus(tmp_path)) == [
        Cluster("x", ("x/a.txt",), ("x/Reference 2.txt", "x/summary.txt"), names=("a.txt",)),
        Cluster("y", ()),
    ]


UNREADABLE = {
    "cut.docx": (word()[:200], "not a readable Word file"),
    "old.doc": (b"x", "save it as .docx"),
    "photo.txt": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is not .*text"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name):
    content, message = UNREADABLE[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_documents(tmp_path / name)


@pytest.mark.parametrize("size", [60, 500])
def test_input_past_the_limit_is_refused(tmp_path, monkeypatch, size):
    monkeypatch.setattr("graphsum.corpus.oversize.MAX_CHARACTERS", 100)
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("x" * size)
    with pytest.raises(UserError, match="over the limit of 100 characters"):
        read_documents(tmp_path)

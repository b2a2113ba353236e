from pathlib import Path

import pytest

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.release import read_tensor
from graphsum.corpus import read_corpus, read_documents
from graphsum.data.dataset import open_dataset
from graphsum.runtime.errors import UserError
from graphsum.runtime.hub import model_files
from graphsum.text import load_tokenizer

INPUTS = Path(__file__).parents[1] / "inputs" / "failed-download"
POINTER = "is a Git LFS pointer, not the data; run `git lfs pull`, or download it again"
PAGE = "is a web page, not the data; download it again"


@pytest.mark.parametrize(
    ("name", "model", "message"),
    [
        ("pointer/test.src", "lead", f"test.src {POINTER}"),
        ("pointer/test.jsonl", "lead", f"test.jsonl {POINTER}"),
        ("error-page/test.src", "lead", f"test.src {PAGE}"),
        ("error-page/test.csv", "lead", f"test.csv {PAGE}"),
        ("note.txt", INPUTS / "checkpoint", f"settings.json {POINTER}"),
    ],
)
def test_the_command_names_the_cause(cli, name, model, message):
    result = cli("summarize", INPUTS / name, "--model", model)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in " ".join(result.stderr.split())


READERS = {
    **dict.fromkeys(
        ["a.parquet", "a.xlsx", "a.jsonl.gz", "a.source", "a.data"], lambda p: list(read_corpus(p))
    ),
    **dict.fromkeys(["a.pdf", "a.docx", "a.txt"], read_documents),
    **dict.fromkeys(["vocab.model", "vocab.txt", "tokenizer.json"], load_tokenizer),
    **dict.fromkeys(["test.0.json", "manifest.json"], lambda path: open_dataset(path.parent)),
    "model.safetensors": lambda path: open_checkpoint(path.parent),
    "config.json": lambda path: model_files(str(path.parent), path.name),
    "generator.bias": read_tensor,
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\r\noid sha256:0a\r\nsize 9\r\n", POINTER),
        (b'\n<!-- edge 4 -->\n<HTML lang="en"><title>Quota exceeded</title></HTML>', PAGE),
        (b"404: Not Found", "is a server's error message"),
    ],
    ids=["pointer", "page", "message"],
)
def test_every_reader_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name} {message}"):
        READERS[name](tmp_path / name)


def test_text_about_such_things_is_read(tmp_path):
    text = "404: Not Found is what a server says, in a page that starts with <html>."
    (tmp_path / "a.txt").write_text(text)
    assert read_documents(tmp_path).documents == (text,)

import gzip
import json

import pytest

from graphsum import UserError, read_corpus
from graphsum.corpus import files


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.src.gz"])
def test_a_line_past_the_limit_is_refused_before_its_end_is_read(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 1000)
    cut = gzip.compress(b"\n" + b"word " * 1_000_000)[:-12]  # its end would give another error
    (tmp_path / name).write_bytes(cut)
    with pytest.raises(UserError, match="line 2 is over the limit of 1,000 characters"):
        list(read_corpus(tmp_path / name))


def test_carriage_returns_do_not_hide_a_long_line(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 1000)
    (tmp_path / "a.src").write_bytes(b"word\r" * 1000 + b"\n")
    with pytest.raises(UserError, match="over the limit"):
        list(read_corpus(tmp_path / "a.src"))


def test_a_whole_corpus_may_stand_on_the_one_line_of_a_json_file(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 1000)
    (tmp_path / "a.json").write_text(json.dumps([{"documents": ["Some words."]}] * 100))
    assert len(list(read_corpus(tmp_path / "a.json"))) == 100

import json
import os

import pytest

from graphsum import UserError
from graphsum.evaluation import score
from graphsum.evaluation.rouge import METRICS

pytestmark = pytest.mark.slow


@pytest.mark.usefixtures("perl")
def test_the_recorded_scores_of_rouge_155_are_matched(shared):
    lines = (shared / "parity/rouge.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    candidates = [" <q> ".join(row["candidate"]) for row in rows]
    references = [[" <q> ".join(row["reference"])] for row in rows]
    scores = score(candidates, references, scorer="perl", processes=2)
    for metric in METRICS:
        assert scores.f1(metric) == pytest.approx([100 * row[metric] for row in rows], abs=0.01)
    assert "wordnet:full" in scores.signature


@pytest.mark.usefixtures("perl")
def test_irregular_forms_markup_empty_texts_and_several_references(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    candidates = ["they went", "</a> one <b> two", "", "rain", "雨"]
    references = [["they go"], ["a one b two"], ["rain"], ["snow", "", "rain"], ["rain"]]
    assert score(candidates, references, scorer="perl").f1("rouge1") == [100, 100, 0, 100, 0]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_perl", [True, False])
def test_what_to_install_is_said(monkeypatch, tmp_path, has_perl):
    if has_perl:
        (tmp_path / "perl").write_text("#!/bin/sh\nexit 2\n")
        (tmp_path / "perl").chmod(0o755)
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    with pytest.raises(UserError, match="install libxml-parser-perl"):
        score(["a"], [["a"]], scorer="perl")

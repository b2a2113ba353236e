"""No command, flag, preset or Python name that a release's manual gave disappears."""

import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest

import graphsum

FILES = sorted(Path(__file__).parent.glob("*/interface.json"))
INTERFACES = {path.parent.name: json.loads(path.read_bytes()) for path in FILES}
# The record of 0.1.0 also holds parameters' names that no manual gave.
PYTHON_NAMES = [(v, name) for v in INTERFACES if v != "0.1.0" for name in INTERFACES[v]["python"]]


def each_in(section):
    pairs = [(version, name) for version in INTERFACES for name in INTERFACES[version][section]]
    return pytest.mark.parametrize(("version", "name"), pairs)


@each_in("flags")
def test_a_command_keeps_its_flags(cli, capsys, version, name):
    with pytest.raises(SystemExit):
        cli(name, "--help")
    listed = re.findall(r"^  --(\w+)", capsys.readouterr().out, re.MULTILINE)
    for flag in set(INTERFACES[version]["flags"][name]) - set(listed):
        # The first flag that a command does not know is the one that it names.
        inputs = [] if name in ("train", "infer") else ["input"]
        assert "no_such_flag" in cli(name, *inputs, f"--{flag}=1", "--no_such_flag").stderr, flag


@pytest.mark.parametrize("version", INTERFACES)
def test_presets_keep_their_names(cli, version):
    assert set(INTERFACES[version]["presets"]) <= set(json.loads(cli("presets", "--json").stdout))


@pytest.mark.parametrize("version", INTERFACES)
def test_experiments_keep_their_names(cli, tmp_path, version):
    (corpus := tmp_path / "corpus.jsonl").write_text('{"documents": ["A b."], "summary": "A."}')
    data = "--train", corpus, "--dev", corpus, "--test", corpus, "--output", tmp_path / "runs"
    offered = re.findall(r"[\w-]+", cli("experiment", "no-such-experiment", *data).stderr)
    assert set(INTERFACES[version]["experiments"]) <= set(offered)


@pytest.mark.parametrize(("version", "name"), PYTHON_NAMES)
def test_a_python_name_takes_the_calls_that_it_took(version, name):
    value, released = pkgutil.resolve_name(name), INTERFACES[version]["python"][name]
    if released is None:  # an attribute or an exception, which only has to be there
        return
    signature = inspect.signature(value)
    kinds = {key: kind for key, kind, _ in released}
    in_order = [key for key in kinds if kinds[key].startswith("POSITIONAL")]
    for key, present in zip(in_order, signature.parameters, strict=False):
        assert key == present or kinds[key] == "POSITIONAL_ONLY"
    required = [key for key, kind, optional in released if not optional and kind != "VAR_KEYWORD"]
    signature.bind(*required)
    signature.bind(*in_order, **{key: None for key in kinds if kinds[key] == "KEYWORD_ONLY"})
    if "VAR_KEYWORD" in kinds.values():
        signature.bind(*required, any_flag=None)


def test_a_summary_keeps_its_attributes():
    summary = graphsum.Summarizer.load("lead").summarize(["The river rose. The town was flooded."])
    sentence = summary.sentences[0]
    for holder, names in [
        (summary, "id text sentences documents problem notice stories sections disagreements"),
        (sentence, "text sources"),
        (sentence.sources[0], "document paragraph weight"),
        (summary.documents[0], "name paragraphs words words_read"),
    ]:
        assert [name for name in names.split() if not hasattr(holder, name)] == []

"""What a release stored opens and gives what it gave. scripts/record_release.py made the files."""

import json
import shutil
import tarfile
from pathlib import Path

import pyarrow as pa
import pytest

import graphsum

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.glob("*/results.json"))
RESULTS = {path.parent.name: json.loads(path.read_bytes()) for path in FILES}


def each_in(section, having=None):
    pairs = [
        (version, name)
        for version in RESULTS
        for name, entry in RESULTS[version][section].items()
        if having is None or having in entry
    ]
    return pytest.mark.parametrize(("version", "name"), pairs)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for version in RESULTS:
        with tarfile.open(FOLDER / version / "files.tar.xz") as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                path = folder / version / member.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture(autouse=True)
def among_the_stored_files(unpacked, version, monkeypatch):
    """The checkpoints name their salience model and ranker by paths from there."""
    monkeypatch.chdir(unpacked / version)
    monkeypatch.syspath_prepend(unpacked / version)  # for the graph function


@pytest.fixture
def succeeds(cli):
    def run(*arguments, **flags):
        result = cli(*arguments, *(f"--{name}={value}" for name, value in flags.items()))
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def json_lines(text):
    return list(map(json.loads, text.splitlines()))


def shard_rows(folder):
    files = sorted(Path(folder).glob("shard-*.arrow"))
    return [row for file in files for row in pa.ipc.open_file(file).read_all().to_pylist()]


@each_in("systems")
@pytest.mark.usefixtures("each_kernel_form")
def test_a_checkpoint_decodes_the_same_ids(succeeds, tmp_path, version, name):
    system = RESULTS[version]["systems"][name]
    data = {"test_set": system["shards"], "limit": len(system["ids"]), "decode_path": tmp_path}
    succeeds("infer", init_checkpoint=f"runs/{name}", threads=1, **data, **system.get("flags", {}))
    rows = json_lines((tmp_path / "test_final_preds.jsonl").read_text())
    assert [row["ids"] for row in rows] == system["ids"]
    assert [row["score"] for row in rows] == pytest.approx(system["scores"], abs=1e-3)


@each_in("systems", having="next_losses")
def test_a_run_resumes_with_the_same_losses(version, name, tmp_path):
    system = RESULTS[version]["systems"][name]
    run = graphsum.train(
        checkpoints=shutil.copytree(f"runs/{name}", tmp_path / "run"),
        train_set=system.get("train_set", system["shards"]),
        max_steps=max(map(int, system["next_losses"])),
        threads=1,
        **system.get("flags", {}),
    )
    losses = {str(line["step"]): line["loss"] for line in run.metrics}
    assert losses == pytest.approx(system["next_losses"], abs=2e-4)
    if "best_step" in system:
        assert run.checkpoint.name == f"step_{system['best_step']}"


@each_in("systems")
def test_a_checkpoint_summarizes_documents(version, name):
    flags = RESULTS[version]["systems"][name].get("flags", {})
    summarizer = graphsum.Summarizer.load(f"runs/{name}", threads=1, **flags)
    documents = next(graphsum.read_corpus("corpus.jsonl")).documents
    graph = {"graph": lambda texts: [[1] * len(texts)] * len(texts)} if "own" in name else {}
    assert summarizer.summarize(documents, **graph).sentences[0].sources


@each_in("shards")
def test_what_made_the_stored_shards_makes_them_again(succeeds, tmp_path, version, name):
    """This holds the vocabulary, the ranker and the salience model to what they gave."""
    flags = RESULTS[version]["shards"][name]
    succeeds("preprocess", "corpus.jsonl", output=tmp_path / "new", n_cpus=1, **flags)
    succeeds("inspect", name)
    stored = shard_rows(name)
    assert stored
    for before, now in zip(stored, shard_rows(tmp_path / "new"), strict=True):
        for column, value in before.items():
            expected = pytest.approx(value, abs=1e-2) if column.endswith("_graph") else value
            assert now[column] == expected, column


@pytest.mark.parametrize("version", [v for v in RESULTS if "salience" in RESULTS[v]])
def test_a_salience_model_gives_the_same_summaries(succeeds, version):
    summaries = RESULTS[version]["salience"]["summaries"]
    flags = {"model": "salience", "max_words": 30, "limit": len(summaries), "threads": 1}
    rows = json_lines(succeeds("summarize", "corpus.jsonl", "--json", **flags))
    assert [row["summary"] for row in rows] == summaries


@pytest.mark.parametrize("version", ["0.1.0"])
def test_the_first_ranker_chooses_the_same_paragraphs(succeeds, tmp_path, version):
    flags = {"paragraph_choice": "learned", "ranker": "ranker.safetensors", "max_para_num": 3}
    succeeds("preprocess", "corpus.jsonl", vocab_path="vocab.model", output=tmp_path, **flags)
    assert [row["texts"] for row in shard_rows(tmp_path)][:4] == RESULTS[version]["ranked"]


@pytest.mark.parametrize("version", ["0.1.0"])
def test_a_run_keeps_its_order_of_examples_under_a_preset_that_has_another(tmp_path, version):
    (tmp_path / "preset.json").write_text('{"sort_by_length": false}')
    expected = RESULTS[version]["systems"]["flat"]["next_losses"]
    run = graphsum.train(
        checkpoints=shutil.copytree("runs/flat", tmp_path / "run"),
        config=str(tmp_path / "preset.json"),
        train_set="shards",
        max_steps=max(map(int, expected)),
        threads=1,
    )
    assert [line["loss"] for line in run.metrics] == pytest.approx([*expected.values()], abs=2e-4)

"""What a release stored opens and gives what it gave. scripts/record_release.py made the files."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import graphsum
from graphsum.data import open_dataset
from graphsum.training.job import TrainingJob

RELEASE = Path(__file__).with_name("0.1.0")
RESULTS = json.loads((RELEASE / "results.json").read_bytes())
each_system = pytest.mark.parametrize("name", RESULTS["systems"])


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASE / "files.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@each_system
@pytest.mark.usefixtures("each_kernel_form")
def test_a_checkpoint_decodes_the_same_ids(cli, stored, tmp_path, name):
    recorded = RESULTS["systems"][name]
    result = cli(
        *("infer", "--init_checkpoint", stored / "runs" / name, "--decode_path", tmp_path),
        *("--test_set", stored / recorded["shards"], "--limit", 4, "--threads", 1),
    )
    assert result.returncode == 0, result.stderr
    rows = list(map(json.loads, (tmp_path / "test_final_preds.jsonl").read_text().splitlines()))
    assert [row["ids"] for row in rows] == recorded["ids"]
    assert [row["score"] for row in rows] == pytest.approx(recorded["scores"], abs=1e-3)


@each_system
def test_a_run_resumes_with_the_same_losses(cli, stored, metrics, tmp_path, name):
    recorded = RESULTS["systems"][name]
    run = shutil.copytree(stored / "runs" / name, tmp_path / "run")
    result = cli(
        *("train", "--checkpoints", run, "--train_set", stored / recorded["shards"]),
        *("--max_steps", max(recorded["next_losses"]), "--threads", 1),
    )
    assert result.returncode == 0, result.stderr
    losses = {str(line["step"]): line["loss"] for line in metrics(run)}
    assert losses == pytest.approx(recorded["next_losses"], abs=2e-4)


@each_system
def test_a_checkpoint_summarizes_documents(stored, name):
    cluster = next(graphsum.read_corpus(stored / "corpus.jsonl"))
    summary = graphsum.Summarizer.load(stored / "runs" / name).summarize(cluster.documents)
    assert summary.sentences[0].sources


def test_the_vocabulary_makes_the_stored_shards_again(cli, stored, tmp_path):
    vocabulary, graphs = stored / "vocab.model", ("similarity", "topic", "discourse")
    words = "--vocab_path", vocabulary, "--graphs", ",".join(graphs), "--output", tmp_path / "new"
    assert cli("preprocess", stored / "corpus.jsonl", *words).returncode == 0
    for kind in graphs:
        old, new = (list(open_dataset(x, kind)) for x in (stored / "shards", tmp_path / "new"))
        assert len(old) == 12
        for before, now in zip(old, new, strict=True):
            assert (before.texts, before.references) == (now.texts, now.references)
            assert before.target.tolist() == now.target.tolist()
            assert list(map(list, before.paragraphs)) == list(map(list, now.paragraphs))
            assert before.graphs[kind] == pytest.approx(now.graphs[kind], abs=1e-2)


def test_the_ranker_chooses_the_same_paragraphs(cli, stored, tmp_path):
    result = cli(
        *("preprocess", stored / "corpus.jsonl", "--vocab_path", stored / "vocab.model"),
        *("--paragraph_choice", "learned", "--ranker", stored / "ranker.safetensors"),
        *("--max_para_num", 3, "--output", tmp_path / "shards"),
    )
    assert result.returncode == 0, result.stderr
    assert [example.texts for example in open_dataset(tmp_path / "shards")][:4] == RESULTS["ranked"]


def test_a_run_keeps_its_order_of_examples_under_a_preset_that_has_another(stored, tmp_path):
    (tmp_path / "preset.json").write_text('{"sort_by_length": false}')
    flags = {"checkpoints": stored / "runs/flat", "train_set": stored / "shards"}
    job = TrainingJob.from_flags(flags | {"config": str(tmp_path / "preset.json")})
    assert job.settings.sort_by_length

"""Choosing the best checkpoint by ROUGE, and stopping early. Dropout is on."""

import json
import re
import shutil
from itertools import count
from types import SimpleNamespace

import pytest

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.run_folder import saved_steps
from graphsum.commands import main
from graphsum.training import budget, loop, validation

pytestmark = pytest.mark.slow

AVERAGED = ("rouge1", "rouge2", "rougeLsum")


@pytest.fixture(scope="module")
def flags(tiny, newsroom):
    usual = {"dev_set": newsroom / "dev", "validation_steps": 2, "max_steps": 6}
    usual |= {"select_by": "rouge", "copy_mechanism": True, "min_out_len": 8}
    return lambda folder, **changes: tiny(folder, **usual | changes)


@pytest.fixture(scope="module")
def by_rouge(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("by_rouge")
    assert main(["train", *flags(folder, save_steps=1, keep_checkpoints=9)]) == 0
    return folder


@pytest.fixture
def script(monkeypatch):
    """Decide each validation's loss, and how many words of each reference it writes."""

    def use(losses, words=()):
        losses, words = iter(losses), iter(words)

        def summarize(model, settings, examples, salience):
            length = next(words)
            return [" ".join(example.references[0].split()[:length]) for example in examples]

        monkeypatch.setattr(loop, "mean_loss", lambda *_: next(losses))
        monkeypatch.setattr(validation, "summarize_examples", summarize)

    return use


@pytest.fixture
def assert_scores_as_infer(cli, metrics, tmp_path):
    def check(run, step):
        [line] = [line for line in metrics(run) if line["step"] == step]
        words = "--init_checkpoint", run / f"step_{step}", "--decode_path", tmp_path / "results"
        printed = dict(re.findall(r"(rouge\w+) +([\d.]+)", cli("infer", *words).stdout))
        wanted = [float(printed[metric]) for metric in AVERAGED]
        assert wanted[0] > 0
        assert [line[f"dev_{metric}"] for metric in AVERAGED] == pytest.approx(wanted, abs=0.0051)
        assert line["dev_rouge"] == pytest.approx(sum(wanted) / 3, abs=0.0051)

    return check


def test_the_recorded_rouge_is_that_of_infer(by_rouge, assert_scores_as_infer):
    assert_scores_as_infer(by_rouge, 6)


def test_two_workers_share_the_decoding_and_stop_together(
    under_launcher, flags, assert_scores_as_infer, tmp_path
):
    run = tmp_path / "run"
    under_launcher("train.py", *flags(run, learning_rate=1e-12, patience=1))  # so it cannot improve
    assert saved_steps(run) == [2, 4]
    assert_scores_as_infer(run, 4)


def test_decoding_leaves_the_training_as_it_was(cli, flags, by_rouge, metrics, tmp_path):
    assert cli("train", *flags(tmp_path, select_by=None)).returncode == 0
    assert "dev_rouge" not in metrics(tmp_path)[-1]
    for name in ("step_6/model.safetensors", "step_6/optimizer.safetensors"):
        assert (tmp_path / name).read_bytes() == (by_rouge / name).read_bytes()


def test_resuming_is_exact(cli, flags, by_rouge, metrics, tmp_path):
    later = shutil.ignore_patterns("step_[456]")
    run = shutil.copytree(by_rouge, tmp_path / "run", ignore=later)
    assert "resuming from" in cli("train", *flags(run)).stderr

    def outcome(folder):
        progress = json.loads((folder / "step_6/progress.json").read_text())
        records = [
            record | {"seconds": 0, "tokens_per_second": 0}
            for record in (progress, *metrics(folder))
        ]
        return records, (folder / "step_6/model.safetensors").read_bytes()

    assert outcome(run) == outcome(by_rouge)


def test_rouge_overrules_the_loss(cli, flags, script, tmp_path):
    script(losses=[4, 3, 2, 1], words=[1, 3, 3, 2])
    result = cli("train", *flags(tmp_path, max_steps=8, patience=2, keep_checkpoints=1))
    assert "the best is step_4" in result.stderr
    assert saved_steps(tmp_path) == [4, 8]
    assert open_checkpoint(tmp_path).folder.name == "step_4"


def test_patience_ends_a_run_for_good_unless_it_is_raised(cli, flags, script, contents, tmp_path):
    script(losses=[5, 6, 4, 4, 7, 8])
    words = "train", *flags(tmp_path, select_by="loss", max_steps=99)
    assert cli(*words, "--patience", 2, "--max_steps", 8).returncode == 0  # the count is stored
    result = cli(*words, "--patience", 2)
    assert (result.returncode, "stopped early" in result.stderr) == (0, True)
    assert saved_steps(tmp_path)[-1] == 10
    assert open_checkpoint(tmp_path).folder.name == "step_6"

    before = contents(tmp_path)
    assert cli(*words, "--patience", 2).returncode == 0
    assert contents(tmp_path) == before
    assert cli(*words, "--patience", 3).returncode == 0
    assert saved_steps(tmp_path)[-1] == 12


def test_the_best_step_is_measured_again_by_another_measure(cli, flags, script, tmp_path):
    script(losses=[1, 2, 1, 3, 3, 2], words=[1, 3])
    assert cli("train", *flags(tmp_path, select_by="loss", patience=1)).returncode == 0
    result = cli("train", *flags(tmp_path))
    assert "step_2 was measured again" in result.stderr
    assert "the best is step_6" in result.stderr
    assert (
        "the best is step_8" in cli("train", *flags(tmp_path, select_by="loss", max_steps=8)).stderr
    )


def test_max_minutes_allows_for_the_decoding(cli, flags, tmp_path, monkeypatch):
    for module in (budget, validation):  # an update takes 1 s, and so does decoding one cluster
        monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=count().__next__))
    monkeypatch.setattr(budget, "FORWARD_SHARE", 0)
    timed = flags(tmp_path, max_minutes=0.45, max_steps=1, decode_batch_size=1, validation_steps=10)
    # Of 27 s, the trial takes 1 and the last validation 5. An update then costs 1 + 5/10.
    assert "allow about 14 updates" in cli("train", *timed).stderr


def test_without_validation_they_are_said_to_have_no_effect(cli, flags, tmp_path):
    result = cli("train", *flags(tmp_path, dev_set=None, patience=1, max_steps=1))
    assert "patience, select_by have no effect" in result.stderr

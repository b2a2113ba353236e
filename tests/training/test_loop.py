import errno
import json
import math
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from safetensors.numpy import load_file

from graphsum.checkpoints import open_checkpoint
from graphsum.checkpoints.run_folder import saved_steps, sole_owner
from graphsum.runtime.errors import UserError
from graphsum.training import budget, loop
from graphsum.training.metrics import Metrics


def test_training_lowers_the_loss_and_records_each_step(trained, metrics):
    lines = metrics(trained)
    assert [line["step"] for line in lines] == list(range(1, 13))
    assert lines[-1]["loss"] < lines[0]["loss"] - 0.2
    assert 0 < lines[0]["seconds"] < lines[-1]["seconds"]


def test_a_run_shows_its_health(trained, metrics):
    lines, page = metrics(trained), (trained / "curves.html").read_text()
    assert [line["epoch"] for line in lines[2::3]] == [0.5, 1, 1.5, 2]
    assert all(line["gradient_norm"] > 0 and line["tokens_per_second"] > 0 for line in lines)
    assert [line["step"] for line in lines if "sample" in line] == [5, 10, 12]
    assert all(title in page for title in ("Gradient norm", "tokens a second", "Update 12"))


def test_a_short_run_validates_more_than_once_unless_told(cli, tiny, newsroom, metrics, tmp_path):
    for name, interval, wanted in (("fitted", None, [5, 7]), ("told", 1000, [7])):
        flags = {"dev_set": newsroom / "dev", "max_steps": 7, "validation_steps": interval}
        assert cli("train", *tiny(tmp_path / name, **flags)).returncode == 0
        assert [line["step"] for line in metrics(tmp_path / name) if "dev_loss" in line] == wanted
    fitted, told = (open_checkpoint(tmp_path / name / "step_7") for name in ("fitted", "told"))
    assert fitted.identity() == told.identity()  # no validation or sample changes the training


def test_a_finished_run_is_left_alone_and_can_be_extended(cli, tiny, run_copy, contents):
    before = contents(run_copy)
    assert cli("train", *tiny(run_copy, max_steps=12)).returncode == 0
    assert contents(run_copy) == before
    assert cli("train", *tiny(run_copy, max_steps=None, epoch=3)).returncode == 0
    assert saved_steps(run_copy) == [6, 12, 18]


def test_only_the_latest_checkpoints_and_the_best_stay(cli, tiny, newsroom, tmp_path, monkeypatch):
    losses = iter([5.0, 3.0, 4.0, 3.5, 6.0, 7.0])
    monkeypatch.setattr(loop, "mean_loss", lambda *_: next(losses))
    often = {"save_steps": 1, "validation_steps": 1, "keep_checkpoints": 2}
    result = cli("train", *tiny(tmp_path, dev_set=newsroom / "dev", max_steps=6, **often))
    assert "the best is step_2" in result.stderr
    assert saved_steps(tmp_path) == [2, 5, 6]
    assert open_checkpoint(tmp_path).folder.name == "step_2"


@pytest.mark.parametrize(("rate", "save_steps"), [(1e30, 100), (1e39, 1)], ids=["loss", "weights"])
def test_divergence_stops_and_saves_nothing(
    cli, tiny, run_copy, contents, monkeypatch, rate, save_steps
):
    before = contents(run_copy / "step_12")
    monkeypatch.setattr(loop, "learning_rates", lambda *_: {"main": rate})
    changes = {"save_steps": save_steps, "keep_checkpoints": 1}
    result = cli("train", *tiny(run_copy, max_steps=20, **changes))
    assert result.returncode == 1
    assert "is not finite at update" in result.stderr
    assert saved_steps(run_copy) == [6, 12]
    assert contents(run_copy / "step_12") == before


@pytest.mark.parametrize("name", ["optimizer.safetensors", "metrics.jsonl"])
def test_a_full_disk_stops_and_the_run_resumes(
    cli, tiny, run_copy, contents, metrics, monkeypatch, name
):
    real_open = Path.open

    def open_on_a_full_disk(path, mode="r", *rest, **keywords):
        if path.name == name and mode[0] in "wa":
            with real_open(path, "ab") as file:
                file.write(b'{"step": 1')
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return real_open(path, mode, *rest, **keywords)

    before, flags = contents(run_copy / "step_12"), tiny(run_copy, max_steps=14, keep_checkpoints=1)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_on_a_full_disk)
        result = cli("train", *flags)
    assert result.returncode == 1
    assert "No space left on device. Earlier checkpoints are whole" in result.stderr
    assert contents(run_copy / "step_12") == before
    assert not list(run_copy.glob("*step_14*"))
    assert cli("train", *flags).returncode == 0
    assert [line["step"] for line in metrics(run_copy)] == list(range(1, 15))


def test_max_minutes_becomes_updates_that_are_stored_and_fit_the_schedule(
    cli, tiny, metrics, tmp_path, monkeypatch
):
    timed, plain = tmp_path / "timed", tmp_path / "plain"
    timed.mkdir()
    stale = {"version": 1, "max_minutes": 0.01, "updates": 1000}
    (timed / "budget.json").write_text(json.dumps(stale))
    schedule = {"lr_scheduler": "linear_warmup_decay", "keep_checkpoints": 99, "save_steps": 4}
    flags = tiny(timed, max_steps=None, max_minutes=0.01, **schedule)
    clock = iter(range(99))  # an update takes 0.06 s, and one is spent on finding that out
    monkeypatch.setattr(
        budget, "time", type("Clock", (), {"perf_counter": lambda: next(clock) * 0.06})
    )
    assert cli("train", *flags).returncode == 0
    assert json.loads((timed / "budget.json").read_text())["updates"] == 9
    assert metrics(timed)[-1]["learning_rate"] == 0

    (timed / "step_9").rename(tmp_path / "first")
    monkeypatch.setattr(budget, "time", None)  # a resumed run must not measure again
    assert cli("train", *flags).returncode == 0
    assert cli("train", *tiny(plain, max_steps=9, **schedule)).returncode == 0
    ends = tmp_path / "first", timed / "step_9", plain / "step_9"
    assert len({(end / "model.safetensors").read_bytes() for end in ends}) == 1


def test_init_checkpoint_goes_on_and_pretraining_params_start_again(
    cli, tiny, trained, metrics, tmp_path
):
    for flag, max_steps, steps in (
        ("init_checkpoint", 13, [13]),
        ("init_pretraining_params", 1, [1]),
    ):
        run = tmp_path / flag
        assert cli("train", *tiny(run, max_steps=max_steps, **{flag: trained})).returncode == 0
        assert [line["step"] for line in metrics(run)] == steps
        assert metrics(run)[0]["loss"] < metrics(trained)[0]["loss"] - 0.2
        state = load_file(run / f"step_{max_steps}/optimizer.safetensors")
        np.testing.assert_allclose(state["words.weight.beta1_pow"], 0.9 ** (max_steps + 1), 1e-5)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_second_training_in_one_folder_is_refused(refused, tiny, tmp_path, monkeypatch, workers):
    monkeypatch.setattr("graphsum.runtime.files.LOCK_WAIT", 0.01)
    with FileLock(tmp_path / ".lock"):
        message = refused("train", *tiny(tmp_path, workers=workers))
    assert f"another training is using {tmp_path}" in message


def test_a_training_that_saved_meanwhile_is_noticed(run_copy):
    with pytest.raises(UserError, match="another training"), sole_owner(run_copy, 6):
        pass


def test_metrics_forget_unsaved_and_garbled_lines(tmp_path, metrics):
    lines = b'{"step": 1}\n\0\xff}\n{"step": 2}\n{"step": 3}\n{"step": 2}'
    (tmp_path / "metrics.jsonl").write_bytes(lines)
    Metrics(tmp_path, 2).close()
    assert metrics(tmp_path) == [{"step": 1}, {"step": 2}]


def test_visualdl_gets_the_curves(trained, metrics):
    visualdl = pytest.importorskip("visualdl")
    (path,) = (trained / "visualdl").iterdir()
    points = visualdl.LogReader(file_path=str(path)).get_data("scalar", "loss")
    for point, line in zip(points, metrics(trained), strict=True):
        assert point.id == line["step"]
        assert math.isclose(point.value, line["loss"], rel_tol=1e-6)

import json

import pytest

from graphsum.commands import doctor
from graphsum.commands.doctor import parity, updates
from graphsum.runtime.errors import GraphSumError

pytestmark = pytest.mark.slow

QUICK = "--config", "demo", "--threads", 1, "--use_cuda", "false"


@pytest.fixture
def one_record(monkeypatch):
    record = parity.records()["multinews"]
    shortest = {"multinews": record | {"examples": record["examples"][:1]}}
    monkeypatch.setattr(parity, "records", lambda: shortest)


@pytest.mark.usefixtures("one_record")
def test_a_sound_machine_passes(cli):
    result = cli("doctor", "--json", *QUICK)
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["device"]) == (0, True, "cpu"), report
    assert [check["name"] for check in report["checks"]] == [
        *("versions", "device", "parity, multinews", "updates, float32"),
        *("training, demo", "decoding, demo"),
    ]
    assert all(set(check) == {"name", "ok", "detail"} for check in report["checks"])


@pytest.mark.usefixtures("one_record")
def test_one_disturbed_weight_fails_and_the_other_checks_still_run(cli, monkeypatch):
    seeded = parity.seeded_tensor

    def disturbed(name, shape):
        values = seeded(name, shape)
        values.flat[0] += name == "graph_decoder_post_layer_norm_scale"
        return values

    monkeypatch.setattr(parity, "seeded_tensor", disturbed)
    monkeypatch.setattr(updates.Trial, "check", lambda self, dtype: 1 / 0)
    result = cli("doctor", *QUICK)
    lines = result.stdout.splitlines()
    assert (result.returncode, [line.split()[0] for line in lines]) == (
        1,
        ["ok", "ok", "FAILED", "FAILED", "ok", "ok"],
    )
    assert "ZeroDivisionError" in lines[3]
    assert "these checks failed: parity, multinews; updates, float32" in result.stderr


@pytest.mark.parametrize("last", [3.01, float("nan")])
def test_updates_that_stray_from_the_cpus_fail(tmp_path, monkeypatch, last):
    monkeypatch.setattr(updates.Trial, "_reference", [4.0, 3.0])
    monkeypatch.setattr(updates.Trial, "_train", lambda *_, **__: [4.0, last])
    with pytest.raises(GraphSumError, match="differs by"):
        updates.Trial(tmp_path, on_gpu=False, batches=1).check("float32")


def test_a_device_that_does_not_start_is_reported(cli, monkeypatch):
    def broken(*_):
        raise OSError("libcuda.so.1: cannot open shared object file")

    monkeypatch.setattr(doctor, "start_paddle", broken)
    result = cli("doctor", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["device"]) == (1, False, "none")
    assert "libcuda.so.1" in report["checks"][-1]["detail"]

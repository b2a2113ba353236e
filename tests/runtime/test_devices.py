"""Cards against builds, with stand-ins for what Paddle reports of both."""

import os
import subprocess
from types import SimpleNamespace

import paddle
import pytest

from graphsum.inference.generator import SummaryGenerator
from graphsum.models.start import start_paddle
from graphsum.runtime.devices import describe_build, describe_cards
from graphsum.runtime.errors import UserError
from graphsum.settings.job import Settings
from graphsum.summarizer.neural import SharedNetwork

CU118 = "11.8", [60, 61, 70, 75, 80, 86]
CU129 = "12.9", [75, 80, 86, 90, 100, 120]


@pytest.fixture
def machine(monkeypatch):
    """Pretend to have a build, and cards of these architectures. Returns the devices chosen."""

    def pretend(build, *archs):
        cards = [
            SimpleNamespace(name=f"Card {n}", total_memory=2**34, major=n // 10, minor=n % 10)
            for n in archs
        ]
        chosen = []
        monkeypatch.setattr(paddle, "is_compiled_with_cuda", lambda: build is not None)
        monkeypatch.setattr(paddle, "set_device", chosen.append)
        monkeypatch.setattr(paddle, "get_device", lambda: ["cpu", *chosen][-1])
        monkeypatch.setattr(paddle, "get_rng_state", lambda place: None)
        monkeypatch.setattr(paddle, "set_rng_state", lambda state, place: None)
        monkeypatch.setattr(paddle.device.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(paddle.device.cuda, "get_device_properties", cards.__getitem__)
        monkeypatch.setattr(paddle.version, "full_version", "3.3.1")
        monkeypatch.setattr(paddle.version, "cuda", lambda: build[0])
        monkeypatch.setattr(paddle.version, "cuda_archs", lambda: build[1], raising=False)
        monkeypatch.setattr("graphsum.kernels.fuse_if_possible", lambda threads: False)
        return chosen

    return pretend


@pytest.mark.parametrize(("build", "arch"), [(CU118, 70), (CU118, 89), (CU129, 121)])
def test_a_card_runs_the_kernels_of_its_major_version(machine, build, arch):
    chosen = machine(build, arch)
    start_paddle(threads=1)
    assert chosen == ["gpu:0"]


@pytest.mark.parametrize(
    ("build", "arch", "remedy"),
    [
        (CU129, 70, "GRAPHSUM_PADDLE=cu118"),
        (CU118, 90, "GRAPHSUM_PADDLE=cu126"),
        (CU118, 120, "GRAPHSUM_PADDLE=cu129"),
        (CU129, 37, "--use_cuda false"),
        (("11.8", [61, 70]), 60, "--use_cuda false"),
    ],
)
def test_a_card_without_kernels_is_refused_with_the_remedy(machine, build, arch, remedy):
    chosen = machine(build, arch)
    with pytest.raises(UserError, match=f"CUDA {build[0]} .* Card {arch}, .*{remedy}"):
        start_paddle(threads=1)
    assert not chosen


def test_only_the_card_in_use_is_checked(machine):
    chosen = machine(CU129, 70, 80)
    start_paddle(threads=1, gpu=1)
    start_paddle(use_cuda=False, threads=1)
    assert chosen == ["gpu:1", "cpu"]


def test_a_build_that_lists_no_architectures_is_trusted(machine, monkeypatch):
    chosen = machine(CU118, 70)
    monkeypatch.delattr(paddle.version, "cuda_archs")
    start_paddle(threads=1)
    assert chosen == ["gpu:0"]
    assert describe_build() == "paddlepaddle-gpu 3.3.1 for CUDA 11.8"


def test_cards_and_build_are_described_even_if_they_do_not_match(machine):
    machine(("12.9", [75, 120]), 70, 120)
    assert describe_cards() == [
        "Card 70, 16.0 GiB, compute capability 7.0",
        "Card 120, 16.0 GiB, compute capability 12.0",
    ]
    assert describe_build().endswith("for CUDA 12.9 (compute capabilities 7.5, 12.0)")


def test_the_cpu_build_has_no_cards(machine):
    machine(None, 70)
    assert (describe_cards(), describe_build()) == ([], "paddlepaddle 3.3.1 for the CPU")


def model_that_notes(places):
    """A stand-in, which notes the device that it is loaded on."""
    places.append(paddle.get_device())
    tokenizer = SimpleNamespace(start_id=0, end_id=1, pad_id=2, break_id=3)
    return SimpleNamespace(tokenizer=tokenizer, prepare_for_decoding=lambda int8: None)


def test_a_workers_verifier_has_its_card_and_its_threads(machine, monkeypatch):
    machine(CU118, 70, 70)
    places, threads = [], []

    def entailment(model, int8):
        places.append(paddle.get_device())
        return lambda pairs: places.append(paddle.get_device())

    monkeypatch.setattr("graphsum.evaluation.entailment.Entailment", entailment)
    monkeypatch.setattr("graphsum.models.start.usable_cores", lambda: 6)
    monkeypatch.setattr(paddle.base.core, "set_num_threads", threads.append)
    start_paddle(threads=3, gpu=1)
    model = model_that_notes(places)
    verifier = SummaryGenerator(model, model.tokenizer, Settings(block_trigram=False)).verifier
    paddle.set_device("gpu:0")
    verifier._log_probs([])
    assert (places, set(threads)) == (["gpu:1"] * 3, {3})


def test_a_summarizer_loads_on_the_callers_card_and_stays_there(machine):
    machine(CU118, 70, 70, 70)
    places = []
    network = SharedNetwork(lambda: model_that_notes(places))
    for card in ("gpu:2", "gpu:1"):
        paddle.set_device(card)
        with network.generator(Settings(threads=1, block_trigram=False)):
            places.append(paddle.get_device())
        assert paddle.get_device() == card
    assert places == ["gpu:2"] * 3


@pytest.mark.parametrize(("use_cuda", "notes"), [(None, 1), (False, 0)])
def test_the_cpu_build_says_once_that_cards_are_idle(command, tiny, tmp_path, use_cuda, notes):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU 0: a card\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    environment.pop("CUDA_VISIBLE_DEVICES", None)
    words = command("train", *tiny(tmp_path / "run", use_cuda=use_cuda, max_steps=1))
    result = subprocess.run(words, env=environment, capture_output=True, text=True)
    wanted = 0 if paddle.is_compiled_with_cuda() else notes
    assert (result.returncode, result.stderr.count("beside an idle GPU")) == (0, wanted)


@pytest.mark.parametrize("name", ["train", "infer", "summarize"])
def test_a_gpu_build_without_a_driver_ends_in_one_line(
    command, tiny, trained, examples_folder, tmp_path, name
):
    (tmp_path / "paddle.py").write_text(
        "raise ImportError('libcuda.so.1: cannot open shared object file')"
    )
    flags = {
        "train": tiny(tmp_path / "run"),
        "infer": ["--init_checkpoint", trained, "--decode_path", tmp_path / "decoded"],
        "summarize": [examples_folder / "harbour-flood", "--model", trained],
    }
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path}
    result = subprocess.run(command(name, *flags[name]), env=environment, capture_output=True)
    assert (result.returncode, b"Traceback" in result.stderr) == (2, False), result.stderr
    assert b"without NVIDIA's driver" in result.stderr.splitlines()[-1]

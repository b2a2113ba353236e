"""Cards against builds, with stand-ins for what Paddle reports of both."""

from types import SimpleNamespace

import paddle
import pytest

from graphsum.errors import UserError
from graphsum.runtime.devices import describe_build, describe_cards, start_paddle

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

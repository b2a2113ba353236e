import json
import shutil

import pytest

from graphsum.commands import main
from graphsum.data import open_dataset
from graphsum.inference.generator import SummaryGenerator

QUICK = ["--threads=1", "--use_cuda=false"]


def rows(folder):
    return list(map(json.loads, (folder / "test_final_preds.jsonl").read_text().splitlines()))


@pytest.fixture(scope="module")
def flags(trained):
    return lambda folder: [f"--init_checkpoint={trained}", f"--decode_path={folder}", *QUICK]


@pytest.fixture(scope="module")
def expected(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    assert main(["infer", *flags(folder), "--decode_batch_size=1"]) == 0
    assert len({row["score"] for row in rows(folder)}) == 7  # so that a mix-up would show
    return [row | {"score": pytest.approx(row["score"], abs=1e-4)} for row in rows(folder)]


@pytest.mark.parametrize("more", ["--decode_batch_size=3", "--decode_batch_size=99", "--workers=2"])
def test_batches_and_workers_change_nothing(cli, flags, expected, newsroom, tmp_path, more):
    assert cli("infer", *flags(tmp_path), more).returncode == 0
    assert rows(tmp_path) == expected
    assert [row["id"] for row in expected] == [x.id for x in open_dataset(newsroom / "test")]
    assert sorted(path.suffix for path in tmp_path.glob("*_*")) == [".candidate", ".gold", ".jsonl"]


def test_paddles_launcher_changes_nothing(under_launcher, flags, expected, tmp_path):
    under_launcher("infer.py", *flags(tmp_path))
    assert rows(tmp_path) == expected


def test_an_empty_cluster_keeps_its_line_and_is_counted(cli, flags, tmp_path):
    result = cli("infer", *flags(tmp_path))
    candidates = tmp_path / "test_final_preds.candidate"
    assert [bool(row["ids"]) for row in rows(tmp_path)] == [True, True, False, *[True] * 4]
    assert candidates.read_text().splitlines() == [row["summary"] for row in rows(tmp_path)]
    assert "no text: 1;" in result.stderr
    assert "7" in result.stdout.split()


def test_limit_takes_the_first_clusters(cli, flags, expected, tmp_path):
    assert cli("infer", *flags(tmp_path), "--limit=2").returncode == 0
    assert rows(tmp_path) == expected[:2]


@pytest.mark.parametrize(
    ("change", "decoded"), [("--decode_batch_size=5", 5), ("--min_out_len=4", 7)]
)
def test_an_interrupted_decoding_goes_on_unless_the_search_changed(
    cli, flags, expected, tmp_path, monkeypatch, change, decoded
):
    real, sizes = SummaryGenerator.__call__, []

    def second_batch_is_interrupted(decoder, examples):
        sizes.append(len(examples))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return real(decoder, examples)

    monkeypatch.setattr(SummaryGenerator, "__call__", second_batch_is_interrupted)
    assert cli("infer", *flags(tmp_path), "--decode_batch_size=2").returncode == 130
    (journal,) = tmp_path.glob(".unfinished-*")
    journal.write_text(journal.read_text() + "\n[6, [1, ")
    assert cli("infer", *flags(tmp_path), change).returncode == 0
    assert sum(sizes[2:]) == decoded
    assert decoded == 7 or rows(tmp_path) == expected


def test_do_dec_false_prints_the_loss_that_validation_gives(cli, tiny, newsroom, metrics, tmp_path):
    result = cli("train", *tiny(tmp_path, dev_set=newsroom / "dev", do_test=True, do_dec=False))
    assert result.stdout == f"loss {metrics(tmp_path)[-1]['dev_loss']:.4f}\n"


def test_a_moved_checkpoint_with_only_three_files_infers(cli, run_copy, expected, tmp_path):
    moved = tmp_path / "my model"
    moved.mkdir()
    for name in ("model.safetensors", "settings.json", "vocab.model"):
        (run_copy / "step_12" / name).rename(moved / name)
    shutil.rmtree(run_copy)
    assert (
        cli("infer", "--init_checkpoint", moved, "--decode_path", tmp_path, *QUICK).returncode == 0
    )
    assert rows(tmp_path) == expected

"""Does GraphSum learn from scratch as fast as the release did, with the same data and flags?

DATA holds train.json.gz and valid.json.gz in the release's format, vocab.model and
graphsum_config.json. Run it again with the same WORK folder to go on after an interruption.
"""

import argparse
import gzip
import json
from pathlib import Path
from statistics import mean

from graphsum import commands

RELEASE = {500: [6.227, 6.196], 1000: [5.942, 5.932]}  # validation losses, one for each seed
FLAGS = {
    "weight_sharing": True,
    "batch_size": 8,
    "in_tokens": False,
    "max_para_num": 10,
    "max_para_len": 30,
    "max_tgt_len": 60,
    "pos_win": 2.0,
    "label_smooth_eps": 0.1,
    "grad_norm": 2.0,
    "weight_decay": 0.01,
    "lr_scheduler": "noam_decay",
    "learning_rate": 0.5,
    "warmup_steps": 300,
    "beta1": 0.9,
    "beta2": 0.998,
    "eps": 1e-9,
    "max_steps": 1000,
    "validation_steps": 500,
    "save_steps": 100,
}


def unpacked(archive: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / archive.stem).write_bytes(gzip.decompress(archive.read_bytes()))
    return folder


def validation_losses(run: Path, **flags: object) -> dict[int, float]:
    """Train, or finish training, and give the loss at each update that was validated."""
    words = (f"--{name}={value}" for name, value in (FLAGS | flags).items())
    if status := commands.main(["train", f"--checkpoints={run}", *words]):
        raise SystemExit(status)
    records = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return {record["step"]: record["dev_loss"] for record in records if "dev_loss" in record}


def shown(losses: list[float]) -> str:
    return f"{', '.join(f'{loss:.3f}' for loss in losses)} (mean {mean(losses):.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    data, work = options.data, options.work
    flags = {
        "train_set": unpacked(data / "train.json.gz", work / "train"),
        "dev_set": unpacked(data / "valid.json.gz", work / "valid"),
        "config_path": data / "graphsum_config.json",
        "vocab_path": data / "vocab.model",
        "threads": options.threads,
    }
    runs = [
        validation_losses(work / f"seed_{seed}", random_seed=seed, **flags)
        for seed in options.seeds
    ]
    for step, released in RELEASE.items():
        ours = [run[step] for run in runs]
        print(f"{step} updates: ours {shown(ours)}; the release {shown(released)}")


if __name__ == "__main__":
    main()

"""What to decode, and with what: all that can be checked before Paddle starts."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.checkpoints import Checkpoint, open_checkpoint
from graphsum.checkpoints.loading import matching_tokenizer
from graphsum.checkpoints.run_folder import run_folder
from graphsum.data import Dataset, open_dataset
from graphsum.errors import UserError
from graphsum.recipes.presets import resolve, run_settings
from graphsum.recipes.settings import Settings
from graphsum.settings.search import SearchSettings, without_default_batch
from graphsum.text import Tokenizer


@dataclass(frozen=True)
class InferenceJob:
    settings: Settings
    checkpoint: Checkpoint
    test_set: Path
    dataset: Dataset
    tokenizer: Tokenizer

    @classmethod
    def from_flags(
        cls, flags: Mapping[str, Any], *, architecture_from_checkpoint: bool = False
    ) -> "InferenceJob":
        options = run_settings(flags)
        named = options.init_checkpoint or options.init_pretraining_params
        checkpoint = open_checkpoint(named or run_folder(flags, unnamed="demo"))
        if architecture_from_checkpoint:  # rather than checked against that of --config
            flags = {**flags, **checkpoint.architecture()}
        settings = resolve(Settings, flags, without_default_batch(checkpoint.settings))
        checkpoint.check_architecture(settings.model)
        test_set = settings.test_set or settings.dev_set
        if test_set is None:
            raise UserError(f"{checkpoint.folder} has no held-out set of its own; give --test_set")
        if not test_set.exists() and str(test_set) in checkpoint.settings.values():
            raise UserError(
                f"{test_set}, the held-out set of {checkpoint.folder}, is gone; give --test_set"
            )
        dataset = open_dataset(test_set, settings.graph_type)
        tokenizer = matching_tokenizer(settings.vocab_path, checkpoint, [dataset])
        return cls(settings, checkpoint, test_set, dataset, tokenizer)

    @property
    def count(self) -> int:
        return min(len(self.dataset), self.settings.limit or len(self.dataset))

    @property
    def output(self) -> Path:
        return self.settings.decode_path or Path("results")

    def fingerprint(self) -> str:
        """Equal for two jobs only if they give the same summaries."""
        deciding = SearchSettings.model_fields.keys() - {"decode_batch_size"} | {"compute_type"}
        files = sorted(self.checkpoint.folder.iterdir())
        identity = [
            self.settings.model_dump(mode="json", include={"model", *deciding}),
            [(str(path.resolve()), path.stat().st_mtime_ns) for path in files],
            self.dataset.fingerprint,
            self.tokenizer.fingerprint,
        ]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]

"""What to decode, and with what: all that can be checked before Paddle starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from graphsum.checkpoints import Checkpoint, open_checkpoint
from graphsum.checkpoints.loading import decoding_settings, matching_tokenizer
from graphsum.checkpoints.provenance import input_identities
from graphsum.checkpoints.run_folder import run_folder
from graphsum.data import Dataset, open_dataset
from graphsum.data.agreement import TARGET_SETTINGS, check_graph, check_settings
from graphsum.extractive.salience import SalienceModel, chosen_salience
from graphsum.inference.candidates import Candidate, read_candidates
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import identity, package_identity
from graphsum.settings.job import Settings
from graphsum.settings.presets import run_settings, stated_settings
from graphsum.settings.run import UNSTORED_DECODING, DataPaths, RunSettings, SamplingSettings
from graphsum.text import Tokenizer

# Settings that change no summary, or whose files are compared by content.
_SAME_SUMMARIES = {
    *(RunSettings.model_fields.keys() - UNSTORED_DECODING),
    *DataPaths.model_fields,
    *("decode_batch_size", "salience", "ranker"),
}


def decoding_salience(settings: Settings) -> SalienceModel | None:
    return chosen_salience(settings, "salience_reward") if settings.uses_salience() else None


def check_research(settings: Settings) -> None:
    """Refuse n_best, sampling and candidates where they cannot do what they say."""
    for name, field in SamplingSettings.model_fields.items():
        if not settings.sampling and getattr(settings, name) != field.default:
            raise UserError(f"{name} works only with sampling; give --sampling true too")
    if settings.candidate_column and not settings.candidates:
        raise UserError("candidate_column works only with candidates; give --candidates too")
    rewards = ["bigram_reward", "edit_reward", "salience_reward"]
    conflicts = {
        "candidates": ["rewrite_sentences", "n_best", "sampling"],
        "sampling": ["rewrite_sentences", "sentence_beam_size", *rewards],
        "n_best": ["rewrite_sentences", "sentence_beam_size"],
    }
    for name in (name for name in conflicts if getattr(settings, name)):
        if not settings.do_dec:
            raise UserError(f"{name} cannot go with do_dec false; leave one of them out")
        for other in (other for other in conflicts[name] if getattr(settings, other)):
            off = "false" if getattr(settings, other) is True else 0
            remedy = "leave one of them out" if other in conflicts else f"give --{other} {off}"
            raise UserError(f"{name} cannot go with {other}; {remedy}")
    if settings.n_best and settings.n_best > settings.beam_size and not settings.sampling:
        raise UserError(
            f"n_best {settings.n_best} is over beam_size {settings.beam_size}; "
            f"give --beam_size {settings.n_best} too"
        )


@dataclass(frozen=True)
class InferenceJob:
    settings: Settings
    checkpoint: Checkpoint
    test_set: Path
    dataset: Dataset
    tokenizer: Tokenizer
    candidates: Sequence[Candidate] = ()  # to score, in place of decoding

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any]) -> "InferenceJob":
        options, stated = run_settings(flags), stated_settings(flags)
        named = options.init_checkpoint or options.init_pretraining_params
        checkpoint = open_checkpoint(named or run_folder(flags, unnamed="demo"))
        held_out = checkpoint.settings | stated
        test_set = held_out.get("test_set") or held_out.get("dev_set")
        if not test_set:
            raise UserError(f"{checkpoint.folder} has no held-out set of its own; give --test_set")
        test_set = Path(test_set)
        if not test_set.exists() and str(test_set) in checkpoint.settings.values():
            raise UserError(
                f"{test_set}, the held-out set of {checkpoint.folder}, is gone; give --test_set"
            )
        paragraphs = int(open_dataset(test_set, None).paragraph_counts.max(initial=0))
        settings = decoding_settings(checkpoint, flags, paragraphs)
        check_research(settings)
        dataset = open_dataset(test_set, settings.graph_type)
        check_settings(dataset, settings, stated.keys() - TARGET_SETTINGS, checkpoint.settings)
        check_graph(dataset, checkpoint.inputs.get("graph_function"), checkpoint.folder)
        tokenizer = matching_tokenizer(settings.vocab_path, checkpoint, [dataset])
        job = cls(settings, checkpoint, test_set, dataset, tokenizer)
        if not settings.candidates:
            return job
        given = read_candidates(settings.candidates, settings, dataset, job.count, tokenizer)
        return replace(job, candidates=given)

    @property
    def count(self) -> int:
        return min(len(self.dataset), self.settings.limit or len(self.dataset))

    @property
    def output(self) -> Path:
        return self.settings.results_folder

    def identity(self) -> str:
        """Equal for two jobs only if they give the same summaries."""
        settings = self.settings.model_copy(
            update={"init_checkpoint": self.checkpoint.folder, "init_pretraining_params": None}
        )
        values = {k: v for k, v in settings.flat().items() if k not in _SAME_SUMMARIES}
        data = self.dataset.fingerprint, self.tokenizer.fingerprint, self.candidates
        return identity(values, input_identities(settings), data, package_identity())

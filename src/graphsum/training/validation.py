"""Measuring a model on the validation set, and keeping track of its best step."""

import gc
import time
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import paddle

from graphsum.checkpoints.base import Progress
from graphsum.data.batching import Array
from graphsum.data.example import Example
from graphsum.data.splits import Split
from graphsum.evaluation.scores import score
from graphsum.extractive.salience import SalienceModel
from graphsum.inference.generator import SummaryGenerator
from graphsum.inference.job import decoding_salience
from graphsum.inference.rewriting import summarize_batch
from graphsum.models.contract import SummaryModel
from graphsum.models.weights import blank_model, get_weights, set_weights
from graphsum.runtime.errors import UserError
from graphsum.runtime.identity import identity
from graphsum.runtime.parallel import chunks
from graphsum.runtime.workers import ProcessGroup
from graphsum.settings.job import Settings
from graphsum.settings.search import CPU_BATCH, SearchSettings
from graphsum.training.job import TrainingJob

AVERAGED = ("rouge1", "rouge2", "rougeLsum")
SAMPLE_LENGTH = 48  # ids


class RougeValidation:
    """Every worker must make the same calls. They share the decoding, and get the same result."""

    def __init__(self, job: TrainingJob, dev: Split, group: ProcessGroup) -> None:
        self._dev, self._group = dev, group
        self._tokenizer, self._settings = job.tokenizer, job.settings
        # Read now: its checkpoint may be pruned, or its file edited, before a validation.
        self._salience = decoding_salience(job.settings)

    def __call__(self, model: SummaryModel) -> dict[str, float]:
        dev = self._dev
        examples = (dev.dataset[index] for index in dev.indices.tolist())
        references = [x.references or [self._tokenizer.decode(x.target)] for x in examples]
        means = score(self._decode(model, dev.indices), references).means()
        scores = {f"dev_{metric}": means[metric] for metric in AVERAGED}
        return {"dev_rouge": fmean(scores.values()), **scores}

    def estimate_seconds(self, model: SummaryModel) -> float:
        """What one call takes, judging by a batch for each worker."""
        group, indices = self._group, self._dev.indices
        sample = indices[: group.world_size * (self._settings.decode_batch_size or CPU_BATCH)]
        start = time.perf_counter()
        self._decode(model, sample)
        elapsed = group.all_sum([time.perf_counter() - start])[0] / group.world_size
        return elapsed * len(indices) / len(sample)

    def _decode(self, model: SummaryModel, indices: Array) -> list[str]:
        rank, workers = self._group.rank, self._group.world_size
        examples = [self._dev.dataset[index] for index in indices[rank::workers].tolist()]
        share = summarize_examples(self._copy_of(model), self._settings, examples, self._salience)
        gc.collect()  # the next update needs the copy's memory
        shares = self._group.all_gather(share)
        return [shares[place % workers][place // workers] for place in range(len(indices))]

    def _copy_of(self, model: SummaryModel) -> SummaryModel:
        copy = blank_model(self._settings.model, self._tokenizer)
        set_weights(copy, get_weights(model))
        return copy


def validation_identity(job: TrainingJob) -> str | None:
    """Of all that decides a validation's score, besides the weights."""
    if not job.dev:
        return None
    deciding = SearchSettings.model_fields.keys() - {"decode_batch_size", "salience"}
    by_rouge = job.settings.select_by == "rouge"
    search = job.settings.model_dump(include=deciding | {"compute_type"}) if by_rouge else None
    return identity(job.dev.dataset.fingerprint, len(job.dev.indices), search)


def has_same_best(one: Progress, other: Progress) -> bool:
    first, second = ([each.best_loss or 0, each.best_rouge or 0] for each in (one, other))
    return bool(np.allclose(first, second))


def track_best(progress: Progress, step: int, measured: Mapping[str, float]) -> None:
    """Count the validation of `step`: by its ROUGE if it has one, or else its loss."""
    loss, rouge = measured["dev_loss"], measured.get("dev_rouge")
    if rouge is None:
        better = progress.best_loss is None or loss < progress.best_loss
    else:
        better = progress.best_rouge is None or rouge > progress.best_rouge
    if better:
        progress.best_step, progress.best_loss, progress.best_rouge = step, loss, rouge
    progress.stale_validations = 0 if better else progress.stale_validations + 1


def sample_summary(model: SummaryModel, example: Example, max_length: int) -> str | None:
    """The first ids that the model finds likeliest, one by one. None if it writes no text.

    With no search, the training's own weights serve, where `infer`'s summary would need a copy.
    """
    tokenizer, ids = model.tokenizer, [model.tokenizer.start_id]
    model.eval()
    with paddle.no_grad():
        try:
            decoding = model.encode(model.read([example]).map(paddle.to_tensor))
        except (NotImplementedError, UserError):  # a model that only selects
            return None
        while len(ids) <= min(max_length, SAMPLE_LENGTH) and tokenizer.end_id not in ids[1:]:
            logits = decoding.step(paddle.to_tensor([ids[-1:]], "int64")).logits
            ids.append(int(logits.numpy()[0, 0, : tokenizer.size].argmax()))
            decoding.reorder(paddle.zeros([1], "int64"), None)
    return tokenizer.decode(ids[1:]).strip()


def summarize_examples(
    model: SummaryModel,
    settings: Settings,
    examples: Sequence[Example],
    salience: SalienceModel | None,
) -> list[str]:
    """The summaries that `infer` would write. Afterwards the model cannot train."""
    generator = SummaryGenerator(model, model.tokenizer, settings, salience)
    found = (summarize_batch(generator, batch) for batch in chunks(examples, generator.batch_size))
    return [model.tokenizer.decode(best.ids) for batch in found for best in batch]

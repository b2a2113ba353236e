"""Sharing a test set among workers, and gathering their summaries in order."""

import math
from collections.abc import Generator, Sequence
from concurrent.futures import as_completed
from contextlib import closing, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from graphsum.checkpoints.loading import load_model
from graphsum.data.splits import Split
from graphsum.inference.job import InferenceJob, decoding_salience
from graphsum.inference.journal import Decoded, Journal
from graphsum.inference.outputs import Alternative, Prediction, write_predictions
from graphsum.inference.rewriting import summarize_batch
from graphsum.models.start import start_paddle, start_worker
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.cpu import usable_cores
from graphsum.runtime.devices import wants_gpu
from graphsum.runtime.errors import UserError
from graphsum.runtime.files import locked
from graphsum.runtime.paddle_state import paddle_lock, prepare_for_paddle
from graphsum.runtime.processes import (
    ThisWorker,
    is_first_process,
    started_by_launcher,
    worker_pool,
)

if TYPE_CHECKING:
    from graphsum.inference.generator import SummaryGenerator

Positions = Sequence[int]  # in the test set


def infer(job: InferenceJob) -> list[Prediction] | None:
    """Decode, write the files, and return their content.

    Under Paddle's launcher every process takes a share, and only the first writes and returns.
    """
    job.output.mkdir(parents=True, exist_ok=True)
    busy = UserError(
        f"another decoding is using {job.output}; wait for it, or choose another --decode_path"
    )
    with locked(job.output, busy) if is_first_process() else nullcontext():
        return _decode_and_write(job)


def _decode_and_write(job: InferenceJob) -> list[Prediction] | None:
    journal = Journal(job.output, job.identity())
    done = journal.read()
    if started_by_launcher():
        if not _decode_share(job, journal, done):
            return None
    else:
        pending = [position for position in range(job.count) if position not in done]
        if done:
            log.info(f"going on after {job.count - len(pending):,} summaries")
        with progress_bar() as bar, closing(_decode_all(job, pending)) as decoded:
            task = bar.add_task("Decoding", total=job.count, completed=job.count - len(pending))
            for entries in decoded:
                journal.add(entries)
                bar.advance(task, len(entries))
    done = journal.read()
    predictions = [_prediction(job, done[position]) for position in range(job.count)]
    write_predictions(job.output, predictions)
    journal.remove()
    if empty := int((job.dataset.paragraph_counts[: job.count] == 0).sum()):
        fate = "get no tokens scored" if job.candidates else "are empty, and are counted"
        log.info(f"clusters with no text: {empty:,}; their summaries {fate}")
    log.info(f"wrote {len(predictions):,} summaries to {job.output}")
    return predictions


@paddle_lock()
def held_out_loss(job: InferenceJob) -> float:
    from graphsum.models.passes import PassRunner, mean_loss

    group = start_worker(job.settings)
    split = Split.open(job.test_set, job.settings, limit=job.settings.limit)
    model = load_model(job.checkpoint, job.settings.model, job.tokenizer)
    return mean_loss(model, split, job.settings, group, PassRunner(model, job.settings))


def _batches(job: InferenceJob, positions: Positions, workers: int, most: int) -> list[Positions]:
    """Equal shares for the workers, in batches of like size."""
    if not positions:
        return []
    count = workers * math.ceil(len(positions) / (workers * most))
    size = math.ceil(len(positions) / count)
    ordered = sorted(positions, key=lambda position: -job.dataset.paragraph_counts[position])
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def _decode_all(job: InferenceJob, positions: Positions) -> Generator[list[Decoded], None, None]:
    settings = job.settings
    workers = min(settings.workers, len(positions))
    if workers <= 1:
        with paddle_lock():
            start_paddle(settings.use_cuda, settings.threads)
            generator = _load(job)
            for batch in _batches(job, positions, 1, generator.batch_size):
                yield _decode(job, generator, batch)
        return
    remedy = "run again with a lower --decode_batch_size to go on"
    with worker_pool(workers, job, remedy, long_tasks=True) as pool:
        # Only the workers see their devices.
        sizes = [pool.submit(_batch_size_in_worker) for _ in range(workers)]
        batches = _batches(job, positions, workers, min(size.result() for size in sizes))
        for future in as_completed([pool.submit(_decode_in_worker, batch) for batch in batches]):
            yield future.result()


@paddle_lock()
def _decode_share(job: InferenceJob, journal: Journal, done: dict[int, Decoded]) -> bool:
    """Decode this launched process's share and wait for the others. True in the first one."""

    group = start_worker(job.settings)
    share = [
        position
        for position in range(group.rank, job.count, group.world_size)
        if position not in done
    ]
    generator = _load(job)
    for batch in _batches(job, share, 1, generator.batch_size):
        journal.add(_decode(job, generator, batch))
    group.barrier()
    return group.is_main


def _batch_size_in_worker() -> int:
    return _generator_of_worker().batch_size


def _decode_in_worker(batch: Positions) -> list[Decoded]:
    return _decode(ThisWorker.shared, _generator_of_worker(), batch)


@cache
def _generator_of_worker() -> "SummaryGenerator":
    """Loaded by the first task, whose errors reach the user."""
    settings = ThisWorker.shared.settings
    threads = settings.threads or max(1, usable_cores() // settings.workers)
    prepare_for_paddle()
    wants_gpu(settings.use_cuda, settings.workers)
    start_paddle(settings.use_cuda, threads, ThisWorker.rank)
    return _load(ThisWorker.shared)


def _load(job: InferenceJob) -> "SummaryGenerator":
    from graphsum.inference.generator import SummaryGenerator

    model = load_model(job.checkpoint, job.settings.model, job.tokenizer)
    return SummaryGenerator(model, job.tokenizer, job.settings, decoding_salience(job.settings))


def _decode(job: InferenceJob, generator: "SummaryGenerator", batch: Positions) -> list[Decoded]:
    settings, examples = job.settings, [job.dataset[position] for position in batch]
    if job.candidates:
        scored = generator.score(examples, [job.candidates[at].tokens for at in batch])
        return [
            Decoded(at, one.ids, one.score, log_prob=one.log_prob, tokens=one.tokens)
            for at, one in zip(batch, scored, strict=True)
        ]
    if settings.sampling:
        found = generator.sample(examples, batch, settings.n_best or 1)
    elif settings.n_best:
        found = generator.n_best(examples, settings.n_best)
    else:
        found = [[best] for best in summarize_batch(generator, examples)]
    ranked = ([(one.ids, one.score) for one in own] for own in found)
    return [
        Decoded(at, *own[0], own if settings.n_best else None)
        for at, own in zip(batch, ranked, strict=True)
    ]


def _prediction(job: InferenceJob, decoded: Decoded) -> Prediction:
    example, text = job.dataset[decoded.position], job.tokenizer.decode
    is_altered = job.settings.entity_markers or job.dataset.settings.get("ground_references")
    as_written = is_altered and example.references
    gold = text(
        job.tokenizer.encode_summary(example.references[0]) if as_written else example.target
    )
    summary = job.candidates[decoded.position].text if job.candidates else text(decoded.ids)
    hypotheses = [
        Alternative(summary=text(ids), ids=ids, score=score)
        for ids, score in decoded.hypotheses or ()
    ]
    return Prediction(
        example.id,
        summary,
        decoded.ids,
        decoded.score,
        gold,
        example.references,
        hypotheses or None,
        decoded.log_prob,
        decoded.tokens,
    )

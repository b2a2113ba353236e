"""How many clusters to decode together."""

from functools import partial

import paddle

from graphsum.models.contract import Decoding, SummaryModel
from graphsum.models.passes import largest_example
from graphsum.runtime.memory import allocated, peak_of, spare_memory, unless_out_of_memory
from graphsum.search.steps import Move, Proposals, eager_step
from graphsum.settings.job import Settings
from graphsum.settings.search import CPU_BATCH

LARGEST_BATCH = 256  # the host's rules cost the same for each cluster, so more would gain little
TRIAL_STEPS = 3  # after the first


def decoding_batch_size(model: SummaryModel, settings: Settings) -> int:
    if settings.decode_batch_size:
        return settings.decode_batch_size
    spare = spare_memory(settings.device_memory)
    if spare is None:
        return CPU_BATCH
    with paddle.no_grad():
        cost = unless_out_of_memory(partial(_bytes_for_a_cluster, model, settings))
    return min(max(1, int(spare / cost)), LARGEST_BATCH) if cost else 1


def _bytes_for_a_cluster(model: SummaryModel, settings: Settings) -> float:
    """The peak of the largest cluster's search, extrapolated from its first steps."""
    tokenizer, before = model.tokenizer, allocated()
    beams = max(settings.beam_size, settings.n_best or 1)  # samples may outnumber the beam
    source = model.read([largest_example(settings, tokenizer)]).map(paddle.to_tensor)
    decodings: list[Decoding] = []
    history: list[Proposals] = []

    def step() -> None:
        move = Move([[tokenizer.start_id] * beams], [False], [0] * beams if history else None)
        history.append(eager_step(decodings[0], move, tokenizer.end_id, beams))

    encoding = peak_of(lambda: decodings.append(model.encode(source)))
    stepping = peak_of(step)
    first, trials = allocated(), min(TRIAL_STEPS, settings.max_out_len - 1)
    for _ in range(trials):
        step()
    growth = (allocated() - first) / max(trials, 1)
    # A reordering holds the old tensors beside the new, and the step then lengthens a copy.
    held = 2 * (first - before) + 3 * growth * settings.max_out_len
    search = (held + stepping) * max(1, settings.sentence_beam_size) ** 2
    return max(encoding, search)

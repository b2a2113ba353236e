"""Settings of the 2020 release that are accepted, so that its scripts run, and have no effect."""

from typing import Annotated, Any

from graphsum.settings.base import Flag, Group

Ignored = Annotated[Any, Flag.HIDDEN]


class IgnoredSettings(Group):
    # These tuned Paddle 1, or did nothing.
    use_fast_executor: Ignored = None
    num_iteration_per_drop_scope: Ignored = None
    use_multi_gpu_test: Ignored = None
    stream_job: Ignored = None
    metrics: Ignored = None
    max_seq_len: Ignored = None
    do_lower_case: Ignored = None
    # Workers learn of each other from the launcher.
    is_distributed: Ignored = None
    # Tensors are found by the names that the published models use.
    word_embedding_name: Ignored = None
    enc_word_pos_embedding_name: Ignored = None
    enc_sen_pos_embedding_name: Ignored = None
    dec_word_pos_embedding_name: Ignored = None

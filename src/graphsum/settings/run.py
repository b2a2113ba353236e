"""What belongs to one command rather than to a model: paths, hardware and output."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from graphsum.settings.base import Flag, Group, OptionalPath

RELEASE_HOST = "https://graphsum.bj.bcebos.com/"
Ignored = Annotated[Any, Flag.HIDDEN]


class ConfigSettings(Group):
    """Configuration."""

    config: str | None = None
    """A preset's name (see `graphsum presets`) or a JSON file of settings. Flags beat it."""


class DataPaths(Group):
    """Data."""

    train_set: OptionalPath | list[Path] = None
    """Training data: one or several folders, of shards or of the release's JSON files."""
    dev_set: OptionalPath = None
    """Validation data."""
    test_set: OptionalPath = None
    """Data to decode. Default: the run's test_set, or else its dev_set."""


class Hardware(Group):
    """Hardware."""

    threads: PositiveInt | None = None
    """CPU threads of each worker. Default: the cores, shared among the workers."""
    use_cuda: bool | None = None
    """Compute on the GPU. Default: when there is one."""


class Arithmetic(Hardware):
    """Hardware."""

    compute_type: Literal["float32", "int8"] | None = None
    """int8 is faster on a CPU, and changes some words. Default: float32 for decoding, and on a CPU
    int8 for verifying."""


class DeviceMemory(Arithmetic):
    """Hardware."""

    device_memory: PositiveFloat | None = None
    """GiB that each worker may use; passes and batches are sized to fit. Default: on a GPU,
    what is free."""


class DecodingRun(DeviceMemory):
    """Workers and results."""

    workers: PositiveInt = 1
    """Processes on this machine, one for each GPU or share of the cores."""
    decode_path: OptionalPath = None
    """Folder for the summaries. Default: results."""
    limit: PositiveInt | None = None
    """Decode only this many clusters, from the start of the test set."""

    @property
    def results_folder(self) -> Path:
        return self.decode_path or Path("results")


class SamplingSettings(Group):
    """Sampling."""

    sampling: bool = False
    """Draw each id at random, in place of beam search. random_seed decides the draws."""
    sampling_temperature: PositiveFloat = 1.0
    """Divides the log-probabilities; lower is closer to the likeliest id."""
    sampling_top_k: PositiveInt | None = None
    """Draw only among this many likeliest ids."""
    sampling_top_p: float = Field(1.0, gt=0, le=1)
    """Draw only among the fewest likeliest ids that hold this share of the probability."""


class ResearchSettings(SamplingSettings):
    """Several summaries, or the scores of given ones."""

    n_best: PositiveInt | None = None
    """Also write this many hypotheses for each cluster: the best of the beam, or samples."""
    candidates: OptionalPath = None
    """Decode nothing, and write the log-probability of these summaries, in any form that
    `evaluate` takes."""
    candidate_column: str | None = None
    """Their column. Default: `prediction` or the like, or `summary`."""


# They change what is decoded, and no checkpoint stores them.
UNSTORED_DECODING = {"compute_type", "n_best", *SamplingSettings.model_fields}


class RunSettings(ConfigSettings, DecodingRun, ResearchSettings):
    """This run."""

    config_path: OptionalPath = None
    """The release's model file, graphsum_config.json."""
    vocab_path: OptionalPath = None
    """The SentencePiece model. Default: the one stored with the checkpoint or the shards."""
    checkpoints: OptionalPath = None
    """The run's folder. Default: runs/NAME, after --config."""
    init_checkpoint: OptionalPath = None
    """A checkpoint, ours or the release's, or a run's folder. Training goes on from its update."""
    init_pretraining_params: OptionalPath = None
    """Like init_checkpoint, but training takes only the weights and starts at update 0."""
    do_train: bool = True
    """For train: false skips the training."""
    do_val: bool = True
    """For train: validate on dev_set, when there is one."""
    do_test: bool = False
    """For train: go on to infer."""
    do_dec: bool = True
    """False reports the loss on test_set instead of decoding it."""
    report_rouge: bool = True
    """Score the summaries."""
    scorer: Literal["python", "perl"] = "python"
    """'perl' runs ROUGE-1.5.5 itself."""
    evaluate_blue: bool = False
    """Report BLEU too."""
    log_file: OptionalPath = None
    """Append the notes to this file too."""
    verbose: bool = False
    """Also print every setting."""


class DownloadSettings(Group):
    """The published files."""

    base_url: str = Field(RELEASE_HOST, pattern=r"^https?://.")
    """Their host, or a mirror with the same paths."""


class IgnoredSettings(Group):
    # The 2020 release's, accepted so that its scripts run. These tuned Paddle 1, or did nothing.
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

"""What `experiment` can be told."""

from pathlib import Path
from typing import Annotated

from pydantic import PositiveFloat, PositiveInt

from graphsum.settings.base import Flag, Group, OptionalPath


class ExperimentSettings(Group):
    """The experiment."""

    name: Annotated[str, Flag.POSITIONAL]
    """A shipped experiment, or a JSON file."""
    train: list[Path]
    """The training corpus."""
    dev: Path
    """The validation corpus."""
    test: Path
    """The test corpus."""
    vocab_path: OptionalPath = None
    """Default: one trained on the training corpus."""
    output: Path = Path("runs/experiments")
    """The folder for everything. Experiments that share it share their shards and runs."""
    max_minutes: PositiveFloat | None = None
    """Train each system's small preset for this long. Default: the papers' presets and budgets."""
    seeds: PositiveInt = 1
    """Train each system this many times, counting up from its random_seed. The table has the
    means, and its intervals cover the seeds too."""
    limit: PositiveInt | None = None
    """Decode only this many clusters, from the start of the test corpus."""
    jobs: PositiveInt = 1
    """Runs at once, each on its share of the cores."""
    workers: PositiveInt = 1
    """Processes of each system, as for train and infer."""

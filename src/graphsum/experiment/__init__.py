"""A grid of systems, taken from corpora to summaries by the ordinary commands."""

from graphsum.experiment.grid import Grid, read_grid
from graphsum.experiment.steps import Experiment

__all__ = ["Experiment", "Grid", "read_grid"]

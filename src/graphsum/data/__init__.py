"""Clusters to examples, examples to shards, and shards to batches."""

from graphsum.data.dataset import Dataset, open_dataset
from graphsum.data.example import Example

__all__ = ["Dataset", "Example", "open_dataset"]

"""What a report asks of a metric beside ROUGE."""

from typing import Protocol

from graphsum.corpus import Cluster


class Metric(Protocol):
    name: str
    signature: str  # all that decides its values

    def __call__(self, summary: str, cluster: Cluster) -> float:
        """From 0 to 100; higher is better."""

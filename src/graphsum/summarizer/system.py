"""What `Summarizer` asks of a way to summarize."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from graphsum.corpus import Cluster
from graphsum.settings.summarizing import Request
from graphsum.summarizer.summary import Summary

NO_TEXT = "the documents hold no text"


class Backend(Protocol):
    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        """One summary for each cluster, in order."""

    def graph_type(self, cluster: Cluster) -> str:
        """The graph that it reads for this cluster."""

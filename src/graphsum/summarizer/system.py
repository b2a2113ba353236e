"""What `Summarizer` asks of a way to summarize."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from graphsum.corpus import Cluster
from graphsum.settings.summarizing import Request
from graphsum.summarizer.summary import Summary

NO_TEXT = "the documents hold no text"


class Backend(Protocol):
    def summarize(
        self, clusters: Iterable[Cluster], request: Request, processes: int
    ) -> Iterator[Summary]:
        """One summary for each cluster, in order."""

    def with_search(self, search: Mapping[str, Any]) -> "Backend":
        """The same model, with some settings of its search replaced."""

    def graph_type(self, cluster: Cluster) -> str:
        """The graph that it reads for this cluster."""

"""The unit of multi-document summarization."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from graphsum.corpus.document import Document
from graphsum.runtime.errors import UserError

# A matrix over all of a cluster's paragraphs, or a function from a list of paragraphs to one.
CustomGraph = ArrayLike | Callable[[list[str]], ArrayLike]


@dataclass(frozen=True)
class Cluster:
    """Documents about one thing, with any number of reference summaries.

    A document's paragraphs are separated by line breaks. Empty documents are kept, so that
    positions match the user's file.
    """

    id: str
    documents: tuple[str, ...]
    references: tuple[str, ...] = ()
    title: str = ""
    graph: CustomGraph | None = None
    names: tuple[str, ...] = ()  # of the documents, where they are files
    place: str = field(default="", compare=False)  # its file and line, for messages
    oversize: str = ""  # the limit that it is over, if its documents were left out for that
    # The documents as they were read, if they were. `structure_of` gives them for any cluster.
    parsed: tuple[Document, ...] = field(default=(), compare=False, repr=False)


@contextmanager
def errors_of(cluster: Cluster) -> Iterator[None]:
    """Put the cluster's place before the message of a mistake in it."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{cluster.place}: {error}" if cluster.place else str(error)) from None

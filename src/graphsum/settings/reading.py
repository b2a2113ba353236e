"""How users' files are read."""

from pathlib import Path
from typing import Annotated

from graphsum.settings.base import Flag, Group, OptionalPath


class ReadingSettings(Group):
    """Reading files."""

    encoding: str | None = None
    """The files' encoding. Default: detected."""
    documents_column: str | None = None
    """The column or key of the documents; in a table, also its number from 1."""
    summary_column: str | None = None
    """The column of the reference summaries. Separate several by commas."""
    id_column: str | None = None
    """The column of the ids."""
    cluster_column: str | None = None
    """Where each row is one document: the column that names its cluster."""
    vocab_path: OptionalPath = None
    """The SentencePiece model. Reading hiersumm's .pt shards needs theirs."""


class CandidateSettings(ReadingSettings):
    """Reading a system's summaries."""

    candidate_column: str | None = None
    """The column of a system's summaries. Default: `prediction` or the like, or `summary`."""


class CorpusSettings(ReadingSettings):
    """The corpus."""

    inputs: Annotated[list[Path], Flag.POSITIONAL]
    """JSON Lines, JSON, CSV, TSV, Excel, Parquet, Multi-News or hiersumm files, or folders."""


class OwnGraphSettings(Group):
    """A graph of your own."""

    graph_function: str | None = None
    """FILE.py:NAME or MODULE:NAME, which maps a list of paragraphs to the matrix of the 'custom'
    graph. If it has a parameter `documents`, that gets the number of each one's document."""

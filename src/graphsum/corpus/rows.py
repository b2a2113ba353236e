"""A row of named values to a cluster, whichever format held it."""

from collections.abc import Mapping
from typing import Any

from graphsum.corpus.cluster import Cluster
from graphsum.corpus.multinews import split_documents, without_leading_dash
from graphsum.errors import UserError

_DOCUMENTS = ("documents", "document")
_REFERENCES = ("summary", "summaries")
_ID = ("id", "idx")


def cluster_from_row(row: Mapping[str, Any], place: str) -> Cluster:
    """`place` names the file and line in messages. Without an id in the row, the id is empty."""
    values = {key.strip().lower(): value for key, value in row.items()}
    if not any(name in values for name in _DOCUMENTS):
        raise UserError(
            f'{place}: no "documents" among the keys {list(row)}; put the texts under that key'
        )
    source, identifier = _first(values, _DOCUMENTS), _first(values, _ID)
    documents = _texts(source, "documents", place)
    references = _texts(_first(values, _REFERENCES), "summary", place)
    if isinstance(source, str):  # a whole cluster in one string is Multi-News's way
        documents = split_documents(documents[0])
        references = tuple(map(without_leading_dash, references))
    return Cluster(
        "" if identifier is None else _encodable(str(identifier)),
        documents,
        tuple(reference for reference in references if reference.strip()),
    )


def _first(values: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((values[name] for name in names if values.get(name) is not None), None)


def _texts(value: Any, name: str, place: str) -> tuple[str, ...]:
    if value is None:
        return ()
    texts = value if isinstance(value, list) else [value]
    if not all(text is None or isinstance(text, str) for text in texts):
        raise UserError(f'{place}: "{name}" must be a string or a list of strings')
    return tuple(_encodable(text or "") for text in texts)


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, as in a cut emoji, which UTF-8 cannot hold."""
    return text.encode("utf-8", "replace").decode()

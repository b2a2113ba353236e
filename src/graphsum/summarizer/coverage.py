"""Saying how much of the input a model read."""

from collections.abc import Sequence

from graphsum.summarizer.summary import Document, Summary

LISTED = 20  # documents


class Coverage:
    def __init__(self) -> None:
        self.clusters = self._documents = self._words = self._read = 0
        self._last: Sequence[Document] = ()

    def add(self, summary: Summary) -> None:
        self._last = summary.documents
        self.clusters += 1
        self._documents += len(summary.documents)
        self._words += sum(document.words for document in summary.documents)
        self._read += sum(document.words_read for document in summary.documents)

    def __str__(self) -> str:
        whole = self._read == self._words
        share = "all" if whole else f"{self._read:,} of the"
        lines = [f"read {share} {self._words:,} words in {self._documents:,} document(s)"]
        if self.clusters == 1:
            notable = [document for document in self._last if not (whole and document.words)]
            lines += [f"  {d.name}: {_share_read(d)}" for d in notable[:LISTED]]
        if not whole and (self.clusters > 1 or self._documents > LISTED):
            lines.append("--json gives the figures of every document")
        return "\n".join(lines)


def _share_read(document: Document) -> str:
    return f"{document.words_read:,} of {document.words:,}" if document.words else "empty"

"""The graph, laid out to be read: a drawing a story, a row a document, a mark a paragraph."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from graphsum.corpus import Cluster
from graphsum.summarizer.display.links import Link, Place, best_links
from graphsum.summarizer.summary import Summary, Wording

# What a phone has room for. Cited paragraphs and their documents are drawn even beyond it.
MOST_ROWS = 8
MOST_MARKS = 10  # in a row
MOST_LINKS = 10
LINKS_A_ROW = 3
ROW_HEIGHT = 48  # pixels


@dataclass(frozen=True)
class Drawing:
    heading: str
    rows: dict[int, list[int]]  # the paragraphs drawn of each document, both in order
    cited: Set[Place]
    links: Sequence[Link]
    documents_left_out: int

    @property
    def columns(self) -> int:
        return max(map(len, self.rows.values()))

    def path(self, link: Link) -> str:
        """For SVG, in columns and rows. It passes between the marks of the rows that it crosses."""
        (left, top), (right, bottom) = self._cell(link.upper), self._cell(link.lower)
        slope = (right - left) / (bottom - top)
        gaps = [math.floor(left + slope * step) + 1 for step in range(1, bottom - top)]
        curves = (
            f"C{above} {row} {below} {row} {below} {row + 0.5}"
            for row, (above, below) in enumerate(
                pairwise([left + 0.5, *gaps, right + 0.5]), top + 1
            )
        )
        return f"M{left + 0.5} {top + 0.5}{''.join(curves)}"

    def _cell(self, place: Place) -> tuple[int, int]:
        document, paragraph = place
        return self.rows[document].index(paragraph), list(self.rows).index(document)


def drawings_of(cluster: Cluster, summary: Summary, kind: str) -> list[Drawing]:
    cited = {(s.document, s.paragraph) for sentence in summary.sentences for s in sentence.sources}
    cited |= {(side.document, side.paragraph) for group in summary.disagreements for side in group}
    stories = [(section.heading, section.documents) for section, _ in summary.layout()]
    drawings = []
    for heading, story in [*stories, (Wording.STRAYS, summary.strays)]:
        if documents := _documents_drawn(summary, story, cited):
            is_linked = len(documents) > 1 and documents[0] not in summary.strays
            links = best_links(cluster, summary, kind, documents, cited) if is_linked else []
            rows, links = _fitted(summary, documents, cited, links)
            drawings.append(Drawing(heading, rows, cited, links, len(story) - len(documents)))
    return drawings


def _documents_drawn(summary: Summary, story: Sequence[int], cited: Set[Place]) -> list[int]:
    needed = {document for document, _ in cited}.intersection(story)
    others = [d for d in story if d not in needed and summary.documents[d].paragraphs]
    return sorted([*needed, *others[: max(MOST_ROWS - len(needed), 0)]])


def _fitted(
    summary: Summary, documents: Sequence[int], cited: Set[Place], links: Sequence[Link]
) -> tuple[dict[int, list[int]], list[Link]]:
    """A row's room goes to cited paragraphs, then to the ends of links, then to its first ones."""
    rows = {document: {p for d, p in cited if d == document} for document in documents}
    drawn = list[Link]()
    for link in links:
        ends = link.upper, link.lower
        fits = all(p in rows[d] or len(rows[d]) < MOST_MARKS for d, p in ends)
        if fits and len(drawn) < min(MOST_LINKS, LINKS_A_ROW * len(rows)):
            drawn.append(link)
            for document, paragraph in ends:
                rows[document].add(paragraph)
    for document, row in rows.items():
        others = [p for p in range(len(summary.documents[document].paragraphs)) if p not in row]
        row.update(others[: max(MOST_MARKS - len(row), 0)])
    return {document: sorted(row) for document, row in rows.items()}, drawn

"""The page of `summarize`: each summary beside its documents and their graph."""

from collections.abc import Sequence
from pathlib import Path

from graphsum.corpus import Cluster
from graphsum.runtime.pages import colour, write_page
from graphsum.summarizer.display.drawing import ROW_HEIGHT, drawings_of
from graphsum.summarizer.focus import Focus
from graphsum.summarizer.summary import Summary, Wording


def write_summary_page(
    path: Path,
    results: Sequence[tuple[Cluster, Summary]],
    graph_types: Sequence[str],
    focuses: Sequence[Focus | None],
    model: str,
    total: int,
) -> None:
    sections = [
        {
            "summary": summary,
            "graph_type": kind,
            "focus": focus,
            "drawings": drawings_of(cluster, summary, kind),
        }
        for (cluster, summary), kind, focus in zip(results, graph_types, focuses, strict=True)
    ]
    write_page(
        path,
        "summarizer/templates/summary.html",
        sections=sections,
        model=model,
        total=total,
        wording=Wording,
        colour=colour,
        row_height=ROW_HEIGHT,
    )

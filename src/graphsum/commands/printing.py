"""Results on standard output."""

from collections.abc import Sequence

from graphsum.runtime.console import log
from graphsum.runtime.escaping import json_line
from graphsum.runtime.tables import TABLE_FORMATS, Rows
from graphsum.settings.output import SummaryOutput, TableSettings
from graphsum.summarizer.display.markdown import as_markdown
from graphsum.summarizer.display.plain import as_evidence, as_line, as_text, notes_on
from graphsum.summarizer.summary import Summary


def print_table(settings: TableSettings, rows: Rows, notes: Sequence[str], value: object) -> None:
    """`value` is the same result, for JSON."""
    as_json = settings.json or settings.format == "json"
    print(json_line(value) if as_json else TABLE_FORMATS[settings.format](rows, notes))


def print_in_format(summary: Summary, output: SummaryOutput, is_corpus: bool) -> None:
    as_json = output.json or output.format == "json"
    if output.format == "markdown" and not as_json:
        title = summary.id if is_corpus else ""
        print(as_markdown(summary, title, output.evidence), end="\n\n" if is_corpus else "\n")
    elif as_json or is_corpus:
        print_summary(summary, as_json, output.evidence)
    else:
        print(as_evidence(summary) if output.evidence else as_text(summary), flush=True)
        # Standard output is what gets piped or sent on, and what --max_words bounds.
        if notes := notes_on(summary):
            log.warning(f"\n{notes}\n")


def print_summary(summary: Summary, as_json: bool, with_evidence: bool) -> None:
    """As one row of many."""
    if as_json:
        print(json_line(summary.as_dict()))
    else:
        print(as_evidence(summary) if with_evidence else as_line(summary))

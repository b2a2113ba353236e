import json
import random
import subprocess
import sys
from dataclasses import replace
from html import escape

import pytest
from markdown_it import MarkdownIt

from graphsum import Summarizer
from graphsum.extractive import Passage
from graphsum.runtime.escaping import for_markdown_prose
from graphsum.summarizer.display.markdown import as_markdown
from graphsum.summarizer.display.plain import as_text, notes_on
from graphsum.summarizer.summary import Section, Sentence, Source, VerifiedSentence

TEXT = """\
Flood
-----

A storm flooded 400 homes. The ferry stopped.

Schools closed.

Comet
-----

A comet was found.
"""
NOTES = """\
Left out, as part of no story told here: soup.txt

The sources seem to disagree:
  post.txt ¶1: A storm flooded 400 homes.
  courier.txt ¶2: A storm flooded 450 homes.
"""
MARKDOWN = """\
## Flood

A storm flooded 400 homes. [1][4] The ferry stopped. [1]

Schools closed. [4]

## Comet

A comet was found. [2]

## The sources seem to disagree

> [1] post.txt ¶1: A storm flooded 400 homes.
>
> [4] courier.txt ¶2: A storm flooded 450 homes.

## Sources

- [1] post.txt
- [2] sky.txt
- [4] courier.txt

## Left out, as part of no story told here

- [3] soup.txt
"""
MARKUP = [*"\\`*_~[]()<>&#!|$-+=.:;1a中 ", " ", "<b>", "&amp;", "](x)", "]: x", "1. ", "---", "**"]

rendered = MarkdownIt().enable(["table", "strikethrough"]).render


@pytest.fixture
def summarize(cli, two_stories, monkeypatch, tmp_path):
    """The command, on a document or a corpus of two rows, whose summaries are `two_stories`."""

    def summaries(self, clusters, *_, **__):
        return (replace(two_stories, id=cluster.id) for cluster in clusters)

    monkeypatch.setattr(Summarizer, "summarize_corpus", summaries)
    (tmp_path / "a.txt").write_text("Rain fell.")
    rows = (json.dumps({"id": name, "documents": ["Rain fell."]}) for name in ("x", "*y*"))
    (tmp_path / "corpus.jsonl").write_text("\n".join(rows))
    return lambda name, *flags: cli("summarize", tmp_path / name, *flags)


def test_documents_get_paragraphs_and_their_notes_go_to_standard_error(summarize):
    result = summarize("a.txt")
    assert result.stdout == TEXT
    assert NOTES in result.stderr
    result = summarize("a.txt", "--evidence")
    assert result.stdout.splitlines()[1] == "The ferry stopped. [post.txt ¶2]"
    assert NOTES in result.stderr


def test_a_corpus_row_is_one_line_without_notes(summarize, two_stories):
    result = summarize("corpus.jsonl")
    assert result.stdout == f"{two_stories.text}\n" * 2
    assert "disagree" not in result.stderr


def test_a_summary_without_sections_is_one_paragraph(two_stories):
    summary = replace(two_stories, sections=(), disagreements=())
    assert (as_text(summary), notes_on(summary)) == (summary.text, "")


def test_markdown_holds_its_citations_and_notes(summarize):
    result = summarize("a.txt", "--format", "markdown")
    assert result.stdout == MARKDOWN
    assert "disagree" not in result.stderr
    with_evidence = summarize("a.txt", "--format", "markdown", "--evidence").stdout
    assert "400 homes. [4 ¶2][1 ¶1][1 ¶2] The" in with_evidence


def test_markdown_has_a_section_for_each_cluster(summarize):
    output = summarize("corpus.jsonl", "--format", "markdown").stdout
    assert output == f"# x\n\n{MARKDOWN}\n# \\*y\\*\n\n{MARKDOWN}\n"


def test_json_is_a_format_too(summarize):
    output = summarize("a.txt", "--format", "json").stdout
    assert json.loads(output)["stories"] == [[0, 3], [1], [2]]
    assert output == summarize("a.txt", "--json", "--format", "markdown").stdout


def test_doubts_are_marked(two_stories):
    doubtful = VerifiedSentence("It snowed.", (Source(1, 0),), 0.1, ())
    summary = replace(two_stories, sentences=(*two_stories.sentences[:3], doubtful))
    assert as_text(summary).endswith("\n\nIt snowed. [?]")
    assert "\n\nIt snowed. [2] [?]\n\nEach sentence was checked" in as_markdown(summary)


def test_markdown_says_why_a_summary_is_empty(two_stories):
    summary = replace(two_stories, sentences=(), sections=(), problem="it has no text")
    assert as_markdown(summary, "7") == "# 7\n\nNo summary: it has no text."


def test_of_many_sources_only_the_cited_are_listed(two_stories):
    summary = replace(two_stories, documents=two_stories.documents * 50, stories=(), sections=())
    assert as_markdown(summary).endswith(
        "- [2] sky.txt\n- [4] courier.txt\n\nNot cited: 197 more documents."
    )


def test_ordinary_prose_gets_no_backslash():
    prose = "-5 °C! AT&T's #1 (of 3) paid $5-$10 [sic] for my_file.txt: 2 * 3 < 7 > 1 | C# won."
    assert for_markdown_prose(prose) == prose


def test_a_users_text_stays_text_wherever_it_stands(two_stories):
    def page(text):
        summary = replace(
            two_stories,
            sentences=(Sentence(text, ()), Sentence(text, (Source(0, 0),))) * 2,
            documents=tuple(replace(document, name=text) for document in two_stories.documents),
            sections=(Section(text, (0, 1, 3), (1, 3)),),
            disagreements=((Passage(text, 0, 0), Passage(text, 3, 1)),),
        )
        return rendered(as_markdown(summary, text))

    expected, choices = page("WORD"), random.Random(0).choices
    for length in [*range(1, 9)] * 150:
        if text := " ".join("".join(choices(MARKUP, k=length)).split()):
            assert page(text) == expected.replace("WORD", escape(text))


def test_control_characters_and_line_breaks_do_not_reach_a_terminal(two_stories):
    text = "a\n\x1b[2J"
    summary = replace(
        two_stories,
        documents=tuple(replace(document, name=text) for document in two_stories.documents),
        sections=(Section(text, (0, 1, 3), (4,)),),
    )
    assert (as_text(summary) + notes_on(summary)).count("a \\u001b[2J") == 4


def test_text_and_markdown_do_not_import_jinja():
    code = "import sys, graphsum.commands.printing; sys.exit('jinja2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

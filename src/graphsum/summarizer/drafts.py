"""What a network wrote of a story, to sentences of a summary."""

from collections.abc import Sequence
from itertools import chain, compress, islice
from typing import TYPE_CHECKING, NamedTuple

from graphsum.evaluation.evidence import SourceIndex
from graphsum.extractive import Passage
from graphsum.inference.rewriting import Draft
from graphsum.settings.scoring import LEAST_SUPPORT
from graphsum.summarizer.briefs import Brief, Line, current, within
from graphsum.summarizer.summary import Sentence, sources_of
from graphsum.text.analysis import Analysis
from graphsum.text.languages import language_of
from graphsum.text.sentences import ends_sentence

if TYPE_CHECKING:
    from graphsum.evaluation.support import Verifier

MOST_SOURCES = 3  # of one sentence, each with at least half the weight of the first
NOT_ENGLISH = "only English can be checked, so other languages are told in the documents' own words"


class Told(NamedTuple):
    sentences: tuple[Sentence, ...]
    notice: str = ""


def unchecked(drafts: Sequence[Draft], brief: Brief) -> Told:
    """As they were written, while they fit."""
    lines = list(map(_line, drafts, _sources(drafts, brief)))
    return Told(within(brief.dated(lines), brief.words))


def checked(excerpts: Sequence[Sequence[Draft]], brief: Brief, verifier: "Verifier") -> Told:
    """A draft that fails gives way to its source's sentence, unless that has been told.

    No sentence is cut to fit, since the start of a true sentence may be false.
    """
    drafts, index = list(chain(*excerpts)), SourceIndex(brief.sentences)
    sources = _sources(drafts, brief)
    documents = brief.plan.blank.documents
    foreign = {d for d in brief.part.story.documents if not _is_english(*documents[d].paragraphs)}
    is_judged = [
        _is_english(draft.text) and not (source and source.document in foreign)
        for draft, source in zip(drafts, sources, strict=True)
    ]

    def supported(claims: Sequence[str]) -> set[str]:
        verdicts = verifier.judge(claims, index)
        return set(compress(claims, (verdict.support >= LEAST_SUPPORT for verdict in verdicts)))

    sound = [
        d.text for d in compress(drafts, is_judged) if ends_sentence(d.text) and not d.is_faulty
    ]
    true = supported(sound)
    passes = [judged and d.text in true for d, judged in zip(drafts, is_judged, strict=True)]
    told = set(compress(sources, passes))
    lines: list[Line | None] = []
    for draft, source, passed, judged in zip(drafts, sources, passes, is_judged, strict=True):
        if passed:
            lines.append(_line(draft, source))
        # The source's sentence fails too, if a later document contradicts it.
        elif source and source not in told and (not judged or supported([source.text])):
            lines.append(Line.quoting(source))
            told.add(source)
        else:
            lines.append(None)
    remaining = iter(lines)
    kept = [list(filter(None, islice(remaining, len(excerpt)))) for excerpt in excerpts]
    return Told(brief.joined(kept) or brief.extract(), "" if all(is_judged) else NOT_ENGLISH)


def _is_english(*texts: str) -> bool:
    return language_of(" ".join(texts)) == "en"


def _sources(drafts: Sequence[Draft], brief: Brief) -> list[Passage | None]:
    sentences = current(brief.part.story.sentences, brief.plan)
    return [_source(draft, sentences) for draft in drafts]


def _source(draft: Draft, sentences: Sequence[Passage]) -> Passage | None:
    """The sentence most like the draft, in the paragraphs that it came from."""
    weights = {(s.document, s.paragraph): s.weight for s in sources_of(draft.origins)}
    terms = Analysis(draft.text).term_set

    def likeness(sentence: Passage) -> tuple[int, float, int]:
        shared = len(terms & sentence.analysis.term_set)
        return shared, weights[sentence.document, sentence.paragraph], -sentence.words

    read = (s for s in sentences if (s.document, s.paragraph) in weights)
    return max((s for s in read if terms & s.analysis.term_set), key=likeness, default=None)


def _line(draft: Draft, source: Passage | None) -> Line:
    ranked = sources_of(draft.origins)
    strongest = (s for s in ranked[:MOST_SOURCES] if 2 * s.weight >= ranked[0].weight)
    return Line(draft.text, source, tuple(strongest))

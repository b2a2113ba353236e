"""Whether two sentences give different figures for one thing."""

import re
from collections.abc import Mapping, Set

from graphsum.extractive.gists import Gist
from graphsum.text.analysis import Analysis
from graphsum.text.concepts import concepts_in
from graphsum.text.figures import Figure, is_number
from graphsum.text.terms import coverage

# Set by reading what is listed on validation clusters.
LEAST_COSINE = 0.2
SHARED = 0.65  # of the shorter sentence's meanings
SHARED_BY_LONGER = 0.4
FARTHEST = 5  # figures more times apart than this are seldom of one thing
PHRASE = 3  # words on each side of a figure

_OUTCOMES = frozenset({"dead", "hurt", "arrest", "evacuate"})
_SPANS = "second", "minute", "hour", "day", "week", "month", "year"  # often counted from now
_CLAUSE_END = re.compile(r"[,;，；、\d]|\b(?:and|but|while|including)\b")
_YEAR = re.compile(r"\b(?:(?:19|20)\d\d|(?:last|this|next) (?:year|month|week))\b")

Given = Mapping[int, Set[tuple[str, float]]]  # each document's units and values


def rival_figures(ours: Gist, theirs: Gist, given: Given) -> list[tuple[Figure, Figure]]:
    """Those that may be of one thing, and that differ."""
    if "writer" in ours.cues | theirs.cues or ours.opposes(theirs):
        return []
    return [
        (a, b)
        for a in _unmatched(ours, theirs, given)
        for b in _unmatched(theirs, ours, given)
        if a.unit == b.unit and max(a.low, b.low) <= FARTHEST * min(a.low, b.low)
        if _outcome(a) == _outcome(b) and (a.unit or _thing(a) == _thing(b) != set())
    ]


def phrase_of(figure: Figure, gist: Gist) -> str:
    """With a few words on each side. Whole sentences say too much else to be found in conflict."""
    text, (start, end) = gist.sentence.text, figure.span
    before, after = text[:start].split(" ")[-PHRASE - 1 :], text[end:].split(" ")[: PHRASE + 1]
    return " ".join(before) + text[start:end] + " ".join(after)


def figures_conflict(ours: Gist, theirs: Gist, cosine: float, given: Given) -> bool:
    """Nearly certainly: tolls of the dead in like sentences, and other figures in near copies."""
    pairs = rival_figures(ours, theirs, given) if cosine >= LEAST_COSINE else []
    pairs = [(a, b) for a, b in pairs if a.unit not in _SPANS]
    if not pairs or settings_differ(ours, theirs):
        return False
    shorter, longer = sorted((ours.meanings, theirs.meanings), key=len)
    is_alike = coverage(shorter, longer) >= SHARED and coverage(longer, shorter) >= SHARED_BY_LONGER
    units = [figure.unit for figure in (*ours.figures, *theirs.figures)]
    # A sentence with two figures of a unit may give the parts of the other's whole.
    return any(_outcome(a) == {"dead"} or (is_alike and units.count(a.unit) == 2) for a, _ in pairs)


def _unmatched(ours: Gist, theirs: Gist, given: Given) -> list[Figure]:
    """A document that gives both figures knows of two things."""
    return [
        figure
        for figure in ours.figures
        if "including" not in figure.after[:40]  # which the other may leave out
        and (figure.unit, figure.low) not in given[theirs.sentence.document]
        and not any(figure.unit == f.unit and figure.agrees_with(f) for f in theirs.figures)
    ]


def _outcome(figure: Figure) -> frozenset[str]:
    """What became of the people whom it counts."""
    before, after = _CLAUSE_END.split(figure.before)[-1], _CLAUSE_END.split(figure.after)[0]
    near = " ".join([*before.split()[-7:], *after.split()[:4]])
    return concepts_in(near) & _OUTCOMES if figure.unit in ("", "人") else frozenset()


def _thing(figure: Figure) -> Set[str]:
    """What a count is of."""
    word = "".join(_CLAUSE_END.split(figure.after)[0].split()[:1])
    thing = concepts_in(word) - _OUTCOMES or Analysis(word).term_set
    return (
        {"people"} if _outcome(figure) and (not thing or concepts_in(word) & _OUTCOMES) else thing
    )


def settings_differ(ours: Gist, theirs: Gist) -> bool:
    """Each has a name or a year that the other lacks, or they say one thing of two subjects."""
    a, b = ours.sentence.analysis, theirs.sentence.analysis
    firsts = [
        word for word in (*a.words[:1], *b.words[:1]) if word.istitle() and not is_number(word)
    ]
    if a.words[1:2] == b.words[1:2] and len(Analysis(" ".join(firsts)).term_set) == 2:
        return True
    return all(
        any(word not in other.text for word in (*one.inner_capitals, *_YEAR.findall(one.text)))
        for one, other in ((a, b), (b, a))
    )

"""Where one document takes back what another still says."""

import re
from collections.abc import Iterator, Sequence

from graphsum.extractive.claims import TOKEN, Claim, fates_differ, term_of
from graphsum.extractive.passages import Passage
from graphsum.text.figures import figures_in

MOST_CORRECTIONS = 10
LEAST_COSINE = 0.12  # between a correction and what it corrects

_RETRACTION = re.compile(r"(?:earlier|previous) version of this [a-z ]{,25}(?:said|stated)([^;]+)")
_CORRECTS = re.compile(
    r"\bcorrect(?:ion|ed)\b|\brevis|(?:earlier|previous) version|更正|修正"
    r"|(?:first|initially|previously|earlier|originally|incorrectly|wrongly) (?:rep|said|stated)"
)
_WITHDRAWS = re.compile(  # what stands before the figure that a correction takes back
    r"(?:\b(?:not|from|rather than|instead of)(?: the| an?)?(?: earlier| initial)?(?: \w+ of)? "
    r"|而非|不是|由|从)$|(?:version|initially|previously|originally|incorrectly|wrongly)"
    r"\D{,40}(?:said|stated|reported|gave|put)\b[^\d,;]*$"
)


def is_withdrawn(claim: Claim) -> bool:
    before, after = claim.figure.before, claim.figure.after
    return bool(_WITHDRAWS.search(before) and _CORRECTS.search(f"{before} {after}"))


def corrected_figures(
    withdrawn: Sequence[Claim], standing: Sequence[Claim]
) -> Iterator[tuple[Passage, Passage]]:
    """A sentence that still gives a figure, and another document's correction of it."""
    aware = {(claim.sentence.document, claim.figure.low) for claim in withdrawn}
    for value, old in {c.figure.low: c for c in withdrawn[:MOST_CORRECTIONS]}.items():
        same = [c for c in standing if c.figure.low == value and c.figure.unit == old.figure.unit]
        rated = [
            (old.cosine(c), c)
            for c in same
            if (c.sentence.document, value) not in aware and not fates_differ(old, c)
        ]
        if rated and (best := max(rated, key=lambda pair: pair[0]))[0] > LEAST_COSINE:
            yield best[1].sentence, old.sentence


def corrected_words(sentences: Sequence[Passage]) -> Iterator[tuple[Passage, Passage]]:
    """Likewise, a sentence with all the words that a correction takes back."""
    lowered = [(sentence, sentence.text.lower()) for sentence in sentences]
    notes = [
        (s, m[1]) for s, text in lowered if "version" in text and (m := _RETRACTION.search(text))
    ]
    aware = {note.document for note, _ in notes}
    for note, wrong in notes[:MOST_CORRECTIONS]:
        words = set(filter(term_of, TOKEN.findall(wrong)))
        if len(words) > 2 and not figures_in(wrong):
            saying = (s for s, text in lowered if all(word in text for word in words))
            if source := next((s for s in saying if s.document not in aware), None):
                yield source, note

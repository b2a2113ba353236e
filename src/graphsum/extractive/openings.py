"""Which sentence states the main event, and so may open a summary."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphsum.extractive.pagerank import Vector
from graphsum.extractive.passages import Passage, places_of
from graphsum.extractive.soundness import is_news
from graphsum.text.terms import content_terms
from graphsum.text.units import place_in_run

# Tuned on validation clusters, by ROUGE and by reading.
PLACES = 4  # the first whole sentences of a document, of which one may open
LATE = 0.5  # what is left of an opening's worth for each sentence before it
RUN = 3  # sentences by which it is judged, each counting half as much as the last
NEWS = 1.5  # factor for one that says when something happened, or who reports it
HEAD = 3  # the first lines of a document, with its title


def ranked_openings(sentences: Sequence[Passage], worth: Vector, sound: Vector) -> list[int]:
    """The candidates, best first."""
    documents, whole = np.array([s.document for s in sentences]), np.flatnonzero(sound)
    places = place_in_run(documents[whole])
    early, places = whole[places < PLACES], places[places < PLACES]
    run = worth.copy()
    for ahead in range(1, RUN):
        run[:-ahead] += worth[ahead:] * (documents[ahead:] == documents[:-ahead]) / 2**ahead
    scores = run[early] * sound[early] ** 2 * LATE**places
    scores *= [NEWS if is_news(sentences[index].text) else 1 for index in early.tolist()]
    scores *= 1 + _echoes(sentences, early.tolist(), sound)
    return list(early[np.argsort(-scores, kind="stable")].tolist())


def _echoes(sentences: Sequence[Passage], candidates: Sequence[int], sound: Vector) -> Vector:
    """How many terms each shares with titles and with the heads of other documents."""
    heads = np.flatnonzero(places_of(sentences) < HEAD).tolist()
    terms = list(map(set, content_terms([sentences[i].text for i in [*heads, *candidates]])))
    # A title counts for its own document too, so it is filed under none.
    holders = {
        (term, sentences[index].document if sound[index] else -1 - index)
        for index, own in zip(heads, terms, strict=False)
        for term in own
    }
    counts = Counter(term for term, _ in holders)
    return np.array(
        [
            sum(counts[term] > ((term, sentences[index].document) in holders) for term in own)
            for index, own in zip(candidates, terms[len(heads) :], strict=True)
        ]
    )

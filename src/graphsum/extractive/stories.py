"""Which of a cluster's documents tell the same story."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress
from statistics import median

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive.passages import Passage
from graphsum.extractive.soundness import are_boilerplate
from graphsum.graphs.vectors import term_counts
from graphsum.text.lexicon import word_set
from graphsum.text.names import inner_capitals, is_name
from graphsum.text.porter import stem
from graphsum.text.terms import content_terms
from graphsum.text.words import WORD

# Tuned on the even rows of the validation sets; benchmarks/stories.py reports the odd ones.
OPENING = 1500  # characters of a document that are read
NOTICE_WORDS = 8  # of a sentence, in a page that is nothing but boilerplate
SATURATION = 0.75  # a term weighs its count to this power
UNSEEN_TERMS = 8  # added to each document, so that one shared word cannot join two short notes
EVENT_COSINE = 0.08  # what reports of one event reach
EVENT_SHARE = 0.3  # and the share that they reach of their cosines with their nearest documents
TOPIC_COSINE = 0.012  # likewise for papers or reviews, which have less in common
TOPIC_SHARE = 0.13
FEW_NAMES = 0.1  # names per term under which a text is about a topic rather than an event
COPY_COSINE = 0.6  # a nearest document that is nearer still is a copy, and raises the bar no more
MAIN_NAMES = 3  # of a story
LEAST_NAMINGS = 2  # uses of them, by which a lone document joins it

MOST_DOCUMENTS = 4000  # every pair is compared, so more are left as one story

_DATES = word_set("names", "dates")

Matrix = NDArray[np.float64]


def stories_of(sentences: Sequence[Passage], count: int) -> list[tuple[int, ...]]:
    """A partition of the `count` documents, ordered by each story's first document.

    A document that belongs to no story is one of its own. One without a telling word, such as an
    empty one, joins the first story.
    """
    if not sentences:
        return [tuple(range(count))] if count else []
    is_text = ~are_boilerplate(sentences)
    with_text = {sentence.document for sentence in compress(sentences, is_text)}
    # A page that is only a notice is no source of any story, however many copies there are.
    notices = {s.document for s in sentences if s.words > NOTICE_WORDS and with_text} - with_text
    is_text |= [s.document not in with_text and s.document not in notices for s in sentences]
    openings = _openings(list(compress(sentences, is_text)))
    groups = _group(openings) if 1 < len(openings) <= MOST_DOCUMENTS else []
    groups = groups or [list(openings)]
    stories = sorted(map(sorted, [*groups, *([document] for document in notices)]))
    later = stories[1:]
    first = set(range(count)).difference(*later)
    return [tuple(sorted(story)) for story in (first, *later) if story]


def _openings(sentences: Sequence[Passage]) -> dict[int, str]:
    openings: dict[int, str] = {}
    for sentence in sentences:
        if len(text := openings.get(sentence.document, "")) < OPENING:
            openings[sentence.document] = f"{text}{sentence.text}\n"[:OPENING]
    return openings


def _group(openings: dict[int, str]) -> list[list[int]]:
    # In the order of their texts, so that ties do not depend on the order of the files.
    documents = sorted(openings, key=openings.__getitem__)
    terms = dict(zip(documents, content_terms([openings[d] for d in documents]), strict=True))
    telling = {d: kept for d in documents if (kept := list(filter(_is_telling, terms[d])))}
    if len(telling) < 2:
        return []
    documents = list(telling)
    # Two texts are no collection on a topic: they are held to the bar for events.
    is_topic = len(documents) > 2 and (
        median(_name_rate(openings[d], len(terms[d])) for d in documents) < FEW_NAMES
    )
    links = _cosines(list(telling.values()))
    links /= _bars(links, is_topic=is_topic)
    groups = _average_linkage(links, least=1.0)
    groups = _with_background(groups, links, [openings[d] for d in documents])
    return [[documents[index] for index in group] for group in groups]


def _with_background(
    groups: list[list[int]], links: Matrix, texts: Sequence[str]
) -> list[list[int]]:
    """A follow-up may be near one report only, and a profile may only name their subject.

    Among several stories that would mix them, so this holds only beside a single one.
    """
    shared = [group for group in groups if len(group) > 1]
    if len(shared) != 1:
        return groups
    [story], lone = shared, [group[0] for group in groups if len(group) == 1]
    uses = Counter(filter(is_name, inner_capitals(" ".join(texts[index] for index in story))))
    main = [name for name, _ in uses.most_common(MAIN_NAMES) if name not in _DATES]
    joining = {
        index
        for index in lone
        if links[index, story].max() >= 1
        or sum(word in main for word in WORD.findall(texts[index])) >= LEAST_NAMINGS
    }
    return [[*story, *joining], *([index] for index in lone if index not in joining)]


def _is_telling(term: str) -> bool:
    return term not in _common_stems() and (len(term) > 2 or not term.isascii())


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(map(stem, word_set("uninformative", "in a story")))


def _name_rate(text: str, terms: int) -> float:
    """Capitals inside sentences, for each term. A script without capitals passes for news."""
    if 2 * len(re.findall("[a-zA-Z]", text)) < sum(map(str.isalpha, text)):
        return 1.0
    return sum(word[1:2].islower() for word in inner_capitals(text)) / terms  # not `I` or `DNA`


def _cosines(terms: Sequence[Sequence[str]]) -> Matrix:
    vectors = term_counts(terms)
    vectors.data **= SATURATION
    cosines: Matrix = (vectors @ vectors.T).toarray()
    norms = np.sqrt(cosines.diagonal() + UNSEEN_TERMS)
    cosines /= np.outer(norms, norms)
    np.fill_diagonal(cosines, 0)
    return cosines


def _bars(cosines: Matrix, *, is_topic: bool) -> Matrix:
    """The cosine that each pair must reach to be one story.

    It rises with how near each is to its nearest document, so that two close-knit stories stay
    apart even if both are about, say, one president.
    """
    nearest = cosines.max(axis=1).clip(max=COPY_COSINE)
    share, least = (TOPIC_SHARE, TOPIC_COSINE) if is_topic else (EVENT_SHARE, EVENT_COSINE)
    return np.maximum(share * np.sqrt(np.outer(nearest, nearest)), least)


def _average_linkage(links: Matrix, least: float) -> list[list[int]]:
    """Merge groups while their mean link reaches `least`."""
    indices, pairs = np.arange(len(links)), links[np.triu_indices(len(links), 1)]
    # Most clusters are settled here, and are spared the slow import.
    if pairs.min() >= least:
        return [indices.tolist()]
    if pairs.max() < least:
        return [[index] for index in indices.tolist()]
    from scipy.cluster.hierarchy import fcluster, linkage

    groups = fcluster(linkage(pairs.max() - pairs, "average"), pairs.max() - least, "distance")
    return [indices[groups == group].tolist() for group in np.unique(groups)]

"""How fit each sentence is to be shown, whatever it says."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from graphsum.corpus.document import Kind
from graphsum.extractive.passages import Passage, Vector, places_of
from graphsum.text.analysis import Analysis
from graphsum.text.sentence_kinds import BOILERPLATE, PRONOUNS, Place, chances
from graphsum.text.sentences import ends_sentence
from graphsum.text.words import WORD

PERSONAL = 0.4  # what is left, in news, of the score of a sentence with its writer or reader in it
PERSONAL_CHANCE = 0.7  # from which one without such a pronoun counts too
QUESTION = 0.4  # and anywhere, of that of a question
UNCLOSED = 0.1  # of one with half a quotation
COPY = 0.1  # of one that its document has had before, as a caption or a pull quote is
SURE = 0.6  # chance of being real text, from which a sentence loses nothing
HEAD, FOOT = 2, 3  # sentences of a document
CREDIT_WORDS = 10
USUAL_SHARE = 0.3  # of boilerplate in a document
FEWEST_OTHERS = 15  # words that the rest of a document counts as having
STATED = 0.01  # what is left of the odds that an item, a row or a turn is boilerplate
COMPANY = 6  # log-odds that a sentence is boilerplate, for each unit of the share above that
REPORT = 0.6  # mean soundness
EARLY = 10  # sentences of each document
NEWS_SHARE = 0.08  # of them that say when, or who said so, from which the documents are news
NAMES = 1.5  # capitals inside a sentence, likewise
LONGEST = 60  # words; a longer sentence is often a list, or several run together

_TENSES = frozenset(["has", "have", "had", "was", "were", "will"])
_NEWS = re.compile(
    r"\b(?:(?:[Mm]on|[Tt]ues|[Ww]ednes|[Tt]hurs|[Ff]ri|[Ss]atur|[Ss]un|yester)day|sa(?:id|ys?)"
    r"|(?:this|last) (?:week|month)|according|announced)\b|表示|记者|周[一二三四五六日]"
)


def soundness(sentences: Sequence[Passage]) -> Vector:
    """Near 0 for boilerplate, a headline or a broken sentence, and 1 for real text. Never 0."""
    statement, personal, fragment, _ = _chances(sentences).T
    # Notes are taken as they are written, and so is what the format says is an item, row or turn.
    is_note = _are_stated(sentences) | (not is_prose(sentences))
    fitness = np.minimum((statement + personal + fragment * is_note) / SURE, 1) ** 2
    if is_reporting(sentences):  # reviews and papers are written in the first person
        own_words = (WORD.findall(s.analysis.quotations.replaced("").lower()) for s in sentences)
        has_pronoun = [not PRONOUNS.isdisjoint(words) for words in own_words]
        fitness *= np.where((personal > PERSONAL_CHANCE) | has_pronoun, PERSONAL, 1)
    fitness *= np.where([s.text.endswith("?") for s in sentences], QUESTION, 1)
    fitness *= np.where([s.analysis.quotations.is_open for s in sentences] & ~is_note, UNCLOSED, 1)
    firsts = {(s.document, s.text): index for index, s in reversed(list(enumerate(sentences)))}
    fitness *= np.where(np.isin(range(len(sentences)), list(firsts.values())), 1, COPY)
    words = np.array([max(sentence.words, 1) for sentence in sentences])
    return np.asarray(np.maximum(fitness * np.minimum(LONGEST / words, 1) ** 2, 1e-6))


def are_boilerplate(sentences: Sequence[Passage]) -> NDArray[np.bool_]:
    return np.asarray(_chances(sentences)[:, BOILERPLATE] > SURE)


def _are_stated(sentences: Sequence[Passage]) -> NDArray[np.bool_]:
    """The items of a document's own lists have been given stops, unlike a web page's links."""
    return np.array(
        [
            s.block.kind in (Kind.TABLE_ROW, Kind.TURN)
            or (s.block.kind is Kind.LIST_ITEM and ends_sentence(s.text))
            for s in sentences
        ]
    )


def _chances(sentences: Sequence[Passage]) -> Vector:
    lengths = Counter(sentence.document for sentence in sentences)
    places: list[Place] = [
        "head" if place < HEAD else "foot" if place >= lengths[s.document] - FOOT else "body"
        for s, place in zip(sentences, places_of(sentences).tolist(), strict=True)
    ]
    texts = [sentence.text for sentence in sentences]
    is_credit = chances(texts, places)[:, BOILERPLATE] > SURE
    for index, (sentence, after) in enumerate(pairwise(sentences)):
        is_beside = (sentence.document, sentence.paragraph) == (after.document, after.paragraph)
        if is_beside and is_credit[index + 1] and after.words <= CREDIT_WORDS:
            places[index] = "line of a credit"
    found = chances(texts, places)
    found[_are_stated(sentences), BOILERPLATE] *= STATED
    # In a page that is mostly notices, a sentence that might be one probably is.
    words = np.array([max(sentence.words, 1) for sentence in sentences])
    documents = np.unique([s.document for s in sentences], return_inverse=True)[1]
    own = found[:, BOILERPLATE] * words
    others = np.maximum(np.bincount(documents, words)[documents] - words, FEWEST_OTHERS)
    share = (np.bincount(documents, own)[documents] - own) / others
    found[:, BOILERPLATE] *= np.exp(COMPANY * np.maximum(share - USUAL_SHARE, 0))
    return np.asarray(found / found.sum(axis=1, keepdims=True))


def is_news(sentence: str) -> bool:
    return bool(_NEWS.search(sentence))


def tells_event(sentence: str) -> bool:
    """Unlike a caption or a subheading, which is in the simple present."""
    words = sentence.split()
    return is_news(sentence) or any(word in _TENSES or word.endswith("ed") for word in words)


def is_reporting(sentences: Sequence[Passage]) -> bool:
    """Whether they read like news, which puts what matters first."""
    early = list(compress(sentences, places_of(sentences) < EARLY))
    if sum(is_news(sentence.text) for sentence in early) >= NEWS_SHARE * len(early):
        return True
    # A feature names no day and no source, but like news it is about named people and places.
    is_one_list = len({s.document for s in sentences}) == 1
    names = sum(len(sentence.analysis.inner_capitals) for sentence in early)
    return not is_one_list and names >= NAMES * len(early)


def is_report(sentences: Sequence[Passage]) -> bool:
    """Unlike a menu, an advertisement or a horoscope."""
    words = [sentence.words for sentence in sentences]
    return is_prose(sentences) and bool(soundness(sentences) @ words > REPORT * sum(words))


def is_prose(sentences: Sequence[Passage]) -> bool:
    return (
        sum(s.words if ends_sentence(s.analysis.quotations.text) else -s.words for s in sentences)
        > 0
    )


def is_whole(text: str) -> bool:
    """It ends with a stop, and leaves no quotation or bracket open."""
    is_cut = text.endswith(("...", "…")) or text[:1] in ",.;:)]”"
    return Analysis(text).is_complete and not is_cut and text.count("(") == text.count(")")

"""How fit each sentence is to be shown, whatever it says."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from graphsum.extractive.passages import Passage, Vector, places_of
from graphsum.settings.search import RULES_VERSION
from graphsum.text.analysis import Analysis
from graphsum.text.sentences import ends_sentence

CHATTY = 0.4  # what is left of the score of a sentence in which its writer or reader appears
REPORT = 0.6  # mean soundness
EARLY = 10  # sentences of each document
NEWS_SHARE = 0.08  # of them that say when, or who said so, from which the documents are news
NAMES = 1.5  # capitals inside a sentence, likewise
LONGEST = 60  # words; a longer sentence is often a list, or several run together

_CHATTY = re.compile(
    r"\b(?:I|i|[Ww]e|[Yy]our?|[Oo]ur|[Mm]y|me|(?<=[a-z]s )us|[Ll]et.s)\b(?!\.|-[A-Z])"
    r"|[?!]\W*$| [#@>]"
    r"|^(?:Please|Check|Think|Look|Imagine|Remember|Consider|Watch|See|Take|Don.t|For more|Here)\b"
)
_NEWS = re.compile(
    r"\b(?:(?:[Mm]on|[Tt]ues|[Ww]ednes|[Tt]hurs|[Ff]ri|[Ss]atur|[Ss]un|yester)day|sa(?:id|ys?)"
    r"|(?:this|last) (?:week|month)|according|announced)\b|表示|记者|周[一二三四五六日]"
)
_TRAILS_OFF = re.compile(r"(?:\.\.\.?|…)[\s\])]*$")
_SINGLE_OPEN, _SINGLE_CLOSE = re.compile(r"(?<!\w)['‘] ?\w"), re.compile(r"[.!?] ?['’]$")
_GARBLED = re.compile(
    r"\b([A-Z]\w+(?: [A-Z]\w+){1,2}) \1\b|[a-z] MORE\b"  # a link's text, run into the sentence
    r"|\(\d\d?\)\.$|[A-Z]\.COM\b"  # a paper's reference, a credit
    r"|\(\d+:\d\d\)|^(?:[A-Z]{3,}|[QA]): "  # a video's length, a speaker's label
    r"|\b(?:and|in|of|by) [,.](?!\w)"  # a gap where a link was
)
_SHOUTED = re.compile(r"(?:\b[A-Z']{2,},? ){4}[^a-z]*$")  # as a broadcast's subtitles are
_LOWER_START = re.compile(r"[a-z]+\b")


def soundness(sentences: Sequence[Passage]) -> Vector:
    """From 0, for a heading or a broken sentence, to 1. Notes and lists are taken as they are."""
    if not is_prose(sentences):
        return np.ones(len(sentences))
    words = np.array([sentence.words for sentence in sentences])
    own_words = (s.analysis.quotations.replaced("", keep_open=True) for s in sentences)
    chatty = [bool(_CHATTY.search(text)) for text in own_words]
    whole = np.array([_is_whole(sentence.analysis) for sentence in sentences])
    if sum(bool(s.analysis.inner_capitals) for s in sentences) > len(sentences) / 3:
        whole &= [not _LOWER_START.match(sentence.text) for sentence in sentences]
    shouted = np.array([bool(_SHOUTED.search(sentence.text[-80:])) for sentence in sentences])
    if shouted.mean() < 1 / 2:
        whole &= ~shouted
    penalty = CHATTY if is_reporting(sentences) else 1  # reviews and papers are written that way
    return whole * np.where(chatty, penalty, 1) * np.minimum(LONGEST / np.maximum(words, 1), 1) ** 2


def is_news(sentence: str) -> bool:
    return bool(_NEWS.search(sentence))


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


def is_whole(text: str, rules_version: int = RULES_VERSION) -> bool:
    return _is_whole(Analysis(text, rules_version))


def _is_whole(sentence: Analysis) -> bool:
    text = sentence.text
    is_cut = _TRAILS_OFF.search(text) or text[0] in ",.;:)]”"
    is_open = text.count("(") != text.count(")") or text[0] == "("
    is_open |= (
        bool(_SINGLE_CLOSE.search(text)) != bool(_SINGLE_OPEN.search(text)) and text[-1] in "'’"
    )
    return sentence.is_complete and not (is_cut or is_open or _GARBLED.search(text))

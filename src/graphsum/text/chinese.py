"""Chinese, which has no spaces to tell its words by."""

import logging
import re
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from graphsum.runtime.errors import required_packages
from graphsum.runtime.folders import cache_folder

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
WIDE = HAN + "\u3001-\u303f\uff00-\uffef"  # with the punctuation that needs no space beside it
KANA = "\u3041-\u30ff"

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(f"[{KANA}](?<!・)")  # Chinese uses that dot too
_WIDE = re.compile(f"[{WIDE}{KANA}]")
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\uac00-\ud7a3]|[\u0370-\u03ff]{3}")  # not a Greek symbol


def has_han(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def is_chinese(text: str) -> bool:
    """Whether Han characters outnumber other words, and are not part of Japanese or Korean."""
    if not has_han(text):
        return False
    han = len(_HAN.findall(text))
    foreign = 3 * len(_KANA.findall(text)) + len(_OTHER_SCRIPT.findall(text))
    return han > len(re.findall("[A-Za-z]+", text)) and han >= foreign


def gap(before: str, after: str) -> str:
    """What stands between two sentences, or between two halves of a wrapped line."""
    return "" if _WIDE.search(before[-2:]) and _WIDE.search(after[:2]) else " "


def segment(text: str) -> list[str]:
    """Words and punctuation."""
    return [word for word in _segmenter().cut(text) if not word.isspace()]


def tagged(text: str) -> list[tuple[str, str]]:
    """Words, each with the part of speech that jieba's dictionary gives it."""
    return [(word, _parts_of_speech().get(word, "x")) for word in segment(text)]


@cache
def _segmenter() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its source has outdated escapes
        with required_packages():
            import jieba

    jieba.setLogLevel(logging.CRITICAL)
    segmenter = jieba.Tokenizer()
    with suppress(OSError):  # its own default is a folder that all users share
        cache_folder().mkdir(parents=True, exist_ok=True)
        segmenter.tmp_dir = str(cache_folder())
    return segmenter


@cache
def _parts_of_speech() -> dict[str, str]:
    with _segmenter().get_dict_file() as file:
        return {word: tag for word, _, tag in map(str.split, file.read().decode().splitlines())}

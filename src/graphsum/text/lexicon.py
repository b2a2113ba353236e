"""The word lists that ship with the package."""

from configparser import ConfigParser
from functools import cache
from importlib.resources import files


def word_lists(section: str) -> dict[str, list[str]]:
    """A section of word_lists.ini, in its order."""
    return {name: words.split() for name, words in _sections()[section].items()}


def word_set(section: str, name: str) -> frozenset[str]:
    return frozenset(_sections()[section][name].split())


def unknown_to(rules_version: int) -> list[str]:
    """The entries that came after checkpoints of that version were stored."""
    return word_lists("unknown to rules_version").get(str(rules_version), [])


@cache
def stop_words() -> frozenset[str]:
    """English and Chinese. The folder's README says where they are from."""
    return frozenset(f"{_read('stop_words/english.txt')} {_read('stop_words/chinese.txt')}".split())


@cache
def _sections() -> ConfigParser:
    parser = ConfigParser(interpolation=None)
    parser.read_string(_read("word_lists.ini"))
    return parser


def _read(name: str) -> str:
    return files("graphsum.text").joinpath(name).read_text("utf-8")

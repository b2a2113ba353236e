"""What a sentence rewriter trains on: source sentences, each with its form in a reference."""

import re
from collections.abc import Iterator
from dataclasses import replace

from graphsum.corpus import Cluster
from graphsum.data.grounding import (
    SHARD_RULES,
    analysed,
    is_whole,
    share,
    terms_of,
    without_false_credit,
)
from graphsum.text import Tokenizer
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.sentences import ends_sentence, split_sentences
from graphsum.text.specifics import Specifics
from graphsum.text.words import WORD

LEAST_FOUND = 0.7  # share of the rewritten sentence's terms that its source must have
LEAST_KEPT = 0.35  # and the other way round
FEWEST_TERMS = 4

_PRONOUNS = frozenset({"he", "she", "they", "him", "them", "it"})
_CREDITED = re.compile(r"\b(?:tells|told|per|according to|via) (?:the )?(\w+)|(\w+) reports\b")
_ONLY_QUOTED = re.compile(r'["“].*["”]')


def sentence_pairs(cluster: Cluster, tokenizer: Tokenizer) -> Iterator[Cluster]:
    """Each as a cluster of one sentence. Most sentences of a reference have no single source."""
    lines = (line for document in cluster.documents for line in split_paragraphs(document))
    sources = {s: terms_of(s) for line in lines for s in split_sentences(line) if ends_sentence(s)}
    for number, written in enumerate(split_sentences(" ".join(cluster.references))):
        wanted = terms_of(written)
        source = max(sources, key=lambda s: len(sources[s] & wanted), default="")
        target = without_false_credit(written, terms_of(source))
        if _is_rewriting(source, target, tokenizer):
            name = f"{cluster.id}.{number}"
            yield replace(cluster, id=name, documents=(source,), references=(target,), graph=None)


def _is_rewriting(source: str, target: str, tokenizer: Tokenizer) -> bool:
    """Whether `target` changes the wording, and teaches neither to invent nor to be vague."""
    if len(terms_of(target)) < FEWEST_TERMS or share(target, terms_of(source)) < LEAST_FOUND:
        return False
    had, has = (WORD.findall(text.lower()) for text in (source, target))
    had_marks, has_marks = (analysed(text).quotations.marks for text in (source, target))
    added = {*has} - {*had}
    credited = {word for match in _CREDITED.findall(target.lower()) for word in match}
    return (
        had != has
        and share(source, terms_of(target)) >= LEAST_KEPT
        and is_whole(target)
        and not _ONLY_QUOTED.fullmatch(target)
        and has_marks <= had_marks + had_marks % 2
        and not added & (_PRONOUNS | credited)
        and not any(Specifics([source], SHARD_RULES).lacked(target))
        # In a lower-cased corpus, a name shows only by being rare.
        and all(len(tokenizer.encode(word)) == 1 for word in added)
    )

"""Ids as the text that they spell, for the rules that are about words."""

from functools import lru_cache

from graphsum.text.tokenizer import Tokenizer, WordRole

Chunk = tuple[int, ...]  # the ids since the last space


class Speller:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.roles = tokenizer.word_roles()
        self.marks = {tokenizer.start_id, tokenizer.end_id, tokenizer.break_id}
        # Half a character's bytes decode to U+FFFD.
        self.text = lru_cache(1 << 16)(lambda ids: tokenizer.decode(ids).rstrip("\ufffd"))

    def advance(self, chunk: Chunk, token: int) -> tuple[str, Chunk]:
        """The text that `token` has closed, if any, and the chunk that is open after it."""
        if token in self.marks:
            return self.text(chunk), ()
        if self.roles[token] is WordRole.EXTENDS:
            return "", (*chunk, token)
        return self.text(chunk), (token,)

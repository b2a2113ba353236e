"""Text to sentences."""

import sentencex


def split_sentences(text: str) -> list[str]:
    """The sentences as written, without the space around them. A line break also ends one."""
    sentences = (s for line in text.splitlines() for s in sentencex.segment("en", line))
    return list(filter(None, map(str.strip, sentences)))

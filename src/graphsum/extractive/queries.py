"""Whether some sentences have anything to say to a query."""

from collections.abc import Sequence

from graphsum.extractive.passages import Passage
from graphsum.text.terms import content_terms

LEAST_FOUND = 0.5  # share of the query's terms that the sentences must have
ASKING = """tell say said happen happened know known mean think anything something much many long
get got make made take took give given go going went could would news information details summary"""


def answers(sentences: Sequence[Passage], query: str) -> bool:
    asked, asking, *found = content_terms([query, ASKING, *(s.text for s in sentences)])
    wanted = set(asked) - set(asking) or set(asked)
    return bool(wanted) and len(wanted & set().union(*found)) >= LEAST_FOUND * len(wanted)

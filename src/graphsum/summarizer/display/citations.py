"""How every form of a summary names its sources. A document's number is its place in the input."""

from graphsum.extractive import Passage
from graphsum.summarizer.summary import Sentence, Source, Summary, VerifiedSentence

DOUBT = "[?]"
DOUBT_EXPLAINED = f"Each sentence was checked against the documents; {DOUBT} marks a doubtful one."
STRAYS = "Left out, as part of no story told here"
DISAGREEMENTS = "The sources seem to disagree"
MOST_LISTED = 20  # of more documents than this, only the cited ones are listed


def number(document: int) -> str:
    return f"[{document + 1}]"


def label(summary: Summary, document: int) -> str:
    return f"{number(document)} {summary.documents[document].name}"


def place(summary: Summary, source: Source | Passage) -> str:
    return f"{summary.documents[source.document].name} ¶{source.paragraph + 1}"


def cited_by(sentence: Sentence) -> list[int]:
    return sorted({source.document for source in sentence.sources})


def is_doubtful(sentence: Sentence) -> bool:
    return isinstance(sentence, VerifiedSentence) and sentence.doubtful


def is_verified(summary: Summary) -> bool:
    return any(isinstance(sentence, VerifiedSentence) for sentence in summary.sentences)


def listed(summary: Summary) -> list[int]:
    """The documents in the list of sources. Strays have a list of their own."""
    related = _related(summary)
    return sorted(related if len(related) <= MOST_LISTED else _cited(summary))


def unlisted_note(summary: Summary) -> str:
    count = len(_related(summary).difference(listed(summary)))
    return f"Not cited: {count:,} more document{'s' * (count > 1)}." if count else ""


def why_empty(summary: Summary) -> str:
    return f"No summary: {summary.problem or 'the model wrote nothing'}."


def _related(summary: Summary) -> set[int]:
    return set(range(len(summary.documents))).difference(summary.strays)


def _cited(summary: Summary) -> set[int]:
    disputed = {passage.document for group in summary.disagreements for passage in group}
    return disputed.union(*map(cited_by, summary.sentences))

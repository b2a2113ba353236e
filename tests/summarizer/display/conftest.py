import pytest

from graphsum.extractive import Passage
from graphsum.summarizer.summary import Section, Sentence, Source, SourceDocument, Summary

TEXTS = {
    "post.txt": ("A storm flooded 400 homes.", "The ferry stopped."),
    "sky.txt": ("A comet was found.",),
    "soup.txt": ("Boil the leeks.",),
    "courier.txt": ("Schools closed.", "A storm flooded 450 homes."),
}


@pytest.fixture
def two_stories():
    """A summary with two stories, a stray and a disagreement."""
    return Summary(
        "news",
        (
            Sentence("A storm flooded 400 homes.", (Source(3, 1), Source(0, 0), Source(0, 1))),
            Sentence("The ferry stopped.", (Source(0, 1),)),
            Sentence("Schools closed.", (Source(3, 0),)),
            Sentence("A comet was found.", (Source(1, 0),)),
        ),
        tuple(SourceDocument(name, paragraphs, 9, 9) for name, paragraphs in TEXTS.items()),
        stories=((0, 3), (1,), (2,)),
        sections=(Section("Flood", (0, 3), (2, 1)), Section("Comet", (1,), (1,))),
        disagreements=(
            (Passage(TEXTS["post.txt"][0], 0, 0), Passage(TEXTS["courier.txt"][1], 3, 1)),
        ),
    )

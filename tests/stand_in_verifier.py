"""A verifier that needs no download, for the quick tests of the models that check their writing."""

import pytest

from graphsum.evaluation.support import Verdict


class StandInVerifier:
    """A claim is supported if its words stand in a row in its evidence."""

    def __init__(self, hardware):
        pass

    def judge(self, claims, sources):
        return [
            Verdict(float(any(claim[:-1] in s.text for s, _ in found.sentences)), found)
            for claim, found in zip(claims, map(sources.evidence, claims), strict=True)
        ]

    def relations(self, pairs):
        return [""] * len(pairs)


@pytest.fixture(scope="module", autouse=True)
def stand_in_verifier():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("graphsum.summarizer._verifier", StandInVerifier)
        yield

"""A stored sentence rewriter selects the sentences that its release did.

`selected.json` was computed with the released code. Never record it again.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from graphsum.extractive import Passage
from graphsum.inference.rewriting import SentenceRewriter
from graphsum.text.units import Units

HERE, EXAMPLES = Path(__file__).parent / "version_1", Path(__file__).parents[2] / "examples"
CASES = json.loads((HERE / "selected.json").read_bytes())


class Salience:
    """Arbitrary scores, of which a unit's second may be higher than its first."""

    def expectations(self, sentences):
        keys = Units.of([sentence.text for sentence in sentences]).keys.tolist()
        return {key: [key % 7 / 7, key % 5 / 9][: keys.count(key)] for key in keys}


def paragraphs_of(source):
    if source == "messy":
        texts = (HERE / "messy.txt").read_text("utf-8").split("\n\n")
    else:
        texts = [path.read_text("utf-8") for path in sorted((EXAMPLES / source).glob("*.txt"))]
    lines = [(n, line) for n, text in enumerate(texts) for line in text.splitlines() if line]
    return [Passage(line, document, place) for place, (document, line) in enumerate(lines)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['source']}-{case['words']}")
def test_version_1_selects_the_same_sentences(case):
    generator = SimpleNamespace(
        settings=SimpleNamespace(rules_version=1),
        tokenizer=None,
        salience=Salience() if case["salience"] else None,
    )
    paragraphs = paragraphs_of(case["source"])
    selected = SentenceRewriter(generator).select(paragraphs, case["words"], case["query"])
    assert [f"{s.paragraph}:{s.text[:8]}:{len(s.text)}" for s in selected] == case["selected"]

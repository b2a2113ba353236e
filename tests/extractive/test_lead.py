import json
import random

from graphsum.extractive import lead, share_budget


def test_what_a_short_document_leaves_goes_to_the_others():
    assert lead(["a", "bcdefg", "", "hijklm"], 8) == ["a", "bcde", "", "hij"]


def test_the_budget_is_spent_in_full_and_evenly():
    rng = random.Random(0)
    for _ in range(500):
        lengths, budget = rng.choices(range(20), k=rng.randrange(12)), rng.randrange(60)
        shares = share_budget(lengths, budget)
        assert sum(shares) == min(budget, sum(lengths))
        for share, length in zip(shares, lengths, strict=True):
            assert share == length or max(shares) - 1 <= share < length


def test_the_releases_shares_follow_from_its_short_documents(shared):
    examples = json.loads((shared / "data/multinews-full/raw.preprocessed.json").read_bytes())
    for shares in (e["number_of_textual_units"] for e in examples if len(e["src"]) == 30):
        assert share_budget([99 if n == max(shares) else n for n in shares], 30) == shares

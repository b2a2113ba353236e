"""Which words and word pairs of a cluster its reference will have, learned by gradient boosting.

ROUGE counts a unit's k-th use as a hit if the reference has it k times or more. The model gives the
probability of that, so the expected ROUGE of any text is a sum.
"""

"""What the model sees of each unit of a cluster. Stored models depend on the columns' order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphsum.extractive import Passage
from graphsum.extractive.salience.priors import Priors, tallied
from graphsum.text.units import Keys, Units, counts_in, place_in_run

MOST_USES = 20  # of one unit; further ones are worth nothing

Column = NDArray[Any]


class Rows(NamedTuple):
    """One for each unit's first use in a summary, its second, and so on as far as it occurs."""

    keys: Keys
    features: NDArray[np.float32]
    hits: NDArray[np.bool_]  # whether the reference uses the unit that often


def rows_of(sentences: Sequence[Passage], priors: Priors, reference: str | None = None) -> Rows:
    """With a `reference`, the cluster is one of those that `priors` counted."""
    units = Units.of([sentence.text for sentence in sentences])
    keys, first_use, unit, count = np.unique(
        units.keys, return_index=True, return_inverse=True, return_counts=True
    )
    wanted = counts_in(reference or "", keys)
    seen, kept, uses = priors.look_up(keys, None if reference is None else tallied(wanted)).T
    keep_rate = np.where(seen > 0, (kept + 0.1) / (seen + 1), np.nan)

    def over_uses(reduce: np.ufunc, of_each_word: Column) -> Column:
        values = of_each_word[units.first].astype(np.float64)[unit.argsort(kind="stable")]
        return reduce.reduceat(values, count.cumsum() - count)

    sentence, word = units.sentence_of_word, unit[: len(units.words)]
    documents = np.array([passage.document for passage in sentences])
    document = documents[sentence]
    in_documents = np.bincount(np.unique([unit, document[units.first]], axis=1)[0])
    sentence_words = np.maximum(np.bincount(sentence, minlength=len(sentences)), 1)

    def sentence_mean(of_each_unit: Column) -> Column:
        return (np.bincount(sentence, of_each_unit[word], len(sentences)) / sentence_words)[
            sentence
        ]

    rarity = 1 / np.log(seen + 3)
    of_words = {  # the columns that a pair also has for each of its words
        "count": count,
        "documents": in_documents,
        "seen": seen,
        "keep rate": keep_rate,
        "capitalised": over_uses(np.add, np.array([w[0].isupper() for w in units.words])) / count,
        "letters": over_uses(np.add, np.array([len(w) * w.isalpha() for w in units.words])) / count,
    }
    place = place_in_run(document)
    quotes = np.array([any(mark in passage.text for mark in '"“”') for passage in sentences])
    columns = [
        units.first[first_use] != units.second[first_use],
        count,
        in_documents,
        in_documents / len(set(document)),
        seen,
        keep_rate,
        uses / np.maximum(kept, 1),
        over_uses(np.minimum, place),
        over_uses(np.add, place) / count,
        over_uses(np.minimum, place_in_run(documents)[sentence]),
        over_uses(np.minimum, place_in_run(sentence)),
        over_uses(np.minimum, document),
        over_uses(np.maximum, np.bincount(document)[document]),
        over_uses(np.maximum, sentence_words[sentence]),
        over_uses(np.add, quotes[sentence]) / count,
        # Its best sentence: one that is like summaries, that other documents share, on the topic.
        over_uses(np.maximum, sentence_mean(np.nan_to_num(keep_rate, nan=0.3))),
        over_uses(np.maximum, sentence_mean((in_documents > 1) * rarity)),
        over_uses(np.maximum, sentence_mean(np.log(count) * rarity)),
        np.full(len(keys), len(word)),
        np.full(len(keys), len(set(document))),
        *(values[word[units.first[first_use]]] for values in of_words.values()),
        *(values[word[units.second[first_use]]] for values in of_words.values()),
    ]
    owner = np.repeat(np.arange(len(keys)), np.minimum(count, MOST_USES))
    earlier_uses = place_in_run(owner)
    features = np.column_stack([earlier_uses, *(column[owner] for column in columns)])
    return Rows(keys[owner], features.astype(np.float32), wanted[owner] > earlier_uses)

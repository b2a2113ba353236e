"""Which words and word pairs of a cluster its reference will have, learned by gradient boosting.

ROUGE counts a unit's k-th use as a hit if the reference has it k times or more. The model gives the
probability of that, so the expected ROUGE of any text is a sum.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from graphsum.corpus import Cluster
from graphsum.extractive.hits import PAIR_WEIGHT
from graphsum.extractive.passages import Indices, Passage, greedy, sentences_of
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError, required_packages
from graphsum.runtime.files import atomic_file
from graphsum.runtime.identity import stamp
from graphsum.settings.data import SalienceChoice
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.quotations import MARKS
from graphsum.text.sentences import ends_sentence
from graphsum.text.units import WORD, Keys, Units, counts_in, place_in_run

RAREST = 3  # clusters; a unit that fewer have is unknown
MOST_UNITS = 40_000_000  # that are counted at a time, in 0.8 GB; then the rarest are forgotten
MERGED_AT_ONCE = 3_000_000  # units

# [units, 3]: the clusters that have it, those whose reference does, and its uses there
Counts = NDArray[np.int32]

MOST_USES = 20  # of one unit; further ones score nothing

Column = NDArray[Any]

# Tuned on the validation set of Multi-News-500.
BREVITY = 0.75  # a passage's expected hits are divided by its words to this power
FRAGMENT = 0.9  # what is left of the score of a heading, or of a sentence that was cut
SAME = 0.7  # share of a passage's units in a chosen one, over which it only repeats that

Expectations = Mapping[int, Sequence[float]]  # a unit's key -> the score of each of its uses

SAMPLE_CHARACTERS = 15_000_000  # some 5 million rows, in 0.7 GB
TREES = 300
BOOSTING = {"objective": "binary", "learning_rate": 0.1, "num_leaves": 63, "min_data_in_leaf": 100}
BOOSTING |= {"max_bin": 63, "deterministic": True, "force_row_wise": True, "verbosity": -1}

NAME = "salience"  # its --model_name
FILE = f"{NAME}.safetensors"
VERSION = 1


class Priors(NamedTuple):
    """What the training corpus says of each unit."""

    keys: Keys  # sorted
    counts: Counts

    @classmethod
    def of_cluster(cls, documents: Sequence[str], reference: str) -> "Priors":
        keys = np.unique(Units.of(documents).keys)
        return cls(keys, tallied(counts_in(reference, keys)))

    @classmethod
    def total(cls, parts: Iterable["Priors"], in_full: Iterable["Priors"] = ()) -> "Priors":
        """Exact up to MOST_UNITS. Those `in_full` are read last, and none of theirs is lost."""
        whole = cls(np.zeros(0, np.uint64), np.zeros((0, 3), np.int32))
        for more in _merged(parts):
            whole = whole.plus(more)
            if len(whole.keys) > MOST_UNITS:
                first_over = np.partition(whole.counts[:, 0], -MOST_UNITS - 1)[-MOST_UNITS - 1]
                whole = whole.seen_in(first_over + 1)
        for more in _merged(in_full):
            whole = whole.plus(more)
        return whole.seen_in(RAREST)

    def plus(self, other: "Priors") -> "Priors":
        places = np.searchsorted(self.keys, other.keys)
        new = places == np.searchsorted(self.keys, other.keys, "right")
        keys = np.insert(self.keys, places[new], other.keys[new])
        counts = np.insert(self.counts, places[new], 0, axis=0)
        counts[np.searchsorted(keys, other.keys)] += other.counts
        return Priors(keys, counts)

    def seen_in(self, clusters: int) -> "Priors":
        """The units that at least so many have."""
        common = self.counts[:, 0] >= clusters
        return Priors(self.keys[common], self.counts[common])

    def look_up(self, keys: Keys, left_out: Counts | None = None) -> Counts:
        """A training cluster leaves out its own share, or its prior would tell its answer."""
        counts = np.zeros((len(keys), 3), np.int32)
        places = np.searchsorted(self.keys, keys)
        known = places < np.searchsorted(self.keys, keys, "right")
        counts[known] = self.counts[places[known]]
        if left_out is not None:
            counts -= left_out
        return counts * (counts[:, :1] >= RAREST)


def _merged(parts: Iterable[Priors]) -> Iterator[Priors]:
    """The sum of each run of parts that has MERGED_AT_ONCE units, and of the rest."""
    remaining = iter(parts)
    for first in remaining:
        run, size = [first], len(first.keys)
        while size < MERGED_AT_ONCE and (part := next(remaining, None)):
            run.append(part)
            size += len(part.keys)
        keys, counts = (np.concatenate(arrays) for arrays in zip(*run, strict=True))
        order = keys.argsort()
        keys, counts = keys[order], counts[order]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        yield Priors(keys[starts], np.add.reduceat(counts, starts, dtype=np.int32))


def tallied(uses_in_reference: NDArray[np.int64]) -> Counts:
    """One cluster's share of the priors."""
    columns = np.ones_like(uses_in_reference), uses_in_reference > 0, uses_in_reference
    return np.column_stack(columns).astype(np.int32)


class Rows(NamedTuple):
    """One for each unit's first use in a summary, its second, and so on as far as it occurs."""

    keys: Keys
    features: NDArray[np.float32]
    hits: NDArray[np.bool_]  # whether the reference uses the unit that often


def rows_of(sentences: Sequence[Passage], priors: Priors, reference: str | None = None) -> Rows:
    """Stored models depend on the columns, and on their order.

    With a `reference`, the cluster is one of those that `priors` counted.
    """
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
    quotes = np.array([any(mark in passage.text for mark in MARKS) for passage in sentences])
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


@dataclass(frozen=True)
class SalienceModel:
    priors: Priors
    trees: str  # in LightGBM's text format

    def expectations(self, passages: Sequence[Passage]) -> Expectations:
        found = defaultdict(list)
        if any(WORD.search(passage.text) for passage in passages):
            rows = rows_of(passages, self.priors)
            chances = self._booster.predict(rows.features, num_threads=1)
            score = chances * np.where(rows.features[:, 1], PAIR_WEIGHT, 1)
            for key, value in zip(rows.keys.tolist(), score.tolist(), strict=True):
                found[key].append(value)
        return dict(found)

    def summary(self, sentences: Sequence[Passage], budget: int) -> list[Passage]:
        """The best sentences that fit. The document that opens best comes first."""
        expected = self.expectations(sentences)
        order = pick(sentences, expected, [sentence.words for sentence in sentences], budget)
        runs = [list(run) for _, run in groupby(sorted(order), lambda i: sentences[i].document)]
        runs.sort(key=lambda run: order.index(run[0]))
        return [sentences[index] for run in runs for index in run] or [sentences[0].cut(budget)]

    def best_passages(self, passages: Sequence[Passage], count: int) -> list[int]:
        """The indices of the best `count` passages, in their own order."""
        return sorted(pick(passages, self.expectations(passages), [1] * len(passages), count))

    @cached_property
    def _booster(self) -> Any:
        with required_packages():
            import lightgbm

        return lightgbm.Booster(model_str=self.trees)


def pick(
    passages: Sequence[Passage], expected: Expectations, costs: Sequence[int], budget: int
) -> list[int]:
    """Take the passage that adds most for its length, until none fits. Repeats are left out."""
    units = [Counter(Units.of([passage.text]).keys.tolist()) for passage in passages]
    used, chosen, repeats = Counter[int](), list[int](), set[int]()

    def score(index: int) -> float:
        uses = units[index].items()
        hits = sum(sum(expected.get(key, ())[used[key] : used[key] + n]) for key, n in uses)
        whole = 1 if ends_sentence(passages[index].text) else FRAGMENT
        return whole * hits / max(passages[index].words, 1) ** BREVITY

    def gains(candidates: Indices) -> list[float]:
        return [-np.inf if index in repeats else score(index) for index in candidates.tolist()]

    for best in greedy(gains, costs, budget):
        if best in repeats:
            break
        chosen.append(best)
        used += units[best]
        repeats |= {
            i for i, own in enumerate(units) if (own & units[best]).total() > SAME * own.total()
        }
    return chosen


def fit(clusters: Iterable[Cluster], threads: int, seed: int) -> SalienceModel:
    """One pass for the priors, then boosting on a sample."""
    with required_packages():
        import lightgbm

    sample = _Sample(seed)
    with progress_bar() as bar:
        usable = filter(_is_usable, bar.track(clusters, description="Counting"))
        # A sampled cluster will take its own share out again, so the priors must hold all of it.
        priors = Priors.total(map(_share, sample.passed_over(usable)), sample.shares())
    if not sample.clusters:
        raise UserError("no cluster has both text and a reference; check the corpus's columns")
    log.info(f"counted {sample.offered:,} clusters; boosting on {len(sample.clusters):,} of them")
    rows = [
        rows_of(sentences_of(list(map(split_paragraphs, c.documents))), priors, c.references[0])
        for c in sample.clusters
    ]
    data = lightgbm.Dataset([r.features for r in rows], np.concatenate([r.hits for r in rows]))
    booster = lightgbm.train(BOOSTING | {"num_threads": threads, "seed": seed}, data, TREES)
    return SalienceModel(priors, booster.model_to_string())


def _is_usable(cluster: Cluster) -> bool:
    return bool(cluster.references) and any(map(WORD.search, cluster.documents))


def _share(cluster: Cluster) -> Priors:
    return Priors.of_cluster(cluster.documents, cluster.references[0])


class _Sample:
    """A reservoir, as large as the first clusters that fill SAMPLE_CHARACTERS."""

    def __init__(self, seed: int) -> None:
        self.clusters: list[Cluster] = []
        self.offered, self._room, self._random = 0, SAMPLE_CHARACTERS, np.random.default_rng(seed)

    def passed_over(self, clusters: Iterable[Cluster]) -> Iterator[Cluster]:
        """Draw the sample, and yield every cluster that does not stay in it."""
        for cluster in clusters:
            self.offered += 1
            if self._room > 0:
                self.clusters.append(cluster)
                self._room -= sum(map(len, cluster.documents))
            elif (place := self._random.integers(self.offered)) < len(self.clusters):
                yield self.clusters[place]
                self.clusters[place] = cluster
            else:
                yield cluster

    def shares(self) -> Iterator[Priors]:
        """Of the sample as it is when the first is asked for."""
        yield from map(_share, self.clusters)


def holds_salience(folder: Path) -> bool:
    return (folder / FILE).is_file()


def write_salience(folder: Path, model: SalienceModel) -> None:
    """As one safetensors file, with no pickle."""
    tensors = model.priors._asdict() | {"trees": np.frombuffer(model.trees.encode(), np.uint8)}
    header = {"salience_version": str(VERSION), "sha256": _checksum(model)}
    with atomic_file(folder / FILE) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, header))


def chosen_salience(settings: SalienceChoice, purpose: str) -> SalienceModel:
    if not settings.salience:
        raise UserError(f"{purpose} needs --salience, the folder of `train --model_name {NAME}`")
    return read_salience(Path(settings.salience))


def read_salience(folder: Path) -> SalienceModel:
    """Read once in each process, however often it is asked for."""
    if not holds_salience(folder):
        raise UserError(f"{folder} has no {FILE}; make one with `train --model_name salience`")
    return _read(folder / FILE, stamp(folder / FILE))


@lru_cache(maxsize=2)
def _read(path: Path, _stamp: object) -> SalienceModel:
    damaged = UserError(f"{path} is cut or damaged; restore it, or train it again")
    try:
        with safe_open(path, "np") as file:
            header = file.metadata() or {}
            version = int(header["salience_version"])
            if version == VERSION:
                keys, counts, trees = map(file.get_tensor, ("keys", "counts", "trees"))
                model = SalienceModel(Priors(keys, counts), trees.tobytes().decode())
    except (SafetensorError, KeyError, ValueError):
        raise damaged from None
    if version != VERSION:
        raise UserError(
            f"{path} has format {version}, and this GraphSum reads {VERSION}; upgrade it"
        )
    if header.get("sha256") != _checksum(model):
        raise damaged
    return model


def _checksum(model: SalienceModel) -> str:
    parts = model.priors.keys.tobytes(), model.priors.counts.tobytes(), model.trees.encode()
    return hashlib.sha256(b"".join(parts)).hexdigest()

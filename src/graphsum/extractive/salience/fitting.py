"""Training the model: one pass for the priors, then boosting on a sample."""

from collections.abc import Iterable

import numpy as np

from graphsum.corpus import Cluster
from graphsum.extractive import sentences_of
from graphsum.extractive.salience.features import rows_of
from graphsum.extractive.salience.model import SalienceModel
from graphsum.extractive.salience.priors import Priors
from graphsum.runtime.console import log, progress_bar
from graphsum.runtime.errors import UserError
from graphsum.text.paragraphs import split_paragraphs
from graphsum.text.units import WORD

SAMPLE_CHARACTERS = 15_000_000  # some 5 million rows, in 0.7 GB
TREES = 300
BOOSTING = {"objective": "binary", "learning_rate": 0.1, "num_leaves": 63, "min_data_in_leaf": 100}
BOOSTING |= {"max_bin": 63, "deterministic": True, "force_row_wise": True, "verbosity": -1}


def fit(clusters: Iterable[Cluster], threads: int, seed: int) -> SalienceModel:
    import lightgbm

    sample = _Sample(seed)
    with progress_bar() as bar:
        usable = filter(_is_usable, bar.track(clusters, description="Counting"))
        seen = map(sample.offer, usable)
        priors = Priors.total(Priors.of_cluster(c.documents, c.references[0]) for c in seen)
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


class _Sample:
    """A reservoir, as large as the first clusters that fill SAMPLE_CHARACTERS."""

    def __init__(self, seed: int) -> None:
        self.clusters: list[Cluster] = []
        self.offered, self._room, self._random = 0, SAMPLE_CHARACTERS, np.random.default_rng(seed)

    def offer(self, cluster: Cluster) -> Cluster:
        self.offered += 1
        if self._room > 0:
            self.clusters.append(cluster)
            self._room -= sum(map(len, cluster.documents))
        elif (place := self._random.integers(self.offered)) < len(self.clusters):
            self.clusters[place] = cluster
        return cluster

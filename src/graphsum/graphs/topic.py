"""The topic graph: the cosine of topic mixtures, from an LDA model of the one cluster."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphsum.runtime.errors import required_packages
from graphsum.text.terms import paragraph_terms


def topic_graph(paragraphs: Sequence[str], num_topics: int) -> NDArray[np.float64]:
    with required_packages():
        from gensim.corpora import Dictionary
        from gensim.models import LdaModel

    terms = paragraph_terms(paragraphs)
    dictionary = Dictionary(terms)
    bags = [dictionary.doc2bow(paragraph) for paragraph in terms]
    has_terms = np.array([bool(bag) for bag in bags])
    if num_topics == 1 or len(dictionary) < 2:  # nothing to tell apart, and no prior to learn
        return np.outer(has_terms, has_terms).astype(np.float64)
    model = LdaModel(
        bags,
        num_topics,
        dictionary,
        alpha="auto",
        eta="auto",
        eval_every=None,
        random_state=0,
        dtype=np.float64,
    )
    mixtures = np.empty((len(bags), num_topics))
    for row, bag in enumerate(bags):
        # From different random starts, even identical paragraphs settle on different topics.
        model.random_state.seed(0)
        mixtures[row] = model.inference([bag])[0][0]
    mixtures *= has_terms[:, None] / np.linalg.norm(mixtures, axis=1, keepdims=True)
    return np.asarray(mixtures @ mixtures.T)

"""Published scores. None of these was measured by this project."""

from graphsum.evaluation.rouge import METRICS

PAPER, RELEASE = "GraphSum, paper", "GraphSum, release"

# In the order of METRICS. All but RELEASE are from Li et al. 2020. Judging by their magnitudes,
# its "summary-level" ROUGE-L is rougeL, and its "sentence-level" one is rougeLsum.
_TABLES: dict[str, dict[str, tuple[float | None, ...]]] = {
    "multinews": {
        "Lead": (41.24, 12.91, 18.84),
        "LexRank": (41.01, 12.69, 18.00),
        "PG-BRNN": (43.77, 15.38, 20.84),
        "Hi-MAP": (44.17, 16.05, 21.38),
        "Flat Transformer": (44.32, 15.11, 20.50),
        "RoBERTa + Flat Transformer": (44.26, 16.22, 22.37, 40.64),
        "Hierarchical Transformer": (42.36, 15.27, 22.08),
        PAPER: (45.02, 16.69, 22.50, 41.11),
        "GraphSum + RoBERTa, similarity": (45.93, 17.33, 23.33, 42.02),
        "GraphSum + RoBERTa, topic": (46.07, 17.42, 23.21, 42.22),
        "GraphSum + RoBERTa, discourse": (45.87, 17.56, 23.39, 42.00),
        RELEASE: (45.71, 17.12, None, 41.99),
    },
    "wikisum": {
        "Lead": (38.22, 16.85, 26.89),
        "LexRank": (36.12, 11.67, 22.52),
        "Flat Transformer": (40.56, 25.35, 34.73),
        "BERT + Flat Transformer": (41.49, 25.73, 35.59),
        "XLNet + Flat Transformer": (40.85, 25.29, 35.20),
        "RoBERTa + Flat Transformer": (42.05, 27.00, 36.56, 40.05),
        "T-DMCA": (40.77, 25.60, 34.90),
        "Hierarchical Transformer": (41.53, 26.52, 35.76),
        PAPER: (42.63, 27.70, 36.97, 40.13),
        "GraphSum + RoBERTa": (42.99, 27.83, 37.36, 40.97),
        RELEASE: (43.23, 27.25, None, 40.99),
    },
}


def published_scores(dataset: str) -> dict[str, dict[str, float]]:
    """By system and metric. What was not published is left out."""
    return {
        system: {metric: value for metric, value in zip(METRICS, row, strict=False) if value}
        for system, row in _TABLES[dataset].items()
    }

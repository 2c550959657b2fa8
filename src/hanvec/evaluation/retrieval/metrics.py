"""The metrics of one ranking, as trec_eval defines them."""

from collections.abc import Mapping

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.evaluation.retrieval.search import rank_documents

METRIC_NAMES = ("nDCG@10", "MRR@10", "recall@100")
_TOP_COUNT = 10
_RECALL_COUNT = 100
_DISCOUNTS = 1 / np.log2(np.arange(2, _TOP_COUNT + 2))


def _compute_dcg(gains: list[float]) -> float:
    return float(np.dot(gains[:_TOP_COUNT], _DISCOUNTS[: len(gains)]))


def compute_metrics(scores: Float32Array, grades: Mapping[int, float]) -> tuple[float, ...]:
    """Return METRIC_NAMES for each document's `scores`, and the relevant documents' `grades`."""
    ranking = rank_documents(scores, _RECALL_COUNT).tolist()
    gains = [grades.get(document_id, 0.0) for document_id in ranking]
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain]
    return (
        _compute_dcg(gains) / _compute_dcg(sorted(grades.values(), reverse=True)),
        1 / ranks[0] if ranks and ranks[0] <= _TOP_COUNT else 0.0,
        len(ranks) / len(grades),
    )

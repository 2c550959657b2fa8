"""The result of a retrieval evaluation. The fields are JSON keys."""

from dataclasses import dataclass
from typing import Literal

from hanvec.core.index_tokens import IndexTokens
from hanvec.evaluation.statistics import Score


@dataclass(frozen=True)
class SystemScores:
    """The search quality with one way of building queries."""

    name: str
    """One of "BM25", "rules", "weighted rules", "expansion" and "refitted expansion"."""
    scores: dict[str, Score]
    """The mean of "nDCG@10", "MRR@10" and "recall@100"."""
    differences: dict[str, Score]
    """The mean paired difference of each metric from that of plain BM25."""
    helped: int
    """The number of queries whose nDCG@10 is higher than with plain BM25."""
    hurt: int


@dataclass(frozen=True)
class RuleEffect:
    """What a pair of synonyms contributes, in either direction, given all the other rules."""

    word: str
    synonym: str
    queries: int
    """The number of queries to which it applies."""
    helped: int
    hurt: int
    difference: float
    """The sum over those queries of nDCG@10 with the pair, minus that without it."""


@dataclass(frozen=True)
class RetrievalResult:
    """The search quality on one set of judged queries."""

    name: str
    index_tokens: IndexTokens
    documents: int
    queries: int
    rules: int
    """The number of words that have a rule in the default export."""
    systems: list[SystemScores]
    """Plain BM25 is the first."""
    helpful_rules: list[RuleEffect]
    """The most helpful is the first."""
    harmful_rules: list[RuleEffect]
    """The most harmful is the first."""
    task: Literal["retrieval"] = "retrieval"

"""The default export as unordered pairs, which a reviewer judges, and their importance."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from hanvec.core.types import Relation
from hanvec.synonyms.review.verdicts import PairKey, Review
from hanvec.synonyms.search_rules import drop_unsupported_terms
from hanvec.synonyms.selection import DEFAULT_PER_WORD, SynonymRule, select_rules
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import SimilaritySource

# The classifier makes errors at every probability, so no pair's risk is taken to be lower.
_MIN_ERROR_PROBABILITY = 0.1


class RulePair(NamedTuple):
    """Two words, of which the rule of the first has the second."""

    first: str
    second: str
    is_mutual: bool
    """Whether the rule of the second word also has the first."""


class PairStatistics(NamedTuple):
    """What a source computes for a pair, regardless of any verdict."""

    score: float | None
    """None if a word has no entry."""
    relation: Relation | None
    counts: tuple[int, int]
    """The corpus frequency of each word; 0 if it has no entry."""

    def compute_importance(self, is_selected: bool) -> float:
        """Return the expected harm of leaving the pair unreviewed, in arbitrary units.

        It is the geometric mean of the counts, times the probability that `is_selected` is wrong.
        """
        probability = min(max(self.score or 0.0, 0.0), 1.0)
        error_probability = 1 - probability if is_selected else probability
        return math.sqrt(math.prod(self.counts)) * max(error_probability, _MIN_ERROR_PROBABILITY)


def list_exported_rules(
    thesaurus: Thesaurus, threshold: float | None, per_word: int = DEFAULT_PER_WORD
) -> list[SynonymRule]:
    """Return the rules of the default Solr export, before their spellings are expanded.

    A `threshold` of None selects only the accepted pairs.
    """
    return drop_unsupported_terms(
        select_rules(thesaurus, thesaurus.review, None, threshold, per_word, for_search=True)
    )


def collect_pairs(rules: Iterable[SynonymRule], review: Review) -> dict[PairKey, RulePair]:
    """Return each pair of `rules` once, under its key in `review`."""
    pairs: dict[PairKey, RulePair] = {}
    for word, synonyms in rules:
        for synonym, _ in synonyms:
            key = review.make_pair_key(word, synonym)
            pair = pairs.setdefault(key, RulePair(word, synonym, is_mutual=False))
            if pair.first != word:
                pairs[key] = pair._replace(is_mutual=True)
    return pairs


def get_count(source: SimilaritySource, word: str) -> int:
    """Return the corpus frequency of `word`, or 0 if `source` has no entry for it."""
    row = source.lexicon.find_row(word, "word")
    return 0 if row is None or row >= len(source.counts) else int(source.counts[row])


def compute_statistics(
    source: SimilaritySource, word_pairs: list[tuple[str, str]]
) -> list[PairStatistics]:
    """Return the statistics of each of `word_pairs` in `source`."""
    relations: list[Relation | None] = [None] * len(word_pairs)
    if isinstance(source, Thesaurus):
        thesaurus = source.without_review()
        scores = thesaurus.look_up_scores(word_pairs)
        relations = thesaurus.find_relations(word_pairs)
    else:
        scores = source.similarities(word_pairs)
    return [
        PairStatistics(score, relation, (get_count(source, first), get_count(source, second)))
        for (first, second), score, relation in zip(word_pairs, scores, relations, strict=True)
    ]

"""The review queue: the pairs that the export writes, then the near misses; and the terms."""

import math
import threading
from collections.abc import Iterable

from hanvec.core.types import Relation
from hanvec.synonyms.exported_pairs import (
    PairStatistics,
    RulePair,
    collect_pairs,
    compute_statistics,
    get_count,
)
from hanvec.synonyms.review.queue_items import (
    Change,
    ItemIndex,
    QueueCounts,
    QueueItem,
    Section,
    Status,
    create_item,
)
from hanvec.synonyms.review.verdicts import PairKey, Review
from hanvec.synonyms.selection import DEFAULT_PER_WORD, select_candidates
from hanvec.synonyms.thesaurus import Thesaurus

# A near miss has at least this fraction of the threshold, and at most this rank in its word's list.
_NEAR_MISS_THRESHOLD_FRACTION = 0.5
_NEAR_MISS_PER_WORD = 2 * DEFAULT_PER_WORD


def _select_pairs(
    thesaurus: Thesaurus, review: Review, threshold: float | None, per_word: int = DEFAULT_PER_WORD
) -> dict[PairKey, RulePair]:
    candidates = select_candidates(thesaurus, None, threshold, per_word, for_search=True)
    return collect_pairs(candidates.items(), review)


class ReviewQueue:
    """The pairs and terms of `thesaurus` to review. Its own review is ignored.

    Args:
        thesaurus: The thesaurus.
        threshold: The resolved threshold of the export; None if it writes only accepted pairs.
        previous: The thesaurus to find changes against; None for the previous build.
    """

    def __init__(
        self, thesaurus: Thesaurus, threshold: float | None, previous: Thesaurus | None = None
    ) -> None:
        self._thesaurus = thesaurus = thesaurus.without_review()
        self._keys = thesaurus.review
        self._keys.cache_keys(thesaurus.entries)
        self._statistics: dict[tuple[str, str], PairStatistics] = {}
        self._indexes: dict[bool, ItemIndex] = {}
        self._lock = threading.Lock()
        self._spelling_by_key = {
            self._keys.make_key(word): word for word in reversed(thesaurus.entries)
        }

        selected = _select_pairs(thesaurus, self._keys, threshold)
        if threshold is None:
            near_misses = _select_pairs(thesaurus, self._keys, 0.0)
        else:
            near_threshold = min(threshold, threshold * _NEAR_MISS_THRESHOLD_FRACTION)
            near_misses = _select_pairs(thesaurus, self._keys, near_threshold, _NEAR_MISS_PER_WORD)
        previous_pairs = self._find_previous_pairs(previous, threshold)
        self.has_previous = previous_pairs is not None
        """Whether the items have a `change`."""
        self._changes: dict[PairKey, Change] = {}
        if previous_pairs is not None:
            self._changes |= dict.fromkeys(selected.keys() - previous_pairs.keys(), "added")
            self._changes |= dict.fromkeys(previous_pairs.keys() - selected.keys(), "dropped")
        terms = self._read_terms()
        self._selected_keys = selected.keys() | terms.keys()
        self._pairs = self._sort_by_importance((previous_pairs or {}) | near_misses | selected)
        self._terms = self._sort_by_importance(terms)

    def _find_previous_pairs(
        self, previous: Thesaurus | None, threshold: float | None
    ) -> dict[PairKey, RulePair] | None:
        if previous is not None:
            return _select_pairs(previous, self._keys, threshold)
        if "previous_pairs" not in self._thesaurus.artifact.arrays:
            return None
        return {
            self._keys.make_pair_key(*words): RulePair(*words, is_mutual=False)
            for words in sorted(self._thesaurus.previous_pairs)
        }

    def _read_terms(self) -> dict[PairKey, RulePair]:
        """Return the discovered terms that are entries, and record their statistics."""
        arrays = self._thesaurus.artifact.arrays
        terms = {}
        for entry_id, score in zip(
            arrays.get("term_entry_ids", ()), arrays.get("term_entry_scores", ()), strict=True
        ):
            term = self._thesaurus.entries[entry_id]
            counts = (get_count(self._thesaurus, term),) * 2
            known_score = None if math.isnan(score) else float(score)
            self._statistics[term, ""] = PairStatistics(known_score, None, counts)
            terms[self._keys.make_pair_key(term, "")] = RulePair(term, "", is_mutual=False)
        return terms

    def _sort_by_importance(self, pairs: dict[PairKey, RulePair]) -> dict[PairKey, RulePair]:
        importances = {
            key: statistics.compute_importance(key in self._selected_keys)
            for key, statistics in zip(pairs, self.get_statistics(pairs.values()), strict=True)
        }
        return {key: pairs[key] for key in sorted(pairs, key=lambda key: (-importances[key], key))}

    def get_statistics(self, pairs: Iterable[RulePair]) -> list[PairStatistics]:
        """Return the statistics of each of `pairs`, computing those that are not cached."""
        word_pairs = [(pair.first, pair.second) for pair in pairs]
        new_pairs = [words for words in word_pairs if words not in self._statistics]
        new_statistics = compute_statistics(self._thesaurus, new_pairs)
        self._statistics.update(zip(new_pairs, new_statistics, strict=True))
        return [self._statistics[words] for words in word_pairs]

    def list_partners(self, word: str) -> list[str]:
        """Return the other word of each selected pair of `word`."""
        word_key = self._keys.make_key(word)
        pairs = (self._pairs.get(key) for key in sorted(self._selected_keys) if word_key in key)
        return [
            pair.second if self._keys.make_key(pair.first) == word_key else pair.first
            for pair in pairs
            if pair
        ]

    def create_item(self, pair: RulePair, review: Review, rank: int = 0) -> QueueItem:
        """Return the item of any `pair` under `review`, whether or not the queue lists it."""
        return self._create_item(review.make_pair_key(pair.first, pair.second), pair, review, rank)

    def _create_item(self, key: PairKey, pair: RulePair, review: Review, rank: int) -> QueueItem:
        is_selected = key in self._selected_keys
        return create_item(key, pair, rank, is_selected, self._changes.get(key), review)

    def _update_index(self, index: ItemIndex, terms: bool) -> None:
        """Apply the verdicts that `index.review` has received since the last update."""
        review = index.review
        changes = review.list_changes(index.change_count or 0)
        pairs = self._terms if terms else self._pairs
        items = {}
        # A verdict on a term applies to all of its pairs.
        if index.change_count is None or any(not record.second for _, record in changes):
            for rank, (key, pair) in enumerate(pairs.items()):
                items[key] = self._create_item(key, pair, review, rank)
        for change_number, (key, record) in enumerate(changes, index.change_count or 0):
            if terms == bool(record.second) or key in items:
                continue
            rank = index.get_rank(key, default=len(pairs) + change_number)
            pair = pairs.get(key) or RulePair(
                self._spelling_by_key.get(review.make_key(record.first), record.first),
                self._spelling_by_key.get(review.make_key(record.second), record.second),
                is_mutual=False,
            )
            items[key] = self._create_item(key, pair, review, rank)
        for key, item in items.items():
            index.put_item(item, is_listed=key in pairs or item.status != "unreviewed")
        index.change_count = (index.change_count or 0) + len(changes)

    def list_items(
        self, review: Review, *, terms: bool = False
    ) -> tuple[list[QueueItem], QueueCounts]:
        """Return the pairs, or the `terms`, by position, and their counts.

        Each one with a verdict is included. A repeated call processes only the new verdicts.
        """
        with self._lock:
            if terms not in self._indexes or self._indexes[terms].review is not review:
                self._indexes[terms] = ItemIndex(review)
            index = self._indexes[terms]
            self._update_index(index, terms)
            return index.list_items(), index.get_counts()

    def filter_items(
        self,
        items: list[QueueItem],
        *,
        status: Status | None = None,
        section: Section | None = None,
        change: Change | None = None,
        term: str | None = None,
        relation: Relation | None = None,
    ) -> list[QueueItem]:
        """Return those of `items` that match every filter. `term` is a part of either word."""
        for field, value in [("status", status), ("section", section), ("change", change)]:
            if value is not None:
                items = [item for item in items if getattr(item, field) == value]
        if term_key := self._keys.make_key(term or ""):
            items = [item for item in items if term_key in item.key[0] or term_key in item.key[1]]
        if relation is None:
            return items
        statistics = self.get_statistics(item.pair for item in items)
        return [
            item for item, row in zip(items, statistics, strict=True) if row.relation == relation
        ]

"""The items of the review queue, and an index that keeps them ordered and counted."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from hanvec.synonyms.exported_pairs import RulePair
from hanvec.synonyms.review.records import WORD_CACHE_SIZE, VerdictRecord
from hanvec.synonyms.review.verdicts import PairKey, Review
from hanvec.synonyms.search_terms import is_supported

Section = Literal["export", "omitted", "near_miss", "rejected"]
"""In queue order. The default export cannot write a term of an "omitted" pair."""
Status = Literal["unreviewed", "accept", "reject", "one-way"]
Change = Literal["added", "dropped"]

_RANK_BITS = 32
_SECTION_OFFSETS = {name: index << _RANK_BITS for index, name in enumerate(get_args(Section))}
_get_position = attrgetter("position")
_is_supported = lru_cache(WORD_CACHE_SIZE)(is_supported)


class QueueItem(NamedTuple):
    """A pair, or a term if `pair.second` is empty, and its state under a review."""

    key: PairKey
    pair: RulePair
    section: Section
    position: int
    """Increases along the queue. It combines `section` with a rank that no verdict changes."""
    is_selected: bool
    """Whether the export has it unless it is rejected."""
    change: Change | None
    """How the selection differs from that of the previous thesaurus."""
    record: VerdictRecord | None
    status: Status


@dataclass(frozen=True)
class QueueCounts:
    """The progress of the review of the pairs, or of the terms."""

    exported: int
    """The pairs that the export writes now, or the terms that are kept."""
    exported_unreviewed: int
    near_misses: int
    """The unreviewed pairs that the export does not write."""
    accepted: int
    one_way: int
    rejected: int


def _find_section(pair: RulePair, is_selected: bool, status: Status, review: Review) -> Section:
    """Return where `apply_review_to_candidates` and the default Solr export leave a pair."""
    if status == "reject":
        return "rejected"
    if not pair.second:
        return "export"
    if status == "unreviewed":
        if review.is_rejected_term(pair.first) or review.is_rejected_term(pair.second):
            return "rejected"
        if not is_selected:
            return "near_miss"
    return "export" if _is_supported(pair.first) and _is_supported(pair.second) else "omitted"


def create_item(
    key: PairKey,
    pair: RulePair,
    rank: int,
    is_selected: bool,
    change: Change | None,
    review: Review,
) -> QueueItem:
    """Return the item of `pair` under `review`. `rank` is its index in the order of importance."""
    record = review.get_record_by_key(key)
    status: Status = "unreviewed"
    if record and record.verdict != "undecided":
        status = record.verdict
    section = _find_section(pair, is_selected, status, review)
    position = _SECTION_OFFSETS[section] + rank
    return QueueItem(key, pair, section, position, is_selected, change, record, status)


class ItemIndex:
    """The items of a queue under `review`, which is not safe for concurrent use.

    Attributes:
        change_count: How many of the changes of `review` the items reflect; None before the first
            update.
    """

    def __init__(self, review: Review) -> None:
        self.review = review
        self.change_count: int | None = None
        self._item_by_key: dict[PairKey, QueueItem] = {}
        self._sorted_items: list[QueueItem] | None = None
        self._counts: Counter[tuple[bool, Status]] = Counter()

    def get_rank(self, key: PairKey, default: int) -> int:
        """Return the rank of the item with `key`, or `default` if there is none."""
        item = self._item_by_key.get(key)
        return default if item is None else item.position - _SECTION_OFFSETS[item.section]

    def put_item(self, item: QueueItem, *, is_listed: bool) -> None:
        """Remove any item with the key of `item`, and add `item` if `is_listed`."""
        items = self._sorted_items
        if old_item := self._item_by_key.pop(item.key, None):
            self._counts[old_item.section == "export", old_item.status] -= 1
            if items is not None:
                del items[bisect_left(items, old_item.position, key=_get_position)]
        if is_listed:
            self._item_by_key[item.key] = item
            self._counts[item.section == "export", item.status] += 1
            if items is not None:
                items.insert(bisect_left(items, item.position, key=_get_position), item)

    def list_items(self) -> list[QueueItem]:
        """Return the items by position."""
        if self._sorted_items is None:
            self._sorted_items = sorted(self._item_by_key.values(), key=_get_position)
        return self._sorted_items.copy()

    def get_counts(self) -> QueueCounts:
        """Return the counts of the items."""
        counts = self._counts
        return QueueCounts(
            exported=sum(count for (is_exported, _), count in counts.items() if is_exported),
            exported_unreviewed=counts[True, "unreviewed"],
            near_misses=counts[False, "unreviewed"],
            accepted=counts[True, "accept"] + counts[False, "accept"],
            one_way=counts[True, "one-way"] + counts[False, "one-way"],
            rejected=counts[False, "reject"],
        )

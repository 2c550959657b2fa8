"""A user's current verdicts on word pairs and terms, which override the computed scores."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, Self

from hanvec.core.paths import PathLike
from hanvec.core.warnings import warn_caller
from hanvec.synonyms.review.files import REVIEW_FILENAME
from hanvec.synonyms.review.records import (
    WORD_CACHE_SIZE,
    InvalidVerdictError,
    VerdictRecord,
    normalise_review_word,
)
from hanvec.text.normalisation import Normalisation, canonicalise_words

PairKey = tuple[str, str]
"""The canonical forms of two words, in ascending order. For a term, the first is empty."""

_versions = count()


class _Link(NamedTuple):
    """A verdict as it applies to one of its words."""

    other_word: str
    """As written in the review."""
    is_accepted: bool


class Merge(NamedTuple):
    """The effect of a file's verdicts on a review."""

    updates: list[VerdictRecord]
    """The verdicts that replace or add to those of the review."""
    superseded: list[VerdictRecord]
    """The verdicts that contradict a newer verdict, or a rejection that their writer never saw."""


class Review:
    """The current verdict of each pair and term, by its canonical form in `normalisation`.

    `records` apply in order, as in `add_records`. One thread may add records while others read.

    Attributes:
        version: A number that changes with every verdict, and that no other review has.
    """

    def __init__(self, records: Iterable[VerdictRecord], normalisation: Normalisation) -> None:
        self.normalisation = normalisation
        self.version = next(_versions)
        self._records: dict[PairKey, VerdictRecord] = {}
        self._links: dict[str, dict[str, _Link]] = {}
        self._changed_keys: list[PairKey] = []
        self._key_by_word = {"": ""}
        self.add_records(list(records))

    def __len__(self) -> int:
        """The number of pairs and terms that have a verdict other than "undecided"."""
        return sum(record.verdict != "undecided" for record in self.list_records())

    def cache_keys(self, words: Iterable[str]) -> None:
        """Compute the keys of `words` in one batch, which is many times faster than one by one."""
        new_words = list(set(words).difference(self._key_by_word))
        keys = canonicalise_words(list(map(normalise_review_word, new_words)), self.normalisation)
        self._key_by_word.update(zip(new_words, keys, strict=True))

    def make_key(self, word: str) -> str:
        """Return the key that `word` shares with its other scripts, cases and word classes."""
        key = self._key_by_word.get(word)
        if key is None:
            (key,) = canonicalise_words([normalise_review_word(word)], self.normalisation)
            if len(self._key_by_word) < WORD_CACHE_SIZE:
                self._key_by_word[word] = key
        return key

    def make_pair_key(self, first: str, second: str) -> PairKey:
        """Return the key of a pair in either order, or of the term `first` if `second` is ""."""
        first_key, second_key = self.make_key(first), self.make_key(second)
        return (first_key, second_key) if first_key <= second_key else (second_key, first_key)

    def check_distinct_words(self, record: VerdictRecord) -> None:
        """Raise InvalidVerdictError if the words of `record` are spellings of one word."""
        if self.make_key(record.first) == self.make_key(record.second):
            raise InvalidVerdictError(
                f"a verdict requires two different words, not {record.first!r:.40} and "
                f"{record.second!r:.40}"
            )

    def add_records(self, records: Sequence[VerdictRecord]) -> None:
        """Apply `records` in order. Each replaces the last, unless it states an earlier time."""
        self.cache_keys(word for record in records for word in (record.first, record.second))
        for record in records:
            pair_key = self.make_pair_key(record.first, record.second)
            current = self._records.get(pair_key)
            is_older = current and record.time and record.time < current.time
            if not is_older and pair_key[0] != pair_key[1]:
                self._records[pair_key] = record
                self._changed_keys.append(pair_key)
                if record.second:
                    self._link_words(record)
        self.version = next(_versions)

    def _link_words(self, record: VerdictRecord) -> None:
        for word, other_word, is_accepted in [
            (record.first, record.second, record.verdict != "reject"),
            (record.second, record.first, record.verdict == "accept"),
        ]:
            links = self._links.setdefault(self.make_key(word), {})
            if record.verdict == "undecided":
                links.pop(self.make_key(other_word), None)
            else:
                links[self.make_key(other_word)] = _Link(other_word, is_accepted)

    def get_record(self, first: str, second: str = "") -> VerdictRecord | None:
        """Return the latest record of a pair, or of the term `first`. It may be "undecided"."""
        return self._records.get(self.make_pair_key(first, second)) if self._records else None

    def get_record_by_key(self, key: PairKey) -> VerdictRecord | None:
        """Return `get_record` of the pair whose `make_pair_key` is `key`."""
        return self._records.get(key)

    def list_records(self) -> list[VerdictRecord]:
        """Return the latest record of each pair and term, including those that are "undecided"."""
        return list(self._records.values())

    def list_changes(self, start: int) -> list[tuple[PairKey, VerdictRecord]]:
        """Return the key and the latest record of each change after the first `start` changes."""
        return [(pair_key, self._records[pair_key]) for pair_key in self._changed_keys[start:]]

    def is_same_verdict(self, record: VerdictRecord, current: VerdictRecord | None) -> bool:
        """Return whether `record` has the effect of `current`, the record of its pair if any."""
        if current is None:
            return record.verdict == "undecided"
        is_same_order = self.make_key(record.first) == self.make_key(current.first)
        return record.verdict == current.verdict and (is_same_order or record.verdict != "one-way")

    def plan_merge(self, records: Iterable[VerdictRecord]) -> Merge:
        """Compare `records`, the verdicts of one file, with this review. The newer verdict wins.

        A file's modification time only bounds the age of its lines. A line whose writer did not
        see the current rejection of its pair therefore does not overturn it.
        """
        merge = Merge([], [])
        for record in Review(records, self.normalisation).list_records():
            current = self.get_record(record.first, record.second)
            saw_current = current is not None and record.base_revision == current.revision
            is_older = current is not None and record.effective_time < current.effective_time
            if self.is_same_verdict(record, current):
                if not (current and record.note not in ("", current.note)) or is_older:
                    continue
            elif current and not saw_current:
                is_unseen = current.verdict == "reject" and record.base_revision is not None
                if is_older or is_unseen:
                    merge.superseded.append(record)
                    continue
            time = max(record.effective_time, current.time if current else "")
            merge.updates.append(record._replace(time=time, base_revision=None))
        return merge

    def merge_records(self, records: Iterable[VerdictRecord], path: PathLike) -> Self:
        """Return a new review that also has the newer of `records`, which were read from `path`."""
        merge = self.plan_merge(records)
        warn_about_superseded(merge, path)
        return type(self)([*self.list_records(), *merge.updates], self.normalisation)

    def _get_links(self, word: str) -> dict[str, _Link]:
        return self._links.get(self.make_key(word), {}) if self._links else {}

    def get_verdict(self, first: str, second: str) -> bool | None:
        """Return whether `second` is accepted as a synonym of `first`, or None if unreviewed."""
        links = self._get_links(first)
        link = links.get(self.make_key(second)) if links else None
        return None if link is None else link.is_accepted

    def list_accepted(self, word: str) -> list[str]:
        """Return the words that are accepted as synonyms of `word`."""
        links = list(self._get_links(word).values())
        return [other_word for other_word, is_accepted in links if is_accepted]

    def list_rejected(self, word: str) -> list[str]:
        """Return the words that are rejected as synonyms of `word`."""
        links = list(self._get_links(word).values())
        return [other_word for other_word, is_accepted in links if not is_accepted]

    def list_accepted_words(self) -> list[str]:
        """Return every word that is in an accepted or one-way pair."""
        words = (
            word
            for record in self.list_records()
            if record.second and record.verdict in ("accept", "one-way")
            for word in (record.first, record.second)
        )
        return list(dict.fromkeys(words))

    def has_verdicts(self, word: str) -> bool:
        """Return whether `word` is in any accepted or rejected pair."""
        return bool(self._get_links(word))

    def is_rejected_term(self, word: str) -> bool:
        """Return whether the term `word` is itself rejected."""
        record = self.get_record(word)
        return record is not None and record.verdict == "reject"


def warn_about_superseded(merge: Merge, path: PathLike) -> None:
    """Warn if `merge` left out any verdict of the file `path`."""
    if merge.superseded:
        example = " ".join(filter(None, merge.superseded[0][:3]))
        warn_caller(
            f"{len(merge.superseded):,} of the verdicts in {path} were not applied, such as "
            f"{example!r}, because the thesaurus has a newer verdict or a rejection; "
            f"change those in the explorer or in {REVIEW_FILENAME}"
        )

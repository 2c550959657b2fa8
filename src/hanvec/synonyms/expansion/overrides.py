"""A thesaurus's synonym rules and verdicts, by the keys of the expansion vocabulary."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hanvec.synonyms.expansion.vocabulary import ExpansionVocabulary
from hanvec.synonyms.expansion.words import Word, join_keys, split_words
from hanvec.synonyms.selection import (
    DEFAULT_PER_WORD,
    RETENTION_THRESHOLD,
    resolve_threshold,
    select_rules,
)
from hanvec.synonyms.thesaurus import Thesaurus

# Each new verdict recreates the overrides from mostly the same words.
_split_cached_words = lru_cache(1 << 16)(split_words)


class Synonyms(NamedTuple):
    """The synonyms that the default export has for one term."""

    accepted: dict[str, list[Word]]
    """The words of each accepted synonym by its spelling. The corpus need not contain it."""
    rule_ids: list[int]
    """The vocabulary's ids of the unreviewed synonyms."""


class ReviewOverrides:
    """The rules and verdicts of `thesaurus`. It must be recreated when the review changes.

    Attributes:
        accepted_keys: The keys of the terms that are in an accepted pair.
        max_word_count: The number of words in the longest term that has a rule or a verdict.
    """

    def __init__(self, thesaurus: Thesaurus, vocabulary: ExpansionVocabulary) -> None:
        self._thesaurus = thesaurus
        self._vocabulary = vocabulary
        self._threshold = resolve_threshold(thesaurus, None)
        # By keys, so that a verdict on Wi-Fi also applies to wifi and to wi fi.
        self._rejected_keys: defaultdict[str, set[str]] = defaultdict(set)
        self._rejected_term_keys = set()
        for first, second, verdict, *_ in thesaurus.review.list_records():
            if verdict == "reject" and not second:
                self._rejected_term_keys.add(self._make_key(first))
            elif verdict in ("reject", "one-way"):
                first_key, second_key = self._make_key(first), self._make_key(second)
                self._rejected_keys[second_key].add(first_key)
                if verdict == "reject":
                    self._rejected_keys[first_key].add(second_key)
        spellings = thesaurus.review.list_accepted_words()
        self.accepted_keys = set(map(self._make_key, spellings))
        if self._threshold is not None:
            # A superset of the words that have rules. Selecting all rules would take seconds.
            best_scores = thesaurus.artifact.arrays["scores"][:, 0]
            min_score = min(self._threshold, RETENTION_THRESHOLD)
            entry_ids = np.flatnonzero(best_scores >= min_score).tolist()
            entries = {thesaurus.entries[entry_id] for entry_id in entry_ids}
            spellings += sorted(entry for entry in entries if len(entry) > 1)
        self._spellings_by_key: defaultdict[str, list[str]] = defaultdict(list)
        self.max_word_count = 0
        for spelling in dict.fromkeys(spellings):
            words = self._split_words(spelling)
            self._spellings_by_key[join_keys(words)].append(spelling)
            self.max_word_count = max(self.max_word_count, len(words))

    def _split_words(self, spelling: str) -> list[Word]:
        return _split_cached_words(spelling, self._thesaurus.lexicon.normalisation)

    def _make_key(self, spelling: str) -> str:
        return join_keys(self._split_words(spelling))

    def list_spellings(self) -> list[str]:
        """Return the terms for which `has_synonyms`."""
        return [spellings[0] for spellings in self._spellings_by_key.values()]

    def has_synonyms(self, key: str) -> bool:
        """Return False if `find_synonyms` certainly finds none for `key`."""
        return key in self._spellings_by_key

    def find_synonyms(self, key: str) -> Synonyms:
        """Return the synonyms of the term `key`."""
        synonyms = Synonyms({}, [])
        if not self.has_synonyms(key):
            return synonyms
        thesaurus, targets = self._thesaurus, self._spellings_by_key[key]
        for spelling, neighbours in select_rules(
            thesaurus, thesaurus.review, targets, self._threshold, DEFAULT_PER_WORD, for_search=True
        ):
            for synonym, _ in neighbours:
                words = self._split_words(synonym)
                if words and thesaurus.review.get_verdict(spelling, synonym):
                    synonyms.accepted[synonym] = words
                elif (term_id := self._vocabulary.id_by_key.get(join_keys(words))) is not None:
                    synonyms.rule_ids.append(term_id)
        return synonyms

    def find_rejections(self, key: str, term_ids: list[int]) -> list[bool]:
        """Return whether the review forbids each of `term_ids` as an expansion of `key`."""
        rejected_terms, rejected_keys = self._rejected_term_keys, self._rejected_keys.get(key, ())
        if key in rejected_terms or not (rejected_terms or rejected_keys):
            return [key in rejected_terms] * len(term_ids)
        other_keys = [self._vocabulary.keys[term_id] for term_id in term_ids]
        return [other in rejected_keys or other in rejected_terms for other in other_keys]

"""Miners that propose the entries whose spelling or pronunciation suggests one name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.synonyms.pair_keys import pack_pair_keys
from hanvec.synonyms.pronunciation import get_fuzzy_pinyin
from hanvec.text.normalisation import find_han_characters

_MATCHES_PER_ENTRY = 4

_Matches = Iterator[tuple[int, Iterable[int]]]


@dataclass(frozen=True, eq=False)
class SpellingMiner:
    """A CandidateMiner that keeps, of each entry's matches, the few with the nearest vectors."""

    name: str
    _iter_matches: Callable[[], _Matches]
    _vectors: Float32Array

    def find_pair_keys(self) -> Int64Array:
        """Return the key of each entry with each of its nearest matches."""
        pairs = []
        for entry_id, match_ids in self._iter_matches():
            other_ids = np.array(sorted(set(match_ids) - {entry_id}), np.int64)
            cosines = self._vectors[other_ids] @ self._vectors[entry_id]
            nearest_ids = other_ids[np.argsort(-cosines, kind="stable")[:_MATCHES_PER_ENTRY]]
            pairs += [(entry_id, other_id) for other_id in nearest_ids.tolist()]
        return pack_pair_keys(*np.array(pairs, np.int64).reshape(-1, 2).T)


def create_abbreviation_miner(words: list[str], vectors: Float32Array) -> SpellingMiner:
    """Return a miner that pairs a word with those that have all its characters, in any order."""

    def iter_matches() -> _Matches:
        entry_ids_by_character = defaultdict(set)
        for entry_id, word in enumerate(words):
            for char in word:
                entry_ids_by_character[char].add(entry_id)
        for entry_id, word in enumerate(words):
            if len(set(word)) > 1 and find_han_characters(word):
                postings = sorted((entry_ids_by_character[char] for char in word), key=len)
                match_ids = set.intersection(*postings)
                yield entry_id, match_ids
                # A phrase that contains the word is usually nearer to it than its full form is.
                yield entry_id, [other for other in match_ids if word not in words[other]]

    return SpellingMiner("abbreviations", iter_matches, vectors)


def create_homophone_miner(words: list[str], vectors: Float32Array) -> SpellingMiner:
    """Return a miner of the words of several characters that are typed with the same pinyin."""

    def iter_matches() -> _Matches:
        entry_ids_by_pinyin = defaultdict(list)
        for entry_id, word in enumerate(words):
            if len(word) > 1:
                entry_ids_by_pinyin[get_fuzzy_pinyin(word)].append(entry_id)
        for entry_ids in entry_ids_by_pinyin.values():
            if len(entry_ids) > 1:
                yield from ((entry_id, entry_ids) for entry_id in entry_ids)

    return SpellingMiner("homophones", iter_matches, vectors)

"""The stored terms of a corpus, and the search for those that are related to a query's term."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, combinations

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.numeric.linalg import compute_norms
from hanvec.storage.arrays import unpack_strings
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.expansion.spelling_index import SpellingIndex
from hanvec.synonyms.expansion.words import Word
from hanvec.synonyms.validation import check_indices, check_shape
from hanvec.text.normalisation import MAX_WORD_LENGTH, find_han_characters
from hanvec.vectors.subwords import SubwordComposer

NEIGHBOUR_COUNT = 16
_MAX_COMPOUND_COUNT = 10
_MAX_SPLIT_KEY_LENGTH = 20
# A shorter run of letters occurs in unrelated model numbers.
_MIN_ASCII_PART_LENGTH = 4
# The number of most frequent terms that are examined for one character or bigram.
_MAX_POSTING_COUNT = 100

_find_units = re.compile(r"[a-z]+|[0-9]+|.").findall
_has_digit = re.compile(r"\d").search


class ExpansionVocabulary:
    """The reader of the `arrays` of `tables.build_expansion_arrays`.

    A term's id is its index in each attribute. Trained terms come first, in descending order of
    frequency. Raises KeyError or ValueError if `arrays` are inconsistent.

    Attributes:
        keys: The `join_keys` of each term's words.
        texts: The `join_texts` of each term's words.
        spellings: Each term as the corpus, the thesaurus and a review spell it.
        idfs: Each term's BM25 IDF; for a phrase, the sum over its words.
        stop_word_ids: The terms that are never expansions.
        max_idf: The IDF of a word that the corpus lacks.
        listed_count: The number of terms that have a stored list of neighbours.
    """

    def __init__(self, arrays: NamedArrays) -> None:
        self.keys = unpack_strings(arrays["expansion_keys"])
        self.texts = unpack_strings(arrays["expansion_texts"])
        self.spellings = unpack_strings(arrays["expansion_spellings"])
        subwords = unpack_strings(arrays["expansion_subwords"])
        # A plain view is indexed several times faster than a memory map.
        self._vectors = np.asarray(arrays["expansion_vectors"])
        self._scales = np.asarray(arrays["expansion_scales"])
        self._neighbour_ids = np.asarray(arrays["expansion_neighbours"])
        subword_vectors = np.asarray(arrays["expansion_subword_vectors"])
        term_count = len(self.keys)
        if not term_count == len(self.texts) == len(self.spellings):
            raise ValueError(
                "arrays 'expansion_keys', 'expansion_texts' and 'expansion_spellings' have "
                f"{term_count}, {len(self.texts)} and {len(self.spellings)} items"
            )
        check_shape("expansion_idfs", arrays["expansion_idfs"], (term_count,))
        check_shape("expansion_scales", self._scales, (term_count,))
        check_shape("expansion_document_count", arrays["expansion_document_count"], (1,))
        check_shape("expansion_vectors", self._vectors, (term_count, None))
        subword_shape = len(subwords), self._vectors.shape[1]
        check_shape("expansion_subword_vectors", subword_vectors, subword_shape)
        check_shape("expansion_neighbours", self._neighbour_ids, (None, None))
        check_indices("expansion_neighbours", self._neighbour_ids, np.int32, 0, term_count)

        self.idfs: list[float] = arrays["expansion_idfs"].tolist()
        self.stop_word_ids = frozenset(arrays["expansion_stop_word_ids"].tolist())
        self.max_idf = math.log((arrays["expansion_document_count"][0] + 1) / 0.5)
        self.listed_count = len(self._neighbour_ids)
        self.id_by_key = dict(zip(self.keys, range(term_count), strict=True))
        self._composer = SubwordComposer(subwords, subword_vectors)
        self._spelling_index = SpellingIndex(self.keys)

    def get_idf(self, key: str) -> float:
        """Return the IDF of the term `key`, or `max_idf` if the corpus lacks it."""
        term_id = self.id_by_key.get(key)
        return self.max_idf if term_id is None else self.idfs[term_id]

    def sum_idfs(self, words: Sequence[Word]) -> float:
        """Return the IDF of the phrase `words`."""
        return sum([self.get_idf(word.key) for word in words])

    def is_listed(self, key: str) -> bool:
        """Return whether `key` is frequent enough to have a trained vector and neighbours."""
        return self.id_by_key.get(key, self.listed_count) < self.listed_count

    def compute_cosines(self, term_ids: list[int], vector: Float32Array) -> Float32Array:
        """Return the expected cosine of each term with `vector`, a result of `compute_vector`."""
        rows = np.array(term_ids, np.intp)
        products: Float32Array = self._vectors.take(rows, 0).astype(np.float32) @ vector
        return products * self._scales.take(rows)

    def compute_vector(self, key: str) -> Float32Array:
        """Return the unit vector of `key`, or for an untrained term a shorter prediction of it."""
        if (term_id := self.id_by_key.get(key)) is not None:
            stored_vector: Float32Array = self._vectors[term_id] * self._scales[term_id]
            return stored_vector
        vector = self._composer.compose_vector(key) if len(key) <= MAX_WORD_LENGTH else None
        if vector is None:
            return np.zeros(self._vectors.shape[1], np.float32)
        return vector / np.float32(max(float(compute_norms(vector)), 1))

    def _select_nearest(self, term_ids: list[int], vector: Float32Array, count: int) -> list[int]:
        if len(term_ids) <= count:
            return term_ids
        order = np.argsort(-self.compute_cosines(term_ids, vector), stable=True)
        return [term_ids[index] for index in order[:count].tolist()]

    def find_neighbours(self, key: str, vector: Float32Array) -> list[int]:
        """Return the ids of the terms that are nearest to `key`, whose vector is `vector`.

        A rare or unseen term's vector reflects only its spelling, so its neighbours are sought
        among the terms that share a Han character with it. A term with a digit has none, since
        they would be other sizes and model numbers.
        """
        if _has_digit(key) or not vector.any():
            return []
        if self.is_listed(key):
            neighbour_ids: list[int] = self._neighbour_ids[self.id_by_key[key]].tolist()
            return neighbour_ids
        characters = find_han_characters(key[:MAX_WORD_LENGTH])
        if not characters:
            return []
        ngrams = [*characters, *map(str.__add__, characters, characters[1:])]
        postings = [self._spelling_index.find_ids(ngram, _MAX_POSTING_COUNT) for ngram in ngrams]
        term_ids = sorted(set().union(*postings))
        return self._select_nearest(term_ids, vector, NEIGHBOUR_COUNT)

    def has_bigram(self, bigram: str) -> bool:
        """Return whether the key of any term contains the two characters `bigram`."""
        return bool(self._spelling_index.find_ids(bigram, 1))

    def find_substrings(self, key: str, spanning_offset: int | None = None) -> list[int]:
        """Return the ids of the terms inside `key`, or of those that span `spanning_offset`."""
        offsets = _list_boundaries(key) if len(key) <= _MAX_SPLIT_KEY_LENGTH else []
        substrings = [
            key[start:stop]
            for start, stop in combinations(offsets, 2)
            if spanning_offset is None or start < spanning_offset < stop
        ]
        return [
            self.id_by_key[substring]
            for substring in dict.fromkeys(substrings)
            if substring != key and substring in self.id_by_key
        ]

    def find_compounds(self, key: str, vector: Float32Array | None = None) -> list[int]:
        """Return the ids of longer words that contain `key`.

        If there are many, they are those nearest to `vector`, or for None the most frequent.
        """
        if key.isascii() and (len(key) < _MIN_ASCII_PART_LENGTH or key.isdigit()):
            return []
        postings = self._spelling_index.find_ids(key[:2], _MAX_POSTING_COUNT)
        if len(key) > 2 and postings:
            last_postings = self._spelling_index.find_ids(key[-2:], _MAX_POSTING_COUNT)
            postings = min(postings, last_postings, key=len)
        keys, texts, has_no_ascii = self.keys, self.texts, min(key) > "\x7f"
        term_ids = [
            term_id
            for term_id in dict.fromkeys(postings)
            if key in keys[term_id]
            and " " not in texts[term_id]
            and (has_no_ascii or _has_part(keys[term_id], key))
        ]
        if vector is None:
            return term_ids[:_MAX_COMPOUND_COUNT]
        return self._select_nearest(term_ids, vector, _MAX_COMPOUND_COUNT)


def _list_boundaries(text: str) -> list[int]:
    """Return the offsets in `text` that are not inside a run of Latin letters or of digits."""
    return [0, *accumulate(map(len, _find_units(text)))]


def _has_part(compound: str, part: str) -> bool:
    start, boundaries = compound.index(part), _list_boundaries(compound)
    return start in boundaries and start + len(part) in boundaries

"""Vectors for out-of-vocabulary (OOV) words, from their subwords and similarly spelled words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.numeric.linalg import normalise_rows
from hanvec.text.characters import get_toneless_pinyin
from hanvec.text.normalisation import MAX_WORD_LENGTH, canonicalise_words, normalise_words
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.subwords import SubwordComposer

_SUBSTRING_WEIGHT = 0.6
_PRIOR_WORD_WEIGHT = 2.0
_PRIOR_CHARACTER_WEIGHT = 0.8
_HOMOPHONE_VARIANT_WEIGHT = 3.0


class PriorVocabulary(NamedTuple):
    """The vectors that a pretrained prior gives to characters and to untrained common words."""

    words: Sequence[str]
    """In canonical form."""
    vectors: Float32Array
    """One unit row for each of `words`."""


class OovEncoder:
    """Computes an OOV word's vector as a weighted sum of three terms.

    The terms are the word's subword vector from `composer`, the rows of `word_vectors` for its
    substrings that are in `lexicon`, and the rows for its homophone variants. With
    `prior_vocabulary`, a fourth term has its vectors for the word, its substrings and characters.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        word_vectors: Float32Array,
        composer: SubwordComposer,
        prior_vocabulary: PriorVocabulary | None,
    ) -> None:
        self._lexicon = lexicon
        self._word_vectors = np.asarray(word_vectors)
        self._composer = composer
        self._prior_vocabulary = prior_vocabulary
        self._list_homophones = cache(
            lambda char: self._characters_by_pinyin.get(get_toneless_pinyin(char), [])
        )

    @cached_property
    def _prior_vector_by_word(self) -> dict[str, Float32Array]:
        return dict(zip(*self._prior_vocabulary, strict=True)) if self._prior_vocabulary else {}

    @cached_property
    def _characters_by_pinyin(self) -> dict[str, list[str]]:
        characters_by_pinyin = defaultdict(list)
        for feature in self._composer.features:
            if pinyin := get_toneless_pinyin(feature):
                characters_by_pinyin[pinyin].append(feature)
        return characters_by_pinyin

    def _sum_prior_vectors(self, word: str, substrings: list[str]) -> Float32Array:
        """Return the weighted sum of the prior's vectors for `substrings` and the characters."""
        total = np.zeros(self._word_vectors.shape[1], np.float32)
        for key in [*substrings, *word]:
            if len(key) == len(word):
                weight = _PRIOR_WORD_WEIGHT
            elif len(key) == 1:
                weight = _PRIOR_CHARACTER_WEIGHT / len(word) ** 0.5
            else:
                weight = _SUBSTRING_WEIGHT * len(key) / len(word)
            total += weight * self._prior_vector_by_word.get(key, 0)
        return total

    def _find_homophone_variants(self, word: str, row_by_word: dict[str, int]) -> list[int]:
        """Return the rows of the words that differ from `word` by a homophone: 纽扣 for 钮扣."""
        if len(word) < 2:
            return []
        rows = []
        for index, char in enumerate(word):
            prefix, suffix = word[:index], word[index + 1 :]
            rows += [
                row_by_word[variant]
                for homophone in self._list_homophones(char)
                if (variant := f"{prefix}{homophone}{suffix}") in row_by_word
            ]
        return rows

    def _sum_terms(self, word: str) -> Float32Array | None:
        """Return the vector of the canonical `word`, or None if it has no known subword feature."""
        vector = self._composer.compose_vector(word)
        if vector is None:
            return None
        row_by_word = self._lexicon.get_rows_by_canonical_form("word")
        length = len(word)
        substrings = [
            word[start:stop] for start in range(length) for stop in range(start + 2, length + 1)
        ]
        for substring in filter(row_by_word.__contains__, substrings):
            substring_vector = normalise_rows(self._word_vectors[row_by_word[substring]])
            vector += _SUBSTRING_WEIGHT * len(substring) / length * substring_vector
        if self._prior_vector_by_word:
            vector += self._sum_prior_vectors(word, substrings)
        if variant_rows := self._find_homophone_variants(word, row_by_word):
            # Many homophones are unrelated, so each variant is weighted by its squared cosine with
            # the sum of the other terms.
            variant_vectors = normalise_rows(self._word_vectors[variant_rows])
            weights = np.maximum(variant_vectors @ normalise_rows(vector), 0) ** 2
            vector += _HOMOPHONE_VARIANT_WEIGHT / len(variant_rows) * weights @ variant_vectors
        return vector

    def encode_words(self, words: Sequence[str]) -> Float32Array:
        """Return a unit vector for each of `words`.

        A word gets zeros if it has no known subword feature or is longer than `MAX_WORD_LENGTH`.
        """
        vectors = np.zeros((len(words), self._word_vectors.shape[1]), np.float32)
        spellings = normalise_words(words)
        for index, word in enumerate(canonicalise_words(spellings, self._lexicon.normalisation)):
            if len(word) <= MAX_WORD_LENGTH and (vector := self._sum_terms(word)) is not None:
                vectors[index] = vector
        return normalise_rows(vectors)

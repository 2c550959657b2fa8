"""The user dictionary, which overrides the segmenter's own."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

from hanvec.text.normalisation import (
    Normalisation,
    canonicalise_words,
    simplify_words,
)

_SPLIT_WORD_SUFFIX = "\t0"


def _exclude_words(words: Sequence[str], excluded_words: Sequence[str]) -> set[str]:
    """Return those of `words` that are not among `excluded_words`, in either script or any case."""
    if not excluded_words:
        return set(words)
    excluded_keys = set(map(str.lower, simplify_words(excluded_words)))
    keys = map(str.lower, simplify_words(words))
    return {word for word, key in zip(words, keys, strict=True) if key not in excluded_keys}


def _decode_words(encoded_words: bytes) -> tuple[str, ...]:
    return tuple(encoded_words.decode().split("\n")) if encoded_words else ()


class UserDictionary:
    """Terms to keep as single tokens, and words to split. Both are sorted and normalised.

    It is immutable. Every segmentation call hashes it and every worker job pickles it, so its state
    is two byte strings and their digest, and the words are decoded on first use.
    """

    def __init__(self, terms: Iterable[str] = (), split_words: Iterable[str] = ()) -> None:
        self._encoded_terms = "\n".join(terms).encode()
        self._encoded_split_words = "\n".join(split_words).encode()
        content = self._encoded_terms + b"\0" + self._encoded_split_words
        self._digest = hashlib.sha256(content).digest()

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """The terms that must be single tokens."""
        return _decode_words(self._encoded_terms)

    @cached_property
    def split_words(self) -> tuple[str, ...]:
        """The words that must not be single tokens, even if the segmenter's dictionary has them."""
        return _decode_words(self._encoded_split_words)

    def __bool__(self) -> bool:
        return bool(self._encoded_terms or self._encoded_split_words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserDictionary) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __getstate__(self) -> dict[str, bytes]:
        """Return the attributes to pickle, which exclude the cached properties."""
        return {name: value for name, value in vars(self).items() if name.startswith("_")}

    def __repr__(self) -> str:
        return f"UserDictionary(terms={self.terms!r}, split_words={self.split_words!r})"

    def merge_with(self, overrides: Self) -> Self:
        """Return the union of both dictionaries. Where they conflict, `overrides` wins."""
        terms = _exclude_words(self.terms, overrides.split_words) | {*overrides.terms}
        split_words = _exclude_words(self.split_words, overrides.terms) | {*overrides.split_words}
        return type(self)(sorted(terms), sorted(split_words))

    def count_occurring_terms(self, tokens: Sequence[str], normalisation: Normalisation) -> int:
        """Return how many of the terms are among the distinct `tokens` of a corpus."""
        # Terms match in either script, even if the corpus keeps the scripts apart.
        token_keys = set(canonicalise_words(simplify_words(tokens), normalisation))
        term_tokens = [term.replace(" ", "_") for term in simplify_words(self.terms)]
        return sum(key in token_keys for key in canonicalise_words(term_tokens, normalisation))

    def to_lines(self) -> list[str]:
        """Return the stored form: each term, and then each split word followed by a tab and 0."""
        return [*self.terms, *(word + _SPLIT_WORD_SUFFIX for word in self.split_words)]

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Self:
        """Invert `to_lines`."""
        terms, split_words = [], []
        for line in lines:
            if line.endswith(_SPLIT_WORD_SUFFIX):
                split_words.append(line.removesuffix(_SPLIT_WORD_SUFFIX))
            else:
                terms.append(line)
        return cls(tuple(terms), tuple(split_words))

"""Word segmentation of raw text with rjieba and an optional user dictionary."""

import re
import string
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation, fold_case, simplify_words
from hanvec.text.scripts import (
    convert_to_simplified,
    list_segmentation_spellings,
    simplify_for_segmentation,
)
from hanvec.text.term_matcher import NON_ASCII_LETTER_RANGES, SEGMENTER_HAN_RANGES, TermMatcher

TOKEN_DELIMITER = "\0"
"""Separates the tokens of a delimited text. Normalised text does not contain it."""

# About the frequency of 医生 in rjieba's dictionary: enough for a term to outscore its own
# subdivisions, but not the frequent words that overlap its boundaries.
_MIN_TERM_FREQUENCY = 5000
# The characters on each side of a term's boundary that are searched for an overlapping word.
_BOUNDARY_CONTEXT_CHARS = 4

_is_han = re.compile(f"[{SEGMENTER_HAN_RANGES}]+").fullmatch
_mask_non_ascii_letters = partial(re.compile(f"[{NON_ASCII_LETTER_RANGES}]").sub, "z")
# The characters that rjieba may join to a run of letters.
_ASCII_WORD_CHARACTERS = string.ascii_letters + string.digits + "._%-"
_WORD_FROM_NON_ASCII_LETTER = re.compile(
    f"[{NON_ASCII_LETTER_RANGES}][{NON_ASCII_LETTER_RANGES}{_ASCII_WORD_CHARACTERS}]*"
)
_DIGITS_OR_NON_DIGITS = re.compile(r"\d+|\D+")


def _apply_boundaries(tokens: Iterable[str], text: str) -> list[str]:
    """Return the consecutive substrings of `text` that have the lengths of `tokens`."""
    boundaries = accumulate(map(len, tokens), initial=0)
    return [text[start:stop] for start, stop in pairwise(boundaries)]


class _Segmenter:
    """A segmenter of simplified text.

    Terms of Han characters are added to rjieba's dictionary. Other terms are matched beforehand,
    because rjieba is case-sensitive, splits at punctuation, and matches inside Latin words.
    """

    def __init__(self, dictionary: UserDictionary, normalisation: Normalisation) -> None:
        # Imported here because importing rjieba loads its dictionary.
        import rjieba

        self._folds_case = normalisation.case == "fold"
        self._joins_letters = normalisation.version >= 2
        self._default_jieba = rjieba
        self._jieba = rjieba.Jieba() if dictionary else rjieba

        list_spellings = (
            simplify_words if normalisation.version == 1 else list_segmentation_spellings
        )
        mixed_terms = []
        for term in dict.fromkeys(list_spellings(dictionary.terms)):
            if _is_han(term):
                self._jieba.add_word(term, self._choose_frequency(term), "nz")
                continue
            if normalisation.version == 1:
                # In version 1 every term adds to the total frequency, which affects all text.
                # Normalised text has no NUL, so this entry never matches.
                self._jieba.add_word(f"\0{term}", self._choose_frequency(term), "nz")
            # A character, or a run of ASCII letters and digits, needs no entry to be one token.
            if len(term) > 1 and not (term.isascii() and term.isalnum()):
                mixed_terms.append(self._make_key(term))
        self._term_matcher = TermMatcher(mixed_terms) if mixed_terms else None

        split_words = [word for word in list_spellings(dictionary.split_words) if len(word) > 1]
        for word in filter(rjieba.has_word, split_words):
            self._jieba.add_word(word, 0, "x")
            # Without an alternative at the word's start, every path would have probability 0.
            if _is_han(word[0]) and not self._jieba.has_word(word[0]):
                self._jieba.add_word(word[0], 1, "x")
        self._split_keys = frozenset(map(self._make_key, split_words))
        self._folds_tokens = self._folds_case and any(map(str.islower, self._split_keys))

    def _choose_frequency(self, term: str) -> int:
        return int(max(self._jieba.suggest_freq(term), _MIN_TERM_FREQUENCY))

    def _make_key(self, text: str) -> str:
        return fold_case(text) if self._folds_case else text

    def segment_text(self, text: str) -> list[str]:
        """Return the tokens of the simplified `text`."""
        spans = self._term_matcher and self._term_matcher.find_spans(self._make_key(text))
        if not spans:
            return self._segment_between_terms(text)
        tokens = []
        offset = 0
        for start, stop in spans:
            if (
                start < offset
                or (start > offset and self._is_inside_frequent_word(text, start))
                or self._is_inside_frequent_word(text, stop)
            ):
                continue
            tokens += self._segment_between_terms(text[offset:start])
            tokens.append(text[start:stop].replace(" ", "_"))
            offset = stop
        return tokens + self._segment_between_terms(text[offset:])

    def _is_inside_frequent_word(self, text: str, offset: int) -> bool:
        """Return whether `offset` is inside a word that is likelier than a term, as in B超过."""
        if not (0 < offset < len(text) and _is_han(text, offset - 1, offset + 1)):
            return False
        context_start = max(offset - _BOUNDARY_CONTEXT_CHARS, 0)
        context = text[context_start : offset + _BOUNDARY_CONTEXT_CHARS]
        return any(
            start < offset - context_start < stop
            and word not in self._split_keys
            and self._default_jieba.suggest_freq(word) > _MIN_TERM_FREQUENCY
            for word, start, stop in self._default_jieba.tokenize(context, hmm=False)
        )

    def _segment_between_terms(self, text: str) -> list[str]:
        """Like `segment_text`, but without the terms of the term matcher."""
        tokens: list[str]
        if self._joins_letters and _WORD_FROM_NON_ASCII_LETTER.search(text):
            tokens = self._segment_non_ascii_words(text)
        else:
            tokens = self._jieba.cut(text)
        if self._split_keys:
            keys = map(fold_case, tokens) if self._folds_tokens else tokens
            # The HMM, and runs of letters, can produce a word that is not in the dictionary.
            if not self._split_keys.isdisjoint(keys):
                tokens = [part for token in tokens for part in self._split_token(token)]
        return tokens

    def _segment_non_ascii_words(self, text: str) -> list[str]:
        """Return rjieba's tokens of `text`, treating every letter like an ASCII letter."""
        tokens: list[str] = []
        offset = 0
        for match in _WORD_FROM_NON_ASCII_LETTER.finditer(text):
            preceding_text = text[offset : match.start()].rstrip(_ASCII_WORD_CHARACTERS)
            word = text[offset + len(preceding_text) : match.end()]
            tokens += self._jieba.cut(preceding_text)
            # rjieba keeps only runs of ASCII letters whole. None of its dictionary's words has a z.
            tokens += _apply_boundaries(self._jieba.cut(_mask_non_ascii_letters(word)), word)
            offset = match.end()
        tokens += self._jieba.cut(text[offset:])
        return tokens

    def _split_token(self, token: str) -> list[str]:
        """Return the parts of `token` if it is a split word, and otherwise only `token`."""
        if (fold_case(token) if self._folds_tokens else token) not in self._split_keys:
            return [token]
        parts = _apply_boundaries(self._jieba.cut(_mask_non_ascii_letters(token), False), token)
        if len(parts) == 1:
            parts = _DIGITS_OR_NON_DIGITS.findall(token)
        if len(parts) == 1:
            return list(token)
        return [subpart for part in parts for subpart in self._split_token(part)]


_get_segmenter = lru_cache(maxsize=4)(_Segmenter)


def _encode_code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(bytearray(text, "utf-32-le"), "<u4")


def _restore_spelling(delimited_text: str, simplified_text: str, text: str) -> str:
    """Return `delimited_text`, the tokens of `simplified_text`, with the characters of `text`."""
    code_points = _encode_code_points(delimited_text)
    original_code_points = _encode_code_points(text)
    converted = np.flatnonzero(original_code_points != _encode_code_points(simplified_text))
    positions = np.flatnonzero(code_points != ord(TOKEN_DELIMITER))
    code_points[positions[converted]] = original_code_points[converted]
    return code_points.tobytes().decode("utf-32-le")


def delimit_tokens(text: str, dictionary: UserDictionary, normalisation: Normalisation) -> str:
    """Return the tokens of `segment_text`, joined by TOKEN_DELIMITER."""
    # rjieba's dictionary is simplified, so the boundaries are found in the simplified text and
    # applied to the original.
    simplify = convert_to_simplified if normalisation.version == 1 else simplify_for_segmentation
    simplified_text = simplify(text)
    if len(simplified_text) != len(text):
        simplified_text = text
    tokens = _get_segmenter(dictionary, normalisation).segment_text(simplified_text)
    delimited_text = TOKEN_DELIMITER.join(tokens)
    if simplified_text == text:
        return delimited_text
    return _restore_spelling(delimited_text, simplified_text, text)


def split_delimited_text(delimited_text: str) -> list[str]:
    """Return the non-empty tokens of `delimited_text`."""
    return list(filter(None, delimited_text.split(TOKEN_DELIMITER)))


def segment_text(text: str, dictionary: UserDictionary, normalisation: Normalisation) -> list[str]:
    """Return the tokens of the normalised `text`, keeping each term of `dictionary` as one token.

    Terms match in either script, and in any letter case if `normalisation` folds case. Tokens keep
    the spelling of `text`. Whitespace is returned as tokens, except inside a term, where it
    becomes _.
    """
    return split_delimited_text(delimit_tokens(text, dictionary, normalisation))

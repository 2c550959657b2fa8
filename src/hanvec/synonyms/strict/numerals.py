"""The numbers within terms. Two terms with different numbers are never interchangeable.

The classifiers see characters, so to them II期 looks like an abbreviation of III期, and 十几 like
a variant of 几十.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int64Array

_NUMBER_PATTERN = re.compile(r"\d+|(?<![a-z])(?:i{1,3}|i[vx]|vi{0,3})(?![a-z])")
# A single Chinese numeral is often no number, as in 一般 and 田七.
_CHINESE_NUMBER_PATTERN = re.compile("[〇零一二三四五六七八九十百千万亿几]{2,}")
_CHINESE_NUMERAL_VARIANTS = str.maketrans("两数", "二几")
_ARABIC_BY_ROMAN = {
    numeral: str(value)
    for value, numeral in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"], 1)
}


def _encode_sets(number_lists: Iterable[list[str]]) -> list[int]:
    id_by_numbers: dict[frozenset[str], int] = {frozenset(): 0}
    return [
        id_by_numbers.setdefault(frozenset(numbers), len(id_by_numbers)) for numbers in number_lists
    ]


def encode_numbers(words: list[str]) -> Int64Array:
    """Return ids, shape (words, 2), of the set of numbers in each of `words`; 0 if it has none.

    The first column is for Arabic and Roman numbers, and the second for Chinese ones.
    """
    arabic_numbers = (
        [_ARABIC_BY_ROMAN.get(text, text) for text in _NUMBER_PATTERN.findall(word.lower())]
        for word in words
    )
    chinese_numbers = (
        _CHINESE_NUMBER_PATTERN.findall(word.translate(_CHINESE_NUMERAL_VARIANTS)) for word in words
    )
    return np.column_stack([_encode_sets(arabic_numbers), _encode_sets(chinese_numbers)])


def detect_different_numbers(left_ids: Int64Array, right_ids: Int64Array) -> NDArray[np.bool_]:
    """Return whether each two rows of `encode_numbers` have different numbers in one notation."""
    is_different = (left_ids != right_ids) & (np.minimum(left_ids, right_ids) > 0)
    return np.asarray(is_different.any(1))

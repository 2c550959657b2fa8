"""The pinyin of words, in the forms that reveal homophones and transliterations."""

import re
from functools import cache

from hanvec.text.characters import get_toneless_pinyin

# The distinctions that many speakers and input methods ignore: zh and z, ang and an, and so on.
_FUZZY_LETTER_PATTERN = re.compile("(?<=[zcs])h|(?<=n)g$")
# Transliteration keeps a consonant's place of articulation, and little else.
_CONSONANT_CLASSES = str.maketrans("pfvwtgcqhjzxr", "bbbbdkksksssl", "aeiouy")


@cache
def _get_syllable(char: str) -> str:
    """Return the toneless pinyin of a Han character, "" for a symbol, or else `char`."""
    return get_toneless_pinyin(char) or (char if char.isalnum() else "")


def get_pinyin(word: str) -> str:
    """Return `word` in lower case without symbols, with toneless pinyin for Han characters."""
    return "".join(map(_get_syllable, word.lower()))


def get_fuzzy_pinyin(word: str) -> str:
    """Return `get_pinyin(word)` without the distinctions that typists commonly confuse."""
    return "".join(_FUZZY_LETTER_PATTERN.sub("", _get_syllable(char)) for char in word.lower())


def get_initials(word: str) -> str:
    """Return the first letter of each character's pinyin. Other letters are kept."""
    return "".join(_get_syllable(char)[:1] for char in word.lower())


def get_consonant_classes(word: str) -> str:
    """Return one letter for the class of each consonant, so that Nike and 耐克 are equal."""
    return _FUZZY_LETTER_PATTERN.sub("", get_fuzzy_pinyin(word)).translate(_CONSONANT_CLASSES)

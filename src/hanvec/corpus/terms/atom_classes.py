"""Classifying atoms by script, by part of speech, and as the neighbours of a candidate term."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hanvec.corpus.terms.ngrams import NeighbourClass
from hanvec.text.normalisation import HAN_RANGES, simplify_words


class AtomClass(IntEnum):
    """The kinds of atoms. The classes from SPACE on are delimiters."""

    HAN = 0
    LATIN = 1
    """Letters of any alphabet, with or without digits."""
    NUMBER = 2
    SPACE = 3
    HYPHEN = 4
    MIDDLE_DOT = 5
    EXCLUDED = 6


_ATOM_CLASS_PATTERN = re.compile(
    rf"([{HAN_RANGES}].*)|(.*[^\W\d_].*)|(\d+(?:\.\d+)?)|( )|(-)|(·)|(.*)", re.DOTALL
)

# Coarse classes of jieba's part-of-speech tags, by the tag or else by its first letter.
_WORD_CLASS_BY_TAG = {
    **dict.fromkeys(["n", "vn", "an", "j", "l"], "noun"),
    **dict.fromkeys(["nr", "nrt", "nrfg", "ns", "nz"], "name"),
    "v": "verb",
    **dict.fromkeys(["a", "b", "z"], "adjective"),
    **dict.fromkeys(["m", "q", "t"], "numeral"),
    **dict.fromkeys(["f", "s"], "localiser"),
    **dict.fromkeys(["c", "d", "e", "p", "r", "u", "y", "zg"], "function"),
}
WORD_CLASSES = ("noun", "name", "verb", "adjective", "numeral", "localiser", "function", "other")
LOCATION_TAG = "ns"

# Closed-class words. A term seldom starts or ends with one, and often stands beside one.
FUNCTION_WORDS = frozenset(
    "的地得了着过们之是在有和与及或而并但等为对把被将从向于以由给让使用按就都也还又再才只不没未很太较更最"
    "这那该此其各每某我你您他她它个些时后前中内上下里来去到说会能要可应请吗呢吧"
)
_PREVERBS = frozenset(
    [
        *"不没未别要可会能应需须再先也就都还才已",
        *["可以", "不要", "需要", "应该", "应当", "必须", "能够", "不能", "可能"],
        *["建议", "如何", "怎么", "已经", "最好", "及时"],
    ]
)


def classify_atoms(keys: Sequence[str]) -> NDArray[np.uint8]:
    matches = map(_ATOM_CLASS_PATTERN.fullmatch, keys)
    return np.array(
        [match.lastindex - 1 for match in matches if match and match.lastindex], np.uint8
    )


def classify_neighbours(keys: Sequence[str], atom_classes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the NeighbourClass of each of `keys`."""
    conditions = {
        NeighbourClass.DELIMITER: atom_classes >= AtomClass.SPACE,
        NeighbourClass.PREVERB: np.array([key in _PREVERBS for key in keys]),
        NeighbourClass.ATTRIBUTIVE_MARKER: np.array([key == "的" for key in keys]),
        NeighbourClass.FUNCTION_WORD: np.array([key in FUNCTION_WORDS for key in keys]),
        NeighbourClass.CHARACTER: np.array([len(key) == 1 for key in keys]),
    }
    return np.select(list(conditions.values()), list(conditions), NeighbourClass.WORD).astype(
        np.uint8
    )


def tag_words(words: list[str]) -> list[str]:
    """Return the part-of-speech tag of each of `words` in the segmenter's dictionary."""
    import rjieba

    return [rjieba.tag(word, False)[0][1] for word in simplify_words(words)]


def classify_tags(tags: list[str]) -> NDArray[np.intp]:
    """Return the index in WORD_CLASSES of each of `tags`."""
    names = (_WORD_CLASS_BY_TAG.get(tag) or _WORD_CLASS_BY_TAG.get(tag[0], "other") for tag in tags)
    return np.array([WORD_CLASSES.index(name) for name in names])

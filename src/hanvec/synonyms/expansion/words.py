"""The words of a query or a term, as a search engine's dictionary segmenter cuts them."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from hanvec.text.analysis import is_indexed
from hanvec.text.normalisation import Normalisation, canonicalise_words, fold_case, normalise_text
from hanvec.text.scripts import simplify_for_segmentation

# The initials of rjieba's tags for pronouns, particles, prepositions, conjunctions, adverbs and
# interjections.
_FUNCTION_TAG_PATTERN = re.compile("[rupcdyo].*|e")
_CLAUSE_BOUNDARY_PATTERN = re.compile("[,;:!?。、\n]")


class Word(NamedTuple):
    """One word of a text."""

    text: str
    """In lower case, in the script in which it was written."""
    key: str
    """The form that it shares with its other spellings."""
    is_function_word: bool
    clause_index: int
    """The number of punctuation marks before it that end a clause."""


def split_words(text: str, normalisation: Normalisation) -> list[Word]:
    """Return the words of `text`, without punctuation. Both scripts get the same boundaries."""
    # Imported here because importing rjieba loads its dictionary.
    import rjieba

    text = normalise_text(text).replace("_", " ")
    fields = []
    start = clause_index = 0
    for token, tag in rjieba.tag(simplify_for_segmentation(text), False):
        if is_indexed(token):
            spelling = fold_case(text[start : start + len(token)])
            fields.append((spelling, bool(_FUNCTION_TAG_PATTERN.fullmatch(tag)), clause_index))
        elif _CLAUSE_BOUNDARY_PATTERN.match(token):
            clause_index += 1
        start += len(token)
    keys = canonicalise_words([spelling for spelling, _, _ in fields], normalisation)
    return [Word(field[0], key, *field[1:]) for field, key in zip(fields, keys, strict=True)]


def append_key(key: str, next_key: str) -> str:
    """Concatenate two keys. Numbers stay separate, so that 3.5mm and 35mm have different keys."""
    return f"{key}.{next_key}" if key[-1:].isdigit() and next_key[0].isdigit() else key + next_key


def join_keys(words: Sequence[Word]) -> str:
    """Return the key of consecutive `words`, whatever the boundaries between them are."""
    return reduce(append_key, [word.key for word in words], "")


def join_texts(words: Sequence[Word]) -> str:
    """Return `words` with spaces between them, which any analyser reads as a phrase."""
    return " ".join([word.text for word in words])

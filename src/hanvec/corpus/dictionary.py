"""Reading a user dictionary: the terms to keep as single tokens, and the words to split."""

import operator
import os
from collections.abc import Iterable, Sequence

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import MAX_WORD_LENGTH, normalise_text
from hanvec.text.scripts import simplify_unshared_characters
from hanvec.text.word_entries import WordEntry
from hanvec.text.word_lists import read_word_entries

_MIN_FREQUENCY_LIST_LENGTH = 100
_MAX_UNSORTED_FRACTION = 0.01


def _is_frequency_list(entries: Sequence[WordEntry]) -> bool:
    """Return whether `entries` are sorted by a corpus frequency that falls through 1 to 0.

    Such a list, as in THUOCL, gives 0 to the many terms that its own corpus lacks.
    """
    counts = [entry.frequency for entry in entries if entry.frequency is not None]
    zero_count = counts.count(0)
    return (
        min(zero_count, len(counts) - zero_count) >= _MIN_FREQUENCY_LIST_LENGTH
        and counts[-zero_count - 1] == 1 < counts[0]
        and sum(map(operator.lt, counts, counts[1:])) <= _MAX_UNSORTED_FRACTION * len(counts)
    )


def read_dictionary(source: PathLike | Iterable[str]) -> UserDictionary:
    """Return the distinct terms and split words of `source`, normalised, simplified and sorted.

    `source` is a word list file, or the terms themselves. A word with a count of 0 is a split word,
    unless a later entry repeats it without one or the file is a frequency list. Raises InputError
    if the file is unreadable, empty or ambiguous, or a term is too long.
    """
    if isinstance(source, str | os.PathLike):
        entries = read_word_entries(source)
        if not entries:
            raise InputError(f"{source} contains no terms; write one term per line")
        if _is_frequency_list(entries):
            entries = [entry._replace(frequency=None) for entry in entries]
    else:
        entries = [WordEntry(0, " ".join(normalise_text(term).split())) for term in source]
    for line_number, term, _ in entries:
        if len(term) > MAX_WORD_LENGTH:
            location = f"{source}, line {line_number}: " if line_number else ""
            raise InputError(
                f"{location}the dictionary term {term!r:.40} has {len(term):,} characters, and the "
                f"limit is {MAX_WORD_LENGTH}; write one term per line"
            )
    words = simplify_unshared_characters([entry.word for entry in entries])
    entry_by_word = {word: entry for word, entry in zip(words, entries, strict=True) if word}
    return UserDictionary(
        sorted(word for word, entry in entry_by_word.items() if entry.frequency != 0),
        sorted(word for word, entry in entry_by_word.items() if entry.frequency == 0),
    )

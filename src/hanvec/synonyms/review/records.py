"""The record of one verdict, and its fields as they are written in a review file."""

import re
import zlib
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple, Self, cast

from hanvec.core.errors import InputError
from hanvec.text.normalisation import HAN_RANGES, MAX_WORD_LENGTH, normalise_word

Verdict = Literal["accept", "reject", "one-way", "undecided"]
""""one-way" accepts the second word as a synonym of the first, and rejects the reverse."""

COLUMN_NAMES = ("word1", "word2", "verdict", "time", "author", "note")
WORD_CACHE_SIZE = 1 << 18

# The content-word tags of the Chinese Treebank, Universal Dependencies and Peking University. Other
# text after a slash is part of the word, as in 核磁/MRI.
_WORD_CLASS_SUFFIX = re.compile(
    rf"(?<=.)/(NN|NR|NT|VV|VA|NOUN|PROPN|VERB|ADJ|ADV)$"
    rf"|(?<=[{HAN_RANGES}])/(AD|JJ|VC|VE|n[rstz]?|v[dn]?|a[dn]?|d)$"
)
_is_canonical_time = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z").fullmatch
# A comma between digits is part of a name, as in 1,4-丁二醇.
_has_list_separator = re.compile(rf"[、;]|(?<=[{HAN_RANGES}])[,_]|,_?(?=[{HAN_RANGES}])").search


class InvalidVerdictError(InputError):
    """The words of a new verdict are invalid."""


class VerdictRecord(NamedTuple):
    """A verdict on a pair of normalised words, or on one term."""

    first: str
    second: str
    """Empty for a verdict on the term `first`."""
    verdict: Verdict
    time: str = ""
    """A result of `format_time`, so times compare as strings. Empty if the line states none."""
    author: str = ""
    note: str = ""
    assumed_time: str = ""
    """The latest time at which a line without a `time` can have been written."""
    base_revision: str | None = None
    """The `revision` of the verdict that the writer saw: "" if it saw none, None if unknown."""

    @property
    def effective_time(self) -> str:
        """`time`, or else `assumed_time`."""
        return self.time or self.assumed_time

    @property
    def revision(self) -> str:
        """A short identifier that changes when the verdict, its time or its author changes."""
        # The letter keeps a spreadsheet from reading the digits as a number.
        return f"r{zlib.crc32(f'{self.verdict} {self.time} {self.author}'.encode()):08x}"

    def to_fields(self) -> tuple[str, ...]:
        """Return the values of COLUMN_NAMES."""
        return self.first, self.second, self.verdict, self.time, self.author, self.note

    @classmethod
    def from_stored_line(cls, line: str) -> Self:
        """Parse a line of a thesaurus's array "review". Format version 1 has three fields."""
        first, second, verdict, *details = line.split("\t" if "\t" in line else " ")
        time, author, note = details or ("", "", "")
        words = normalise_review_word(first), normalise_review_word(second)
        return cls(*words, cast(Verdict, verdict), time, author, note)


@lru_cache(WORD_CACHE_SIZE)
def normalise_review_word(word: str) -> str:
    """Return `normalise_word` of `word`, without a word class such as the /VV of 发展/VV."""
    return _WORD_CLASS_SUFFIX.sub("", normalise_word(word))


def collapse_whitespace(text: str) -> str:
    """Return `text` on one line, with single spaces and no unprintable characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def format_time(moment: datetime) -> str:
    """Return `moment` in ISO 8601, in UTC and with milliseconds. A naive value is local time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def get_current_time() -> str:
    """Return `format_time` of the present."""
    return format_time(datetime.now(UTC))


def parse_time(text: str) -> str:
    """Return `format_time` of the ISO 8601 `text`, or "" if it is not such a time."""
    if _is_canonical_time(text):
        return text
    try:
        return format_time(datetime.fromisoformat(text))
    except (ValueError, OverflowError, OSError):
        return ""


def create_record(
    first: str,
    second: str | None,
    verdict: Verdict,
    author: str = "",
    note: str = "",
    base_revision: str | None = None,
) -> VerdictRecord:
    """Return the record of a new verdict on `first` and `second`, or on the term `first`.

    Raises InvalidVerdictError if a word is blank, too long or a list, or a term is one-way.
    """
    words = [normalise_review_word(word) for word in (first, second) if word is not None]
    if not all(words):
        raise InvalidVerdictError(
            f"a verdict requires two words, not {first!r:.40} and {second!r:.40}"
        )
    for word in words:
        if len(word) > MAX_WORD_LENGTH:
            raise InvalidVerdictError(f"{word!r:.40} has over {MAX_WORD_LENGTH} characters")
    is_accepted = verdict in ("accept", "one-way")
    if is_accepted and (word_list := next(filter(_has_list_separator, words), None)):
        raise InvalidVerdictError(
            f"{word_list!r:.40} is a list of words; give each its own verdict"
        )
    if second is None and verdict == "one-way":
        raise InvalidVerdictError(f"the verdict one-way requires two words, not only {first!r:.40}")
    return VerdictRecord(
        words[0],
        "" if second is None else words[1],
        verdict,
        author=collapse_whitespace(author),
        note=collapse_whitespace(note),
        base_revision=base_revision,
    )

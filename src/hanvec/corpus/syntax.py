"""The tags and dependencies of a corpus, from a parser, CoNLL-U or tagged text."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import IO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import iter_row_chunks
from hanvec.core.errors import InputError

TAG_COLUMN = 0
RELATION_COLUMN = 1
HEAD_COLUMN = 2
SYNTAX_COLUMN_COUNT = 3

MAX_SENTENCE_LENGTH = 10_000
TAGGED_TEXT_SOURCE = "tagged text"
"""The `Syntax.source` of text that has tags but no dependencies."""
_MAX_LABEL_COUNT = 2000

Annotation = tuple[str, str, int]
"""A token's tags ("XPOS UPOS"), its dependency relation, and the offset to its head (0 if none)."""
NO_ANNOTATION: Annotation = ("_ _", "_", 0)


def _check_label_count(label_count: int) -> None:
    if label_count > _MAX_LABEL_COUNT:
        raise InputError(
            f"the text has over {_MAX_LABEL_COUNT:,} distinct tags and relations; "
            "check that it is tagged as in 发展/vn, or has its columns in CoNLL-U order"
        )


class Syntax(NamedTuple):
    """One annotation for each id of a corpus or chunk."""

    labels: list[str]
    """The distinct tags and relations."""
    columns: NDArray[np.int16]
    """Shape (id count, 3): the tag and relation, as indices into `labels`, and the head offset."""
    source: str
    """A parser's name and version, "CoNLL-U" or TAGGED_TEXT_SOURCE, or several joined by "and"."""

    @property
    def has_heads(self) -> bool:
        """Whether all of the text has dependencies, and not only tags."""
        return TAGGED_TEXT_SOURCE not in self.source

    @classmethod
    def from_annotations(cls, annotations: Iterable[Annotation], source: str) -> Self:
        """Encode `annotations` from `source`; raise InputError if they have too many labels."""
        # Looking up a new label assigns it the next id.
        id_by_label: defaultdict[str, int] = defaultdict(count().__next__)
        rows = [
            (id_by_label[tag], id_by_label[relation], head_offset)
            for tag, relation, head_offset in annotations
        ]
        _check_label_count(len(id_by_label))
        columns = np.array(rows, np.int16).reshape(-1, SYNTAX_COLUMN_COUNT)
        return cls(list(id_by_label), columns, source)


class SyntaxWriter:
    """Concatenates the annotations of chunks in `file`, remapping their labels to shared ids."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._id_by_label: defaultdict[str, int] = defaultdict(count().__next__)
        self._sources: set[str] = set()

    def append_chunk(self, syntax: Syntax) -> None:
        """Write the rows of `syntax`; raise InputError if there are now too many labels."""
        shared_ids = np.array([self._id_by_label[label] for label in syntax.labels], np.int16)
        _check_label_count(len(self._id_by_label))
        for rows in iter_row_chunks(syntax.columns):
            label_ids = shared_ids[rows[:, :HEAD_COLUMN]]
            self._file.write(np.column_stack([label_ids, rows[:, HEAD_COLUMN]]).data)
        self._sources.add(syntax.source)

    def build_syntax(self) -> Syntax:
        """Return the annotations of all the chunks, memory-mapped from the file."""
        self._file.flush()
        columns = np.asarray(np.memmap(self._file, np.int16, "r")).reshape(-1, SYNTAX_COLUMN_COUNT)
        return Syntax(list(self._id_by_label), columns, " and ".join(sorted(self._sources)))

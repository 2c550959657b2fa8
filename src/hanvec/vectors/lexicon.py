"""The mapping from words, characters and components to row indices."""

from collections.abc import Mapping, Sequence
from functools import cache

from hanvec.core.types import VectorKind
from hanvec.text.normalisation import (
    Normalisation,
    canonicalise_words,
    normalise_words,
)


class Lexicon:
    """The row labels of a matrix: the words, then the characters, then the components.

    Attributes:
        names: The labels of each kind, in descending order of frequency.
        normalisation: The rules that decide which spellings are one word.
        slices: The range of rows of each kind.
        get_rows_by_canonical_form: Returns a kind's dictionary from canonical form to row index.
    """

    def __init__(
        self, names: Mapping[VectorKind, Sequence[str]], normalisation: Normalisation
    ) -> None:
        self.names = names
        self.normalisation = normalisation
        self.slices: dict[VectorKind, slice] = {}
        start = 0
        for kind, kind_names in names.items():
            self.slices[kind] = slice(start, start + len(kind_names))
            start += len(kind_names)
        # Each dictionary is built on first use, since most queries need only one of them.
        self._get_rows_by_spelling = cache(lambda kind: self._map_keys_to_rows(kind, names[kind]))
        self.get_rows_by_canonical_form = cache(
            lambda kind: self._map_keys_to_rows(
                kind, canonicalise_words(normalise_words(names[kind]), normalisation)
            )
        )

    def _map_keys_to_rows(self, kind: VectorKind, keys: Sequence[str]) -> dict[str, int]:
        """Map each of `keys` to its row; a duplicate key maps to its first, most frequent row."""
        rows = range(self.slices[kind].start, self.slices[kind].stop)
        return dict(zip(reversed(keys), reversed(rows), strict=True))

    def find_row(self, query: str, kind: VectorKind) -> int | None:
        """Return the row index of `query` among the names of `kind`, or None if it has none.

        The exact spelling is tried first, then its normalised form (which matches full-width
        input), then its canonical form (which matches the other script).
        """
        rows_by_spelling = self._get_rows_by_spelling(kind)
        if query in rows_by_spelling:
            return rows_by_spelling[query]
        return self.find_rows([query], kind)[0]

    def find_rows(self, queries: Sequence[str], kind: VectorKind) -> list[int | None]:
        """Return `find_row` of each of `queries`, normalising the inexact ones in one batch."""
        rows_by_spelling = self._get_rows_by_spelling(kind)
        rows = list(map(rows_by_spelling.get, queries))
        indices = [index for index, row in enumerate(rows) if row is None]
        spellings = normalise_words([queries[index] for index in indices])
        canonical_forms = canonicalise_words(spellings, self.normalisation)
        for index, spelling, form in zip(indices, spellings, canonical_forms, strict=True):
            row = rows_by_spelling.get(spelling)
            rows[index] = self.get_rows_by_canonical_form(kind).get(form) if row is None else row
        return rows

"""The resolution of queries, which may name a word class, to the entries of a stored thesaurus."""

from collections import defaultdict
from functools import cached_property
from itertools import product
from typing import Any

from numpy.typing import NDArray

from hanvec.core.errors import InputError, UnknownWordError
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.vectors.lexicon import Lexicon

EntryPair = tuple[int, int]


class EntryIndex:
    """An index of the entries in `lexicon`, whose word classes are `class_ids`."""

    def __init__(
        self, lexicon: Lexicon, class_ids: NDArray[Any], settings: ThesaurusSettings
    ) -> None:
        self._lexicon = lexicon
        self._entries = lexicon.names["word"]
        self._class_ids = class_ids
        self._settings = settings

    @cached_property
    def _entry_ids_by_word(self) -> dict[str, list[int]]:
        entry_ids = defaultdict(list)
        for entry_id, word in enumerate(self._entries):
            entry_ids[word].append(entry_id)
        return entry_ids

    def resolve_query(self, query: str) -> tuple[str, list[int]]:
        """Return the word of `query`, in its stored spelling if any, and the matching entry ids."""
        if not isinstance(query, str):
            raise InputError(f"a query must be a string, not {query!r:.40}")
        class_names = self._settings.classes
        word, _, class_name = query.rpartition("/")
        if word and class_name in class_names:
            class_id = class_names.index(class_name)
        else:
            word, class_id = query, None
        row = self._lexicon.find_row(word, "word")
        if row is None:
            return word, []
        stored_word = self._entries[row]
        entry_ids = self._entry_ids_by_word[stored_word] if class_names else [row]
        if class_id is not None:
            entry_ids = [
                entry_id for entry_id in entry_ids if self._class_ids[entry_id] == class_id
            ]
        return stored_word, entry_ids

    def resolve_pair(self, first: str, second: str) -> tuple[EntryPair | None, tuple[str, str]]:
        """Return the entry ids of two queries, from one class if possible, and their words."""
        first_word, first_ids = self.resolve_query(first)
        second_word, second_ids = self.resolve_query(second)
        if len(first_ids) == len(second_ids) == 1:
            return (first_ids[0], second_ids[0]), (first_word, second_word)
        entry_pair = min(
            product(first_ids, second_ids),
            key=lambda pair: (self._class_ids[pair[0]] != self._class_ids[pair[1]], sorted(pair)),
            default=None,
        )
        return entry_pair, (first_word, second_word)

    def make_unknown_word_error(self, query: str) -> UnknownWordError:
        """Return the error for a `query` that matches no entry."""
        class_names = self._settings.classes
        class_clause = f" as {' or '.join(class_names)}" if class_names else ""
        return UnknownWordError(
            f"{query!r:.40} is not in the thesaurus, which has the words that occur "
            f"{self._settings.min_count} times or more{class_clause}"
        )

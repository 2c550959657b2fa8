"""The rules that turn text into words, which a corpus or a model stores and passes on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation, canonicalise_words


@dataclass(frozen=True)
class TokenRules:
    """Everything that new text needs to be tokenised as a corpus was."""

    normalisation: Normalisation = field(default_factory=Normalisation)
    dictionary: UserDictionary = field(default_factory=UserDictionary)
    stop_words: tuple[str, ...] = ()
    """The words that stay in the text, but get no vector and no thesaurus entry."""
    discovered_terms: tuple[str, ...] = ()
    """In canonical form, with a space where the token has _."""

    def merge_with(self, overrides: "TokenRules") -> "TokenRules":
        """Return the union of both rules, with `overrides` taking precedence."""
        return TokenRules(
            normalisation=overrides.normalisation,
            dictionary=self.dictionary.merge_with(overrides.dictionary),
            stop_words=tuple(sorted({*self.stop_words, *overrides.stop_words})),
            discovered_terms=tuple(sorted({*self.discovered_terms, *overrides.discovered_terms})),
        )

    @cached_property
    def combined_dictionary(self) -> UserDictionary:
        """The user dictionary with the discovered terms, to segment a short text in one pass."""
        return UserDictionary(self.discovered_terms).merge_with(self.dictionary)

    @cached_property
    def _stop_word_keys(self) -> frozenset[str]:
        return frozenset(canonicalise_words(self.stop_words, self.normalisation))

    def find_stop_words(self, tokens: Sequence[str]) -> list[int]:
        """Return the indices of the normalised `tokens` that are a spelling of a stop word."""
        if not self.stop_words:
            return []
        keys = canonicalise_words(tokens, self.normalisation)
        return [index for index, key in enumerate(keys) if key in self._stop_word_keys]

    def detect_discovered_terms(self, words: Sequence[str]) -> list[bool]:
        """Return whether each of the normalised `words` is a spelling of a discovered term."""
        terms = set(self.discovered_terms)
        keys = canonicalise_words(words, self.normalisation)
        return [key.replace("_", " ") in terms for key in keys]

    def to_string_lists(self) -> dict[str, Sequence[str]]:
        """Return the word lists under the names of their stored arrays."""
        return {
            "dictionary": self.dictionary.to_lines(),
            "stop_words": self.stop_words,
            "discovered_terms": self.discovered_terms,
        }

    @classmethod
    def from_string_lists(
        cls, normalisation: Normalisation, get_strings: Callable[[str], Sequence[str]]
    ) -> Self:
        """Invert `to_string_lists`. `get_strings` returns a list by name; empty if it is absent."""
        return cls(
            normalisation=normalisation,
            dictionary=UserDictionary.from_lines(get_strings("dictionary")),
            stop_words=tuple(get_strings("stop_words")),
            discovered_terms=tuple(get_strings("discovered_terms")),
        )

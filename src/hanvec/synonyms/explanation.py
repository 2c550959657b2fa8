"""The evidence about a pair of words. The field names are JSON keys."""

from dataclasses import dataclass, field
from typing import Self

from hanvec.core.types import Relation
from hanvec.text.characters import WordRadicals, character
from hanvec.text.normalisation import Normalisation, canonicalise_words, normalise_word


@dataclass(frozen=True)
class SharedContext:
    """A context that has positive mutual information with both words of a pair."""

    context: str
    """A pattern in which _ is the word and * is any word: "_ 说", "dobj(_, 看)"."""
    information: float
    """The lower of the two words' pointwise mutual information with the context."""


@dataclass(frozen=True)
class Explanation:
    """The contexts, characters and radicals that two words share, and the user's verdict.

    Only a thesaurus of the synonym method has a relation, examples and a statement.
    """

    contexts: list[SharedContext]
    characters: list[str]
    radicals: list[str]
    """The radicals shared by the characters that are not in `characters`."""
    verdict: bool | None
    """Whether the user accepted the pair; None if it is unreviewed."""
    relation: Relation | None = None
    """What the second word is to the first."""
    examples: list[list[str]] = field(default_factory=lambda: [[], []])
    """Up to three sentences of the corpus for the first word, and for the second."""
    statement: str | None = None
    """A sentence of the corpus that gives one word as another name of the other."""

    @classmethod
    def from_pair(
        cls,
        pair: tuple[str, str],
        normalisation: Normalisation,
        contexts: list[tuple[str, float]],
        verdict: bool | None,
    ) -> Self:
        """Compare the words of `pair`; `contexts` has the fields of each SharedContext."""
        canonical_words = canonicalise_words([normalise_word(word) for word in pair], normalisation)
        first, second = map(WordRadicals.from_word, canonical_words)
        shared_characters, character_by_radical = first.find_shared_parts(second)
        radicals = [character(char).radical for char in character_by_radical.values()]
        shared_contexts = [SharedContext(*context) for context in contexts]
        return cls(shared_contexts, shared_characters, radicals, verdict)

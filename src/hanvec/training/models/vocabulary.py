"""The words that a run trains, their characters, and the parts of those characters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.core.errors import InputError
from hanvec.core.types import TokenFilter
from hanvec.corpus.corpus import Corpus
from hanvec.numeric.sparse import RaggedRows
from hanvec.text.normalisation import (
    HAN_RANGES,
    MAX_WORD_LENGTH,
    Normalisation,
    canonicalise_words,
    find_han_characters,
    has_letter,
    normalise_words,
)
from hanvec.text.parts import get_character_parts
from hanvec.text.spellings import find_canonical_ids
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.model import Model

_TOKEN_PREDICATES: dict[TokenFilter, Callable[[str], object]] = {
    "han": re.compile(f"[{HAN_RANGES}]+").fullmatch,
    "words": has_letter,
    "all": bool,
}


def _find_base_word_ids(corpus: Corpus, base_words: list[str]) -> list[int]:
    """Return, for each token of `corpus`, its index in `base_words`, or -1."""
    # Imported words may be unnormalised, and several may share a key. The first of those is used.
    base_keys = canonicalise_words(normalise_words(base_words), corpus.rules.normalisation)
    id_by_key = dict(zip(reversed(base_keys), reversed(range(len(base_keys))), strict=True))
    return [
        id_by_key.get(key, -1)
        for key in canonicalise_words(corpus.tokens, corpus.rules.normalisation)
    ]


@dataclass(frozen=True, repr=False, eq=False)
class WordVocabulary:
    """The words of a run, by descending count. A word's id is its index."""

    spellings: list[str]
    counts: Int64Array
    """Each word's count in the corpus plus its count in the base model, if there is one."""
    counts_in_corpus: Int64Array
    """Each word's count in the corpus of this run alone."""
    word_id_by_token: Int32Array
    """For each token id of the corpus, the word id, or -1 if the token is not trained."""

    @property
    def corpus_token_count(self) -> int:
        """The number of occurrences of these words in the corpus."""
        return int(self.counts_in_corpus.sum())

    @classmethod
    def from_corpus(
        cls, corpus: Corpus, settings: Settings, base_model: Model | None = None
    ) -> Self:
        """Select the tokens of `corpus` that pass `settings.min_count` and `settings.tokens`.

        Every word of `base_model` is included, whatever its count in `corpus`. Raises InputError
        if fewer than two of the words occur in `corpus`, or if none has a Han character.
        """
        tokens = corpus.tokens
        word_id_by_token = np.full(len(tokens), -1, np.int32)
        spellings: list[str] = []
        if base_model is not None:
            spellings += base_model.words
            word_id_by_token[:] = _find_base_word_ids(corpus, spellings)

        passes_filter = _TOKEN_PREDICATES[settings.tokens]
        is_candidate = (corpus.counts >= settings.min_count) & (word_id_by_token < 0)
        stop_word_ids = corpus.rules.find_stop_words(tokens)
        is_candidate[stop_word_ids] = False
        word_id_by_token[stop_word_ids] = -1
        new_token_ids = [
            token_id
            for token_id in np.flatnonzero(is_candidate).tolist()
            if len(tokens[token_id]) <= MAX_WORD_LENGTH and passes_filter(tokens[token_id])
        ]
        word_id_by_token[new_token_ids] = len(spellings) + np.arange(len(new_token_ids))
        spellings += [tokens[token_id] for token_id in new_token_ids]

        # Ids are shifted by 1, so that bin 0 collects the tokens that are not trained.
        shifted_counts = np.bincount(word_id_by_token + 1, corpus.counts, len(spellings) + 1)
        counts_in_corpus = shifted_counts[1:].astype(int)
        if np.count_nonzero(counts_in_corpus) < 2 or not any(map(find_han_characters, spellings)):
            raise InputError(
                "fewer than two Chinese words reach the minimum count "
                f"(min_count={settings.min_count}) among {corpus.counts.sum():,} tokens; "
                "add text, or lower min_count"
            )

        counts = counts_in_corpus.copy()
        if base_model is not None:
            counts[: len(base_model)] += base_model.counts
        descending_order = np.argsort(-counts, kind="stable")
        # The appended element maps the id -1 to itself.
        sorted_ids = np.append(np.argsort(descending_order), -1).astype(np.int32)
        return cls(
            spellings=[spellings[word_id] for word_id in descending_order.tolist()],
            counts=counts[descending_order],
            counts_in_corpus=counts_in_corpus[descending_order],
            word_id_by_token=sorted_ids[word_id_by_token],
        )


def _encode_symbols(
    symbol_lists: Sequence[Sequence[str]], list_counts: Int64Array, normalisation: Normalisation
) -> tuple[list[str], Int64Array, RaggedRows]:
    """Assign ids to the symbols (characters or parts) in `symbol_lists`.

    Spellings that `normalisation` merges are one symbol, named by its most frequent spelling.

    Args:
        symbol_lists: The characters of each word, or the parts of each character.
        list_counts: The corpus frequency of each list.
        normalisation: The rules that decide which spellings are one word.

    Returns:
        The symbols by descending count, their counts, and `symbol_lists` as indices into them.
    """
    occurrences = list(chain.from_iterable(symbol_lists))
    spellings = sorted(set(occurrences))
    id_by_spelling = {spelling: spelling_id for spelling_id, spelling in enumerate(spellings)}
    spelling_ids = RaggedRows.from_lengths(
        [id_by_spelling[spelling] for spelling in occurrences], list(map(len, symbol_lists))
    )
    spelling_counts = np.bincount(
        spelling_ids.rows, list_counts[spelling_ids.list_indices], len(spellings)
    )

    ids_by_descending_count = np.argsort(-spelling_counts, kind="stable")
    canonical_ids = find_canonical_ids(id_by_spelling, ids_by_descending_count, normalisation)
    merged_counts = np.bincount(canonical_ids, spelling_counts, len(spellings)).astype(np.int64)
    descending_order = np.argsort(-merged_counts, kind="stable")
    symbol_id_by_spelling_id = np.argsort(descending_order)[canonical_ids]
    encoded_lists = RaggedRows.from_lengths(
        symbol_id_by_spelling_id[spelling_ids.rows], spelling_ids.lengths
    )
    # The spellings that were merged into another have count 0, and so sort last.
    symbol_order = descending_order[: len(np.unique(canonical_ids))]
    symbols = [spellings[spelling_id] for spelling_id in symbol_order]
    return symbols, merged_counts[symbol_order], encoded_lists


@dataclass(frozen=True, repr=False, eq=False)
class Vocabulary:
    """The words of a run, with only those characters and parts that its model trains."""

    lexicon: Lexicon
    word_counts: Int64Array
    characters_by_word: RaggedRows
    """For each word, the ids of its characters."""
    parts_by_character: RaggedRows
    """For each character, the ids of its parts."""

    @classmethod
    def from_words(
        cls,
        words: WordVocabulary,
        normalisation: Normalisation,
        settings: Settings,
        user_tables: UserTables,
    ) -> Self:
        """Decompose `words` into characters and parts, as `settings` and `user_tables` specify."""
        character_lists = [
            find_han_characters(word) if settings.has_characters else [] for word in words.spellings
        ]
        word_lexicon = Lexicon({"word": words.spellings}, normalisation)
        for word in user_tables.non_compositional_words:
            word_id = word_lexicon.find_row(word, "word")
            if word_id is not None:
                character_lists[word_id] = []
        characters, character_counts, characters_by_word = _encode_symbols(
            character_lists, words.counts, normalisation
        )
        part_lists = [
            get_character_parts(character, settings.parts, user_tables.parts_by_character)
            for character in characters
        ]
        parts, _, parts_by_character = _encode_symbols(
            part_lists, character_counts, Normalisation("keep", "keep")
        )
        lexicon = Lexicon(
            {"word": words.spellings, "char": characters, "component": parts}, normalisation
        )
        return cls(lexicon, words.counts, characters_by_word, parts_by_character)

"""The plan of each model architecture: JWE, CBOW, skip-gram, CWE and MGE."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.types import ModelName
from hanvec.numeric.sparse import RaggedRows
from hanvec.training.models.plan import Head, Plan, Term
from hanvec.training.models.settings import Settings
from hanvec.training.models.vocabulary import Vocabulary


class _CharacterPosition(IntEnum):
    """A character's position in its word, which selects one of the character's rows in CWE+P."""

    SINGLE = 0
    FIRST = 1
    MIDDLE = 2
    LAST = 3


def get_rows_per_character(settings: Settings) -> int:
    """Return the number of input rows of each character: 4 with `char_positions`, otherwise 1."""
    return len(_CharacterPosition) if settings.char_positions else 1


def _classify_positions(characters_by_word: RaggedRows) -> NDArray[np.int64]:
    """Return the `_CharacterPosition` of each entry of `characters_by_word`."""
    indices = characters_by_word.indices_in_list
    word_lengths = characters_by_word.lengths[characters_by_word.list_indices]
    is_first = indices == 0
    is_last = indices == word_lengths - 1
    return np.select(
        [is_first & is_last, is_first, is_last],
        [_CharacterPosition.SINGLE, _CharacterPosition.FIRST, _CharacterPosition.LAST],
        _CharacterPosition.MIDDLE,
    )


@dataclass(frozen=True)
class _InputLayout:
    """The rows of the input matrix: those of the words, then the characters, then the parts."""

    word_rows: RaggedRows
    """For each word, its single word row."""
    character_rows: RaggedRows
    """For each word, the rows of its characters."""
    part_rows: RaggedRows
    """For each word, the rows of its characters' parts."""
    subword_readout_rows: RaggedRows
    """For each character, then each part, the rows whose weighted sum is its vector."""
    row_count: int

    @classmethod
    def from_vocabulary(cls, vocabulary: Vocabulary, settings: Settings) -> Self:
        word_count, character_count, part_count = map(len, vocabulary.lexicon.names.values())
        characters_by_word = vocabulary.characters_by_word
        rows_per_character = get_rows_per_character(settings)
        character_row_count = rows_per_character * character_count
        first_part_row = word_count + character_row_count

        # The row of each character of each word, relative to the first character row.
        relative_rows = rows_per_character * characters_by_word.rows
        if settings.char_positions:
            relative_rows += _classify_positions(characters_by_word)

        # A character's vector is the mean of its rows, weighted by their corpus frequencies.
        entry_counts = vocabulary.word_counts[characters_by_word.list_indices]
        row_frequencies = np.bincount(relative_rows, entry_counts, character_row_count)
        rows_by_character = RaggedRows(
            rows_per_character * np.arange(character_count + 1),
            np.arange(character_row_count, dtype=np.int32),
            row_frequencies.astype(np.float32),
        )
        character_readout_rows = rows_by_character.normalise_weights().offset_rows(word_count)
        part_readout_rows = RaggedRows.create_identity(part_count).offset_rows(first_part_row)
        parts_by_word = characters_by_word.compose_with(vocabulary.parts_by_character)
        return cls(
            word_rows=RaggedRows.create_identity(word_count),
            character_rows=RaggedRows.from_lengths(
                word_count + relative_rows, characters_by_word.lengths
            ),
            part_rows=parts_by_word.offset_rows(first_part_row),
            subword_readout_rows=character_readout_rows.concatenate_lists(part_readout_rows),
            row_count=first_part_row + part_count,
        )


class _Architecture(NamedTuple):
    heads: list[Head]
    word_readout_rows: RaggedRows
    """For each word, the input rows whose weighted sum is its vector."""


def _build_word2vec(layout: _InputLayout, settings: Settings) -> _Architecture:
    """Build CBOW or skip-gram. For skip-gram, the sampler gives each example one context word."""
    context_term = Term(layout.word_rows, divides_gradient=settings.divides_gradient)
    return _Architecture([(context_term,)], layout.word_rows)


def _build_cwe(layout: _InputLayout, settings: Settings) -> _Architecture:
    """Build CWE, which represents a word by its row plus the mean of its characters' rows."""
    enhanced_rows = layout.word_rows + layout.character_rows.normalise_weights()
    context_term = Term(
        enhanced_rows.normalise_weights(), divides_gradient=settings.divides_gradient
    )
    return _Architecture([(context_term,)], enhanced_rows)


def _build_mge(layout: _InputLayout, settings: Settings) -> _Architecture:
    """Build MGE, which adds half the mean of the target's radicals to CWE's hidden vector.

    The radicals alone tell a target from almost every sampled negative, so that head soon stops
    training the context. CWE's own head is therefore kept beside it.
    """
    cwe = _build_cwe(layout, settings)
    (context_head,) = cwe.heads
    radical_term = Term(
        layout.part_rows,
        from_context=False,
        from_target=True,
        weight_in_head=0.5,
        divides_gradient=settings.divides_gradient,
    )
    return _Architecture([context_head, (*context_head, radical_term)], cwe.word_readout_rows)


def _build_jwe(layout: _InputLayout, settings: Settings) -> _Architecture:
    """Build JWE, which has one head each for words, characters and, optionally, parts."""
    terms = [
        Term(
            layout.word_rows,
            divides_gradient=settings.divides_gradient,
            learning_rate_factor=settings.word_gain,
        ),
        Term(layout.character_rows, divides_gradient=settings.divides_gradient),
    ]
    if settings.parts != "none":
        terms.append(
            Term(
                layout.part_rows,
                from_context=settings.parts_from != "target",
                from_target=settings.parts_from != "context",
                divides_gradient=settings.divides_gradient,
            )
        )
    return _Architecture([(term,) for term in terms], layout.word_rows)


_ARCHITECTURES: dict[ModelName, Callable[[_InputLayout, Settings], _Architecture]] = {
    "jwe": _build_jwe,
    "cbow": _build_word2vec,
    "skipgram": _build_word2vec,
    "cwe": _build_cwe,
    "mge": _build_mge,
}


def build_plan(vocabulary: Vocabulary, settings: Settings) -> Plan:
    """Return the plan of `settings.model` over `vocabulary`.

    The input rows are those of the words, then the characters, then the parts.
    """
    layout = _InputLayout.from_vocabulary(vocabulary, settings)
    heads, word_readout_rows = _ARCHITECTURES[settings.model](layout, settings)
    return Plan(
        heads=tuple(heads),
        word_count=len(layout.word_rows),
        input_row_count=layout.row_count,
        readout_rows=word_readout_rows.concatenate_lists(layout.subword_readout_rows),
    )

"""Atoms: the units that terms are made of.

An atom is a token, unless the token is a Han word that the segmenter guessed with its HMM. Such
guesses vary with the context, as 氯雷/他定 and 用氯雷/他定 do, so their atoms are their characters.
"""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numba import uint64

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.corpus.tokenisation import LINE_END
from hanvec.numeric.jit import kernel
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import (
    HAN_RANGES,
    Normalisation,
    canonicalise_words,
    simplify_words,
)

CONTINUATION = -1
"""The source token of an atom that is not the first of its token."""

_match_han_word = re.compile(f"[{HAN_RANGES}]{{2,}}").fullmatch


@kernel
def _expand_tokens(
    spelling_ids: Int32Array,
    offsets: Int64Array,
    atom_ids: Int32Array,
    output_atoms: Int32Array,
    output_sources: Int32Array,
) -> None:
    """Write the atoms of `spelling_ids` (int32), whose lists are `atom_ids[offsets[i]:...]`.

    Both outputs are int32 with one item per atom. `output_sources` receives the token that starts
    at each atom, or CONTINUATION.
    """
    position = uint64(0)
    for spelling_id in spelling_ids:
        source = spelling_id
        for index in range(offsets[uint64(spelling_id)], offsets[uint64(spelling_id + 1)]):
            output_atoms[position] = atom_ids[uint64(index)]
            output_sources[position] = source
            source = CONTINUATION
            position += uint64(1)


def _find_guessed_words(spellings: list[str]) -> list[str]:
    """Return the Han words among `spellings` that are not in the segmenter's dictionary."""
    import rjieba

    unknown_words = [
        spelling
        for spelling in spellings
        if not rjieba.has_word(spelling) and _match_han_word(spelling)
    ]
    simplified_words = simplify_words(unknown_words)
    return [
        word
        for word, simplified_word in zip(unknown_words, simplified_words, strict=True)
        if word == simplified_word or not rjieba.has_word(simplified_word)
    ]


@dataclass(frozen=True, repr=False, eq=False)
class AtomTable:
    """The atoms of every spelling of a corpus. An atom is a spelling too, and has a spelling id.

    A key is the canonical form that all spellings of an atom share.
    """

    offsets: Int64Array
    """For each spelling id and one more, the start of its atoms in `atom_ids`."""
    atom_ids: Int32Array
    key_id_by_atom: Int32Array
    """By spelling id. Key 0 is LINE_END, and stands for the atoms that no term may contain."""
    keys: list[str]

    @classmethod
    def from_spellings(
        cls,
        id_by_spelling: MutableMapping[str, int],
        dictionary: UserDictionary,
        normalisation: Normalisation,
    ) -> Self:
        """Split the spellings of `id_by_spelling`, which must assign the next id to a new spelling.

        A term of `dictionary` is neither split nor allowed inside a longer term.
        """
        user_terms = {
            term.replace(" ", "_") for term in canonicalise_words(dictionary.terms, normalisation)
        }
        guessed_words = _find_guessed_words(list(id_by_spelling))
        if user_terms:
            guessed_keys = canonicalise_words(guessed_words, normalisation)
            guessed_words = [
                word
                for word, key in zip(guessed_words, guessed_keys, strict=True)
                if key not in user_terms
            ]
        guessed_ids = np.fromiter(map(id_by_spelling.__getitem__, guessed_words), np.intp)
        characters = chain.from_iterable(guessed_words)
        character_ids = np.fromiter(map(id_by_spelling.__getitem__, characters), np.int32)

        lengths = np.ones(len(id_by_spelling), np.int64)
        lengths[guessed_ids] = list(map(len, guessed_words))
        atom_ids = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        atom_ids[lengths[atom_ids] > 1] = character_ids

        spellings = list(id_by_spelling)
        distinct_atom_ids = np.flatnonzero(lengths == 1)
        atoms = [spellings[atom_id] for atom_id in distinct_atom_ids.tolist()]
        atom_keys = [
            LINE_END if key == LINE_END or key in user_terms else key.strip() or " "
            for key in canonicalise_words(atoms, normalisation)
        ]
        id_by_key = {key: index for index, key in enumerate(dict.fromkeys([LINE_END, *atom_keys]))}
        key_id_by_atom = np.zeros(len(spellings), np.int32)
        key_id_by_atom[distinct_atom_ids] = [id_by_key[key] for key in atom_keys]
        return cls(np.append(0, lengths.cumsum()), atom_ids, key_id_by_atom, list(id_by_key))

    @cached_property
    def _atom_counts(self) -> Int32Array:
        return np.diff(self.offsets).astype(np.int32)

    def expand_tokens(self, spelling_ids: Int32Array) -> tuple[Int32Array, Int32Array]:
        """Return the atoms of a text, and for each the token that starts there or CONTINUATION."""
        atom_count = self._atom_counts.take(spelling_ids).sum()
        atoms, sources = np.empty((2, atom_count), np.int32)
        _expand_tokens(spelling_ids, self.offsets, self.atom_ids, atoms, sources)
        return atoms, sources

"""Finding the occurrences of terms in a text, and merging each into one token.

A term matches any run of whole atoms that spells it. Runs are compared by a 64-bit polynomial hash
of their characters, which can be extended by an atom in constant time.
"""

from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hanvec.core.arrays import IndexArray, Int32Array, Int64Array
from hanvec.core.threads import map_threads
from hanvec.corpus.terms.atoms import CONTINUATION, AtomTable
from hanvec.numeric.jit import inlined, kernel

_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_EMPTY_SLOT, _PREFIX_SLOT, _TERM_SLOT = range(3)
_SLOTS_PER_PREFIX = 4
# Each thread holds a few batches, and more threads would wait for the serial registration of runs.
_MAX_THREAD_COUNT = 4

UInt64Array = NDArray[np.uint64]


class _PrefixTable(NamedTuple):
    """An open-addressing hash set of the prefixes of all terms. Its size is a power of 2."""

    hashes: UInt64Array
    states: NDArray[np.uint8]
    shift: np.uint64
    """64 minus the base-2 logarithm of the size."""


class _AtomHashes(NamedTuple):
    """By spelling id: appending an atom to a run turns the hash h into h * factor + hash."""

    hashes: UInt64Array
    factors: UInt64Array


class _MergedRuns(NamedTuple):
    """The output tokens that consist of several atoms and are not an input token."""

    output_indices: Int32Array
    starts: Int32Array
    stops: Int32Array
    spelling_hashes: UInt64Array


class _MatchedBatch(NamedTuple):
    """A batch of text whose merged tokens have no spelling ids yet."""

    tokens: Int32Array
    run_positions: Int32Array
    """The indices in `tokens` that are unset."""
    run_hash_indices: IndexArray
    """For each of `run_positions`, the index of its run's hash in `distinct_hashes`."""
    distinct_hashes: UInt64Array
    atoms: Int32Array
    atom_ranges: Int32Array
    """For each of `distinct_hashes`, the start and stop of one such run in `atoms`."""


def _encode_strings(strings: Sequence[str]) -> tuple[NDArray[np.uint32], Int64Array]:
    """Return the concatenated code points of `strings`, and the offset of each and of the end."""
    code_points = np.frombuffer(bytearray("".join(strings), "utf-32-le"), np.uint32)
    return code_points, np.cumsum([0, *map(len, strings)])


@inlined
def _extend_hash(prefix_hash: Any, value: Any) -> Any:
    """Return the uint64 hash of the sequence that has `prefix_hash`, followed by `value`."""
    return (prefix_hash + uint64(value)) * _HASH_BASE


@kernel
def _hash_strings(
    code_points: NDArray[np.uint32], offsets: Int64Array, output: _AtomHashes
) -> None:
    """Fill `output` (uint64, one item per string) for the result of `_encode_strings`."""
    for index in range(len(offsets) - 1):
        string_hash = uint64(0)
        factor = uint64(1)
        for code_point in code_points[offsets[index] : offsets[index + 1]]:
            string_hash = _extend_hash(string_hash, code_point)
            factor *= _HASH_BASE
        output.hashes[index] = string_hash
        output.factors[index] = factor


@inlined
def _find_slot(table: _PrefixTable, prefix_hash: Any) -> Any:
    """Return the slot that contains `prefix_hash`, or else the empty slot for it."""
    slot = prefix_hash >> table.shift
    while table.states[slot] != _EMPTY_SLOT and table.hashes[slot] != prefix_hash:
        slot = (slot + uint64(1)) & uint64(len(table.states) - 1)
    return slot


@kernel
def _insert_terms(
    code_points: NDArray[np.uint32], offsets: Int64Array, table: _PrefixTable
) -> None:
    """Insert every prefix of the non-empty terms, which `_encode_strings` encoded, in `table`."""
    for index in range(len(offsets) - 1):
        prefix_hash = uint64(0)
        slot = uint64(0)
        for code_point in code_points[offsets[index] : offsets[index + 1]]:
            prefix_hash = _extend_hash(prefix_hash, code_point)
            slot = _find_slot(table, prefix_hash)
            table.hashes[slot] = prefix_hash
            table.states[slot] = max(table.states[slot], _PREFIX_SLOT)
        table.states[slot] = _TERM_SLOT


@kernel
def _select_matches(
    atoms: Int32Array,
    atom_hashes: _AtomHashes,
    table: _PrefixTable,
    savings: Int32Array,
    match_lengths: Int32Array,
) -> None:
    """Choose the non-overlapping matches that leave the fewest tokens; the leftmost win a tie.

    All arrays are int32. `match_lengths` receives, for each of `atoms`, the number of atoms in the
    term to start there, or 1. `savings` is a zeroed workspace with one more item.
    """
    for start in range(len(atoms) - 1, -1, -1):
        best_saving = savings[uint64(start + 1)]
        best_length = 1
        run_hash = uint64(0)
        for stop in range(start + 1, len(atoms) + 1):
            atom = uint64(atoms[uint64(stop - 1)])
            run_hash = run_hash * atom_hashes.factors[atom] + atom_hashes.hashes[atom]
            state = table.states[_find_slot(table, run_hash)]
            if state == _EMPTY_SLOT:
                break
            saving = stop - start - 1 + savings[uint64(stop)]
            if state == _TERM_SLOT and saving >= best_saving:
                best_saving = saving
                best_length = stop - start
        savings[uint64(start)] = best_saving
        match_lengths[uint64(start)] = best_length


@kernel
def _emit_tokens(
    atoms: Int32Array,
    sources: Int32Array,
    match_lengths: Int32Array,
    output: Int32Array,
    runs: _MergedRuns,
) -> tuple[int, int]:
    """Write one token for each match, and the rest of the text as it was tokenised.

    The input arrays are int32 with one item per atom. A token that is not a single atom or an input
    token is left for the caller, and is listed in `runs`. Returns the numbers of tokens and runs.
    """
    token_count = run_count = start = 0
    while start < len(atoms):
        stop = start + match_lengths[uint64(start)]
        if stop == start + 1:
            while stop < len(atoms) and sources[stop] == CONTINUATION and match_lengths[stop] == 1:
                stop += 1
        if stop == start + 1:
            output[uint64(token_count)] = atoms[uint64(start)]
        elif (
            match_lengths[start] == 1
            and sources[start] != CONTINUATION
            and (stop == len(atoms) or sources[stop] != CONTINUATION)
        ):
            output[token_count] = sources[start]
        else:
            spelling_hash = uint64(0)
            for atom in atoms[start:stop]:
                spelling_hash = _extend_hash(spelling_hash, atom + 1)
            runs.output_indices[run_count] = token_count
            runs.starts[run_count] = start
            runs.stops[run_count] = stop
            runs.spelling_hashes[run_count] = spelling_hash
            run_count += 1
        token_count += 1
        start = stop
    return token_count, run_count


def _build_prefix_table(terms: Sequence[str]) -> _PrefixTable:
    code_points, offsets = _encode_strings(terms)
    bit_count = (_SLOTS_PER_PREFIX * len(code_points) + 1).bit_length()
    size = 1 << bit_count
    table = _PrefixTable(
        np.zeros(size, np.uint64), np.zeros(size, np.uint8), np.uint64(64 - bit_count)
    )
    _insert_terms(code_points, offsets, table)
    return table


class TermMerger:
    """Rewrites a text of spelling ids so that each occurrence of a term is one token.

    Attributes:
        atoms_by_spelling_id: The atoms of each token that has been created by merging.
    """

    def __init__(
        self, terms: Sequence[str], atom_table: AtomTable, id_by_spelling: MutableMapping[str, int]
    ) -> None:
        """`terms` are canonical, and `id_by_spelling` assigns the next id to a new spelling."""
        self._atom_table = atom_table
        self._id_by_spelling = id_by_spelling
        self._spellings = list(id_by_spelling)
        self._prefix_table = _build_prefix_table(terms)
        key_hashes = _AtomHashes(*np.empty((2, len(atom_table.keys)), np.uint64))
        _hash_strings(*_encode_strings(atom_table.keys), key_hashes)
        self._atom_hashes = _AtomHashes(*(array[atom_table.key_id_by_atom] for array in key_hashes))
        self._spelling_id_by_hash: dict[int, int] = {}
        self.atoms_by_spelling_id: dict[int, list[int]] = {}

    def register_spelling(self, atom_ids: Sequence[int]) -> int:
        """Return the spelling id of the token that consists of `atom_ids`, with _ for a space."""
        spelling = "".join([self._spellings[atom_id] for atom_id in atom_ids])
        return self._id_by_spelling["_".join(spelling.split())]

    def _register_run(self, spelling_hash: int, atom_ids: list[int]) -> int:
        spelling_id = self.register_spelling(atom_ids)
        self._spelling_id_by_hash[spelling_hash] = spelling_id
        self.atoms_by_spelling_id.setdefault(spelling_id, atom_ids)
        return spelling_id

    def _match_terms(self, spelling_ids: Int32Array) -> _MatchedBatch:
        """Find the terms in the text `spelling_ids`. This method is thread-safe."""
        atoms, sources = self._atom_table.expand_tokens(spelling_ids)
        match_lengths, output = np.empty((2, len(atoms)), np.int32)
        savings = np.zeros(len(atoms) + 1, np.int32)
        _select_matches(atoms, self._atom_hashes, self._prefix_table, savings, match_lengths)
        capacity = len(atoms) // 2
        output_indices, starts, stops = np.empty((3, capacity), np.int32)
        runs = _MergedRuns(output_indices, starts, stops, np.empty(capacity, np.uint64))
        token_count, run_count = _emit_tokens(atoms, sources, match_lengths, output, runs)

        hashes, first_runs, hash_indices = np.unique(
            runs.spelling_hashes[:run_count], return_index=True, return_inverse=True
        )
        return _MatchedBatch(
            tokens=output[:token_count],
            run_positions=output_indices[:run_count].copy(),
            run_hash_indices=hash_indices,
            distinct_hashes=hashes,
            atoms=atoms,
            atom_ranges=np.column_stack([starts[first_runs], stops[first_runs]]),
        )

    def merge_terms(self, batches: Iterable[Int32Array], thread_count: int) -> Iterator[Int32Array]:
        """Yield each of `batches` of spelling ids with its terms merged, adding their spellings."""
        for batch in map_threads(self._match_terms, batches, min(thread_count, _MAX_THREAD_COUNT)):
            run_ids = [
                self._spelling_id_by_hash[spelling_hash]
                if spelling_hash in self._spelling_id_by_hash
                else self._register_run(
                    spelling_hash, batch.atoms[slice(*batch.atom_ranges[index])].tolist()
                )
                for index, spelling_hash in enumerate(batch.distinct_hashes.tolist())
            ]
            batch.tokens[batch.run_positions] = np.array(run_ids, np.int32)[batch.run_hash_indices]
            yield batch.tokens

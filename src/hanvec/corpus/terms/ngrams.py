"""The frequent n-grams of a text, with their counts and branching entropies.

The text's positions are partitioned by their first atom, and each frequent part is partitioned
again by the next atom. A part is then the occurrences of one n-gram, so no hash table is needed.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array
from hanvec.numeric.jit import inlined, kernel

MAX_NGRAM_LENGTH = 8
_LEFT, _RIGHT = range(2)


class NeighbourClass(IntEnum):
    """What the atom beside an n-gram says about the boundary between them."""

    DELIMITER = 0
    PREVERB = 1
    """A modal or an adverb, which precedes verbs and seldom nouns."""
    ATTRIBUTIVE_MARKER = 2
    FUNCTION_WORD = 3
    """Any other closed-class word."""
    CHARACTER = 4
    """Any other single character, which may belong to a longer term."""
    WORD = 5


_NGRAM_DTYPE = np.dtype(
    [
        ("first_occurrence", np.int32),  # the start of its part in the array of positions
        ("count", np.int32),
        ("length", np.int32),
        ("prefix", np.int32),
        ("last_key", np.int32),
        ("entropies", np.float32, (2,)),
        ("neighbour_class_counts", np.int32, (2, len(NeighbourClass))),
    ]
)


class _Workspace(NamedTuple):
    positions: Int32Array
    """Shape (2, text length). The parts of n-grams of even and odd length alternate rows."""
    neighbours: Int32Array
    """The key beside each occurrence of the current n-gram."""
    counts: Int32Array
    """By key. It is zero between n-grams."""
    distinct_keys: Int32Array


@inlined
def _count_neighbours(
    text: Int32Array, positions: Int32Array, offset: Any, workspace: _Workspace
) -> int:
    """Count the keys at `offset` from each of `positions`, and return how many are distinct."""
    # A separate loop for the random reads lets the processor overlap their cache misses.
    for index in range(uint64(len(positions))):
        workspace.neighbours[index] = text[uint64(positions[index] + offset)]
    distinct_count = 0
    for index in range(uint64(len(positions))):
        key = uint64(workspace.neighbours[index])
        workspace.distinct_keys[uint64(distinct_count)] = key
        distinct_count += workspace.counts[key] == 0
        workspace.counts[key] += 1
    return distinct_count


@inlined
def _summarise_neighbours(
    ngram: Any,
    side: int,
    distinct_count: Any,
    neighbour_classes: NDArray[np.uint8],
    workspace: _Workspace,
) -> None:
    """Record the classes and the entropy of the counted keys for one `side` of `ngram`.

    In the entropy, each occurrence of a delimiter is a distinct event.
    """
    weighted_sum = 0.0
    for key in workspace.distinct_keys[:distinct_count]:
        count = workspace.counts[uint64(key)]
        neighbour_class = neighbour_classes[uint64(key)]
        ngram.neighbour_class_counts[side, neighbour_class] += count
        if count > 1 and neighbour_class != NeighbourClass.DELIMITER.value:
            weighted_sum += count * math.log(count)
    ngram.entropies[side] = math.log(ngram.count) - weighted_sum / ngram.count


@inlined
def _reset_counts(distinct_count: Any, workspace: _Workspace) -> None:
    for key in workspace.distinct_keys[:distinct_count]:
        workspace.counts[uint64(key)] = 0


@kernel
def _find_ngrams(
    text: Int32Array,
    neighbour_classes: NDArray[np.uint8],
    is_excluded: NDArray[np.bool_],
    min_count: int,
    workspace: _Workspace,
    ngrams: NDArray[np.void],
) -> int:
    """Extend `ngrams` (_NGRAM_DTYPE) breadth first from the empty n-gram; return their number.

    `text` is int32 and starts and ends with an excluded key. The next two arrays are by key.
    """
    for position in range(len(text)):
        workspace.positions[0, position] = position
    ngram_count = 1
    index = 0
    while index < ngram_count:
        ngram = ngrams[index]
        start = ngram.first_occurrence
        positions = workspace.positions[ngram.length % 2, start : start + ngram.count]
        if ngram.length:
            distinct_count = _count_neighbours(text, positions, -1, workspace)
            _summarise_neighbours(ngram, _LEFT, distinct_count, neighbour_classes, workspace)
            _reset_counts(distinct_count, workspace)
        distinct_count = _count_neighbours(text, positions, ngram.length, workspace)
        _summarise_neighbours(ngram, _RIGHT, distinct_count, neighbour_classes, workspace)

        # Each key's count becomes the next free index of its extension's part, or -1.
        for key in workspace.distinct_keys[:distinct_count]:
            count = workspace.counts[key]
            workspace.counts[key] = -1
            if count >= min_count and ngram.length < MAX_NGRAM_LENGTH and not is_excluded[key]:
                extension = ngrams[ngram_count]
                extension.first_occurrence = start
                extension.count = count
                extension.length = ngram.length + 1
                extension.prefix = index
                extension.last_key = key
                workspace.counts[key] = start
                start += count
                ngram_count += 1
        extension_positions = workspace.positions[1 - ngram.length % 2]
        for occurrence in range(uint64(len(positions))):
            key = uint64(workspace.neighbours[occurrence])
            if workspace.counts[key] >= 0:
                extension_positions[uint64(workspace.counts[key])] = positions[occurrence]
                workspace.counts[key] += 1
        _reset_counts(distinct_count, workspace)
        index += 1
    return ngram_count


@dataclass(frozen=True, repr=False, eq=False)
class NgramTable:
    """Every frequent n-gram, in ascending order of length. Row 0 is the empty n-gram."""

    counts: Int32Array
    lengths: Int32Array
    last_keys: Int32Array
    prefixes: Int32Array
    """The row of the n-gram without its last key."""
    suffixes: Int32Array
    """The row of the n-gram without its first key."""
    left_entropies: NDArray[np.float32]
    right_entropies: NDArray[np.float32]
    neighbour_class_counts: Int32Array
    """By n-gram, side (left, right) and NeighbourClass."""


def _link_suffixes(ngrams: NDArray[np.void]) -> Int32Array:
    """Return the row of each n-gram's suffix, which is frequent because the n-gram is."""
    prefixes = ngrams["prefix"].astype(np.int64)
    last_keys = ngrams["last_key"]
    edges = prefixes[1:] << 32 | last_keys[1:]
    edge_order = np.argsort(edges, stable=True)
    sorted_edges = edges[edge_order]
    suffixes = np.zeros(len(ngrams), np.int64)
    for length in range(2, MAX_NGRAM_LENGTH + 1):
        rows = np.flatnonzero(ngrams["length"] == length)
        suffix_edges = suffixes[prefixes[rows]] << 32 | last_keys[rows]
        suffixes[rows] = 1 + edge_order[np.searchsorted(sorted_edges, suffix_edges)]
    return suffixes.astype(np.int32)


def count_ngrams(
    text: Int32Array,
    neighbour_classes: NDArray[np.uint8],
    is_excluded: NDArray[np.bool_],
    min_count: int,
) -> NgramTable:
    """Return the n-grams that occur at least `min_count` times in `text`.

    Args:
        text: Key ids, of which the first and the last are excluded.
        neighbour_classes: The NeighbourClass of each key.
        is_excluded: By key, whether n-grams may not contain it.
        min_count: The lowest count of a frequent n-gram.
    """
    workspace = _Workspace(
        positions=np.empty((2, len(text)), np.int32),
        neighbours=np.empty(len(text), np.int32),
        counts=np.zeros(len(is_excluded), np.int32),
        distinct_keys=np.empty(len(is_excluded) + 1, np.int32),
    )
    # The pages of this upper bound that are never written take no memory.
    ngrams = np.zeros(1 + MAX_NGRAM_LENGTH * len(text) // min_count, _NGRAM_DTYPE)
    ngrams["count"][0] = len(text)
    ngrams = ngrams[
        : _find_ngrams(text, neighbour_classes, is_excluded, min_count, workspace, ngrams)
    ]
    del workspace
    return NgramTable(
        counts=ngrams["count"],
        lengths=ngrams["length"],
        last_keys=ngrams["last_key"],
        prefixes=ngrams["prefix"],
        suffixes=_link_suffixes(ngrams),
        left_entropies=ngrams["entropies"][:, _LEFT],
        right_entropies=ngrams["entropies"][:, _RIGHT],
        neighbour_class_counts=ngrams["neighbour_class_counts"],
    )

"""Co-occurrence patterns of pairs of entries. Antonyms occur in them far more than synonyms.

A co-occurrence within 10 tokens of one sentence counts as "near", and as at most one of:

- "adjacent": no token separates the words.
- A connective's pattern: only that connective separates them.
- "parallel": the same word precedes both or follows both, as in 买 房 , 卖 房.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.core.threads import accumulate_per_thread
from hanvec.numeric.jit import inlined, kernel
from hanvec.synonyms.blend.tables import PATTERNS
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import unpack_pair_keys
from hanvec.text.normalisation import has_letter, simplify_words

_NEAR_COLUMN = PATTERNS.index("near")
_ADJACENT_COLUMN = PATTERNS.index("adjacent")
_PARALLEL_COLUMN = PATTERNS.index("parallel")
_CONNECTIVES_BY_PATTERN = {
    "enumeration": "、",
    "and": "和 与 及 以及 并 又",
    "or": "或 或者 或是 还是 抑或 /",
    "transition": "到 至 为 转 变 向 而 而是 而非 不是 变成 变为 转为 转向",
}
# The type of a connective is the column of its pattern. Other tokens have these negative types.
_WORD_TYPE = -1
_PUNCTUATION_TYPE = -2
_SENTENCE_END_TYPE = -3
_MAX_DISTANCE = 10
_HASH_BITS = 25
_TOKENS_PER_CHUNK = 1 << 19


class _PairIndex(NamedTuple):
    """The candidate pairs in CSR form, with a row for each pair's lower entry id."""

    offsets: Int64Array
    """Shape (entries + 1,)."""
    right_ids: Int32Array
    """Shape (pairs,): the higher entry ids, ascending within a row."""
    bloom_filter: NDArray[np.uint8]
    """One bit for each hash value. It rejects most other pairs without a cache miss."""


@inlined
def _hash_pair(left_id: Any, right_id: Any) -> tuple[Any, Any]:
    """Return the byte index and the bit mask, both uint64, of a pair in the Bloom filter."""
    hash_value = (uint64(left_id) << uint64(32) | uint64(right_id)) * uint64(0x9E3779B97F4A7C15)
    bit_index = hash_value >> uint64(64 - _HASH_BITS)
    return bit_index >> uint64(3), uint64(1) << (bit_index & uint64(7))


@kernel
def _fill_bloom_filter(
    left_ids: Int64Array, right_ids: Int64Array, bloom_filter: NDArray[np.uint8]
) -> None:
    """The ids have shape (pairs,), and `bloom_filter` has 2 ** _HASH_BITS bits."""
    for pair in range(len(left_ids)):
        byte_index, bit_mask = _hash_pair(left_ids[pair], right_ids[pair])
        bloom_filter[byte_index] |= bit_mask


@inlined
def _find_pair(index: _PairIndex, left_id: Any, right_id: Any) -> Any:
    """Return the position in `index` of the pair `left_id` <= `right_id`, or -1 if it is absent."""
    byte_index, bit_mask = _hash_pair(left_id, right_id)
    if not index.bloom_filter[byte_index] & bit_mask:
        return -1
    position = index.offsets[left_id]
    size = index.offsets[left_id + 1] - position
    while size > 1:
        half = size >> 1
        position += half * (index.right_ids[position + half] <= right_id)
        size -= half
    return position if size and index.right_ids[position] == right_id else -1


@kernel
def _add_pattern_counts(
    index: _PairIndex,
    token_ids: Int32Array,
    entry_ids: Int32Array,
    token_types: NDArray[np.int8],
    start: int,
    stop: int,
    counts: NDArray[np.uint32],
) -> None:
    """Add to `counts`, shape (pairs, patterns), the co-occurrences that begin in `start:stop`.

    `token_ids`, `entry_ids` and `token_types` have shape (tokens,). They extend _MAX_DISTANCE + 1
    tokens beyond `stop`, or else end with a line end.
    """
    for left_position in range(start, stop):
        if entry_ids[left_position] < 0:
            continue
        for right_position in range(left_position + 1, left_position + _MAX_DISTANCE + 1):
            if token_types[right_position] == _SENTENCE_END_TYPE:
                break
            left_id = min(entry_ids[left_position], entry_ids[right_position])
            right_id = max(entry_ids[left_position], entry_ids[right_position])
            pair = _find_pair(index, left_id, right_id) if left_id >= 0 else -1
            if pair < 0:
                continue
            counts[pair, _NEAR_COLUMN] += 1
            if right_position == left_position + 1:
                counts[pair, _ADJACENT_COLUMN] += 1
            elif right_position == left_position + 2 and token_types[left_position + 1] >= 0:
                counts[pair, token_types[left_position + 1]] += 1
            else:
                shares_previous_word = (
                    left_position > 0
                    and token_ids[left_position - 1] == token_ids[right_position - 1]
                    and token_types[left_position - 1] == _WORD_TYPE
                )
                shares_next_word = (
                    token_ids[left_position + 1] == token_ids[right_position + 1]
                    and token_types[left_position + 1] == _WORD_TYPE
                )
                counts[pair, _PARALLEL_COLUMN] += shares_previous_word or shares_next_word


def _classify_tokens(tokens: list[str]) -> NDArray[np.int8]:
    """Return the type of each of `tokens`, followed by the type of a line end."""
    type_by_token = {
        connective: PATTERNS.index(pattern)
        for pattern, connectives in _CONNECTIVES_BY_PATTERN.items()
        for connective in connectives.split()
    }
    type_by_token |= dict.fromkeys("。!?", _SENTENCE_END_TYPE)
    token_types = [
        type_by_token.get(token, _WORD_TYPE if has_letter(token) else _PUNCTUATION_TYPE)
        for token in simplify_words(tokens)
    ]
    return np.array([*token_types, _SENTENCE_END_TYPE], np.int8)


def count_patterns(
    entries: Entries, pair_keys: Int64Array, thread_count: int
) -> NDArray[np.uint32]:
    """Return the count of each of PATTERNS (columns) for the ascending `pair_keys` (rows)."""
    corpus_ids = entries.corpus.ids
    left_ids, right_ids = unpack_pair_keys(pair_keys)
    index = _PairIndex(
        offsets=np.searchsorted(left_ids, np.arange(len(entries) + 1)),
        right_ids=right_ids.astype(np.int32),
        bloom_filter=np.zeros(2**_HASH_BITS // 8, np.uint8),
    )
    _fill_bloom_filter(left_ids, right_ids, index.bloom_filter)
    type_by_token_id = _classify_tokens(entries.corpus.tokens)

    def count_chunk(span: slice, counts: NDArray[np.uint32]) -> None:
        padded_span = slice(max(span.start - 1, 0), span.stop + _MAX_DISTANCE + 1)
        token_ids = np.array(corpus_ids[padded_span])
        _add_pattern_counts(
            index,
            token_ids,
            entries.get_entry_ids(padded_span),
            type_by_token_id[token_ids],
            span.start - padded_span.start,
            span.stop - padded_span.start,
            counts,
        )
        release_mapped_pages(corpus_ids)

    def allocate_counts() -> NDArray[np.uint32]:
        return np.zeros((len(pair_keys), len(PATTERNS)), np.uint32)

    total_counts, *other_thread_counts = accumulate_per_thread(
        count_chunk, iter_slices(len(corpus_ids), _TOKENS_PER_CHUNK), allocate_counts, thread_count
    )
    for counts in other_thread_counts:
        total_counts += counts
    return total_counts

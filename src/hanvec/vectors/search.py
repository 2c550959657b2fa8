"""Exact nearest-neighbour search by cosine, in bounded memory.

Throughout, `vectors` has shape (row_count, dim) and `norms` holds the norms of its rows.
"""

import numpy as np

from hanvec.core.arrays import Float32Array, IndexArray, iter_slices
from hanvec.numeric.linalg import compute_norms, normalise_rows

_SCORE_BUFFER_SIZE = 1 << 22
_MAX_QUERY_BATCH_SIZE = 1024
_BASE_GROUP_COUNT = 128
_GROUPS_PER_NEIGHBOUR = 4


def _compute_cosines(
    vectors: Float32Array, norms: Float32Array, unit_queries: Float32Array, out: Float32Array
) -> None:
    """Write the cosines to `out`, of shape (row_count, query_count).

    The division by `norms` is applied to the smaller of `vectors` and `out`.
    """
    if len(unit_queries) > vectors.shape[1]:
        np.matmul(vectors / norms[:, None], unit_queries.T, out=out)
    else:
        np.matmul(vectors, unit_queries.T, out=out)
        out /= norms[:, None]


def _find_top_k(
    vectors: Float32Array, norms: Float32Array, unit_queries: Float32Array, topn: int
) -> tuple[IndexArray, Float32Array]:
    """Return the result of `find_nearest` for one batch of unit queries.

    Row i belongs to group i % group_count. A query's threshold is its `topn`th highest group
    maximum. At least `topn` rows reach the threshold, so only the rows that do are sorted.
    """
    row_count = len(vectors)
    query_count = len(unit_queries)
    group_count = min(row_count, _BASE_GROUP_COUNT + _GROUPS_PER_NEIGHBOUR * topn)
    max_chunk_rows = min(_SCORE_BUFFER_SIZE // query_count, row_count + group_count - 1)
    group_size = max(1, max_chunk_rows // group_count)
    scores = np.empty((group_size * group_count, query_count), np.float32)
    grouped_scores = scores.reshape(group_size, group_count, query_count)
    group_maxima = np.full((query_count, group_count), -np.inf, np.float32)
    thresholds = np.full(query_count, -np.inf, np.float32)
    chunk_candidates = []
    for chunk in iter_slices(row_count, len(scores)):
        chunk_length = chunk.stop - chunk.start
        _compute_cosines(vectors[chunk], norms[chunk], unit_queries, scores[:chunk_length])
        scores[chunk_length:] = -np.inf
        chunk_maxima = grouped_scores.max(0)
        np.maximum(group_maxima, chunk_maxima.T, out=group_maxima)
        previous_thresholds = thresholds
        thresholds = np.partition(group_maxima, -topn)[:, -topn]
        # A row that only equals the previous threshold loses the tie to rows of earlier chunks.
        # Excluding such rows bounds the candidate count even if all scores are equal.
        min_scores = np.maximum(thresholds, np.nextafter(previous_thresholds, np.inf))
        group_ids, query_ids = np.divmod(np.flatnonzero(chunk_maxima >= min_scores), query_count)
        member_scores = grouped_scores[:, group_ids, query_ids]
        member_ids, columns = np.nonzero(member_scores >= min_scores[query_ids])
        rows = chunk.start + member_ids * group_count + group_ids[columns]
        chunk_candidates.append((query_ids[columns], rows, member_scores[member_ids, columns]))

    query_ids, rows, cosines = map(np.concatenate, zip(*chunk_candidates, strict=True))
    selected = np.flatnonzero(cosines >= thresholds[query_ids])
    order = selected[np.lexsort((rows[selected], -cosines[selected], query_ids[selected]))]
    query_offsets = np.searchsorted(query_ids[order], np.arange(query_count))
    top_indices = order[query_offsets[:, None] + np.arange(topn)]
    return rows[top_indices], cosines[top_indices]


def find_nearest(
    vectors: Float32Array, norms: Float32Array, queries: Float32Array, topn: int
) -> tuple[IndexArray, Float32Array]:
    """Return the indices and cosines of the `topn` rows nearest to each row of `queries`.

    Both results have shape (query_count, min(topn, row_count)), in descending order of cosine.
    Ties are broken by the lower row index.
    """
    topn = min(topn, len(vectors))
    rows = np.empty((len(queries), topn), np.intp)
    cosines = np.empty((len(queries), topn), np.float32)
    batch_size = min(
        _MAX_QUERY_BATCH_SIZE, _SCORE_BUFFER_SIZE // (_GROUPS_PER_NEIGHBOUR * topn) + 1
    )
    for batch in iter_slices(len(queries), batch_size):
        unit_queries = normalise_rows(queries[batch])
        rows[batch], cosines[batch] = _find_top_k(vectors, norms, unit_queries, topn)
    return rows, cosines


def find_nearest_excluding(
    vectors: Float32Array,
    norms: Float32Array,
    queries: Float32Array,
    topn: int,
    excluded_rows: IndexArray,
) -> tuple[IndexArray, Float32Array]:
    """Return the result of `find_nearest`, omitting the rows `excluded_rows[i]` for query i.

    If fewer than `topn` other rows exist, excluded rows fill the end of the result.
    """
    rows, cosines = find_nearest(vectors, norms, queries, topn + excluded_rows.shape[1])
    is_excluded = (rows[:, :, None] == excluded_rows[:, None]).any(2)
    columns = np.argsort(is_excluded, stable=True)[:, :topn]
    return np.take_along_axis(rows, columns, 1), np.take_along_axis(cosines, columns, 1)


def find_nearest_to_query(
    vectors: Float32Array, norms: Float32Array, query: Float32Array, topn: int
) -> IndexArray:
    """Return the indices of the `topn` rows nearest to `query`, with ties, not sorted by cosine.

    For a single query, this avoids the grouping overhead of `find_nearest`.
    """
    cosines = vectors @ query
    cosines /= norms
    threshold_index = max(0, len(cosines) - topn)
    return np.flatnonzero(cosines >= np.partition(cosines, threshold_index)[threshold_index])


def find_nearest_other_rows(vectors: Float32Array, topn: int) -> tuple[IndexArray, Float32Array]:
    """Return the indices and cosines of each row's `topn` nearest rows, excluding the row itself.

    Both results have shape (row_count, min(topn, row_count - 1)), in descending order of cosine.
    """
    row_count = len(vectors)
    if row_count < 2:
        return np.empty((row_count, 0), np.intp), np.empty((row_count, 0), np.float32)
    query_rows = np.arange(row_count)[:, None]
    return find_nearest_excluding(
        vectors, compute_norms(vectors), vectors, min(topn, row_count - 1), query_rows
    )

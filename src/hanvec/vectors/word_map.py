"""A 2D layout of queries and their neighbours: similar words are close, and no labels overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hanvec.core.arrays import Float64Array
from hanvec.core.errors import SettingError
from hanvec.core.types import VectorKind
from hanvec.core.validation import check_range
from hanvec.vectors.protocols import SimilaritySource

_MAX_LABEL_COUNT = 200
_MDS_ITERATIONS = 60
_MIN_TARGET_DISTANCE = 0.2
_OVERLAP_PENALTY = 1e9

# Lengths are in pixels, and areas in square pixels.
_NEIGHBOUR_FONT_SIZE = 16
_QUERY_FONT_SIZE = 22
_DEFAULT_WIDTH = 720
_MIN_HEIGHT = 240
_AREA_PER_LABEL = 9000
_LABEL_PADDING = 8
_GRID_SPACING = 4

# Font metrics are unavailable. A Chinese character is 1 em square, and few ASCII characters are
# wider than this.
_ASCII_WIDTH_EM = 0.7
_LINE_HEIGHT_EM = 1.2


@dataclass(frozen=True)
class Label:
    """One word of a map, centred at `x` and `y` pixels from the top left corner."""

    text: str
    x: float
    y: float
    size: int
    """The font size in pixels."""
    nearness: float
    """The similarity rank: 0 for the least similar neighbour, 1 for the most similar or a query."""
    is_query: bool


@dataclass(frozen=True)
class WordMap:
    """A canvas of `width` by `height` pixels, and its labels, with the queries first."""

    width: int
    height: int
    labels: list[Label]


def _compute_mds(similarities: Float64Array) -> Float64Array:
    """Return a point in the unit square for each row, by multidimensional scaling (MDS).

    The target distances are ranks, because the scale of `similarities` depends on the source.
    """
    from scipy.stats import rankdata

    point_count = len(similarities)
    distance_ranks = rankdata(-similarities - similarities.T).reshape(point_count, point_count)
    target_distances = distance_ranks / point_count**2 + _MIN_TARGET_DISTANCE
    np.fill_diagonal(target_distances, 0)
    # Classical MDS gives the initial points, and stress majorisation (SMACOF) refines them.
    centring_matrix = np.eye(point_count) - 1 / point_count
    _, eigenvectors = np.linalg.eigh(-centring_matrix @ target_distances**2 @ centring_matrix)
    points = eigenvectors[:, [-1, max(-2, -point_count)]]
    for _ in range(_MDS_ITERATIONS):
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        distance_ratios = target_distances / np.maximum(distances, 1e-9)
        points = (distance_ratios.sum(1)[:, None] * points - distance_ratios @ points) / point_count
    extents = np.ptp(points, axis=0)
    return np.where(extents > 1e-6, (points - points.min(0)) / np.maximum(extents, 1e-6), 0.5)


def _position_labels(
    target_points: Float64Array, box_sizes: Float64Array, canvas_size: Float64Array
) -> Float64Array:
    """Return the centre of each label, in pixels.

    `target_points` (in the unit square) and `box_sizes` have shape (label_count, 2). Each label in
    order gets the grid point nearest to its target at which it overlaps no earlier label.
    """
    grid_axes = (np.arange(0, length, _GRID_SPACING) for length in canvas_size)
    grid_points = np.stack(np.meshgrid(*grid_axes), -1).reshape(-1, 2)
    centres = np.zeros_like(target_points)
    for index, box_size in enumerate(box_sizes):
        is_free = (np.abs(grid_points - canvas_size / 2) <= (canvas_size - box_size) / 2).all(1)
        for other_centre, other_size in zip(centres[:index], box_sizes[:index], strict=True):
            is_free &= (np.abs(grid_points - other_centre) >= (box_size + other_size) / 2).any(1)
        target_corner = target_points[index] * (canvas_size - box_size)
        squared_distances = np.square(grid_points - box_size / 2 - target_corner).sum(1)
        centres[index] = grid_points[np.argmin(squared_distances + _OVERLAP_PENALTY * ~is_free)]
    return centres


def _estimate_box_sizes(texts: Sequence[str], font_sizes: Sequence[int]) -> Float64Array:
    """Return the padded width and height of each label, in pixels."""
    widths_em = [sum(_ASCII_WIDTH_EM if char.isascii() else 1 for char in text) for text in texts]
    pixels_per_em = np.array(font_sizes)
    text_sizes: Float64Array = np.column_stack(
        [pixels_per_em * widths_em, pixels_per_em * _LINE_HEIGHT_EM]
    )
    return text_sizes + _LABEL_PADDING


def _compute_canvas_size(box_sizes: Float64Array, width: int) -> Float64Array:
    """Return a width of at least `width`, and a height at which all `box_sizes` fit, in pixels."""
    preferred_area = _AREA_PER_LABEL * len(box_sizes) * width / _DEFAULT_WIDTH
    area = max(preferred_area, 3 * box_sizes.prod(1).sum())
    min_width = box_sizes[:, 0].max() + _LABEL_PADDING
    return np.array([max(width, min_width), max(area / width, _MIN_HEIGHT)]).round()


def build_word_map(
    source: SimilaritySource,
    queries: Sequence[str],
    topn: int,
    kind: VectorKind = "word",
    query_kind: VectorKind | None = None,
    width: int = _DEFAULT_WIDTH,
) -> WordMap:
    """Lay out `queries` and the `topn` nearest neighbours of each.

    Args:
        source: A model or a thesaurus.
        queries: Words, characters or components. Duplicates are ignored.
        topn: The number of neighbours of each query.
        kind: The kind of the neighbours.
        query_kind: The kind as which `queries` are looked up; None tries each.
        width: The canvas width in pixels. It is increased if a label is wider.

    Raises:
        SettingError: If `width` is out of range, or the label count is not from 1 to 200.
        UnknownWordError: If `source` cannot score a query.
    """
    check_range("width", width, 200, 2000)
    queries = list(dict.fromkeys(queries))
    score_by_neighbour: dict[str, float] = {}
    for query in queries:
        for word, score in source.most_similar(query, topn=topn, kind=kind, query_kind=query_kind):
            if word not in queries and source.has_entry(word, kind):
                score_by_neighbour[word] = max(score, score_by_neighbour.get(word, score))
    query_count = len(queries)
    neighbour_count = len(score_by_neighbour)
    texts = queries + list(score_by_neighbour)
    if not 0 < len(texts) <= _MAX_LABEL_COUNT:
        raise SettingError(
            f"a map must have 1 to {_MAX_LABEL_COUNT} labels, but {query_count} queries with "
            f"topn={topn} give {len(texts)}; change the number of queries or reduce topn"
        )

    font_sizes = [_QUERY_FONT_SIZE] * query_count + [_NEIGHBOUR_FONT_SIZE] * neighbour_count
    box_sizes = _estimate_box_sizes(texts, font_sizes)
    canvas_size = _compute_canvas_size(box_sizes, width)
    canvas_width, canvas_height = map(int, canvas_size)
    kinds = [query_kind] * query_count + [kind] * neighbour_count
    target_points = _compute_mds(source.compute_similarity_matrix(texts, kinds))
    # The first MDS axis has the larger variance, so it goes along the longer side of the canvas.
    if canvas_width <= canvas_height:
        target_points = target_points[:, ::-1]
    centres = _position_labels(target_points, box_sizes, canvas_size).tolist()

    score_ranks = np.argsort(np.argsort(list(score_by_neighbour.values())))
    nearness = [1.0] * query_count + (score_ranks / max(neighbour_count - 1, 1)).round(3).tolist()
    labels = [
        Label(texts[index], x, y, font_sizes[index], nearness[index], is_query=index < query_count)
        for index, (x, y) in enumerate(centres)
    ]
    return WordMap(canvas_width, canvas_height, labels)

"""The layout of a word map."""

from itertools import combinations

import numpy as np
import pytest

from hanvec.vectors.word_map import build_word_map


@pytest.mark.parametrize("width", [300, 720])
def test_labels_do_not_overlap_and_distance_correlates_with_dissimilarity(news_model, width):
    word_map = build_word_map(news_model, ["医生", "足球"], 20, width=width)
    distances = []
    similarities = []
    for first, second in combinations(word_map.labels, 2):
        x_distance = abs(first.x - second.x)
        y_distance = abs(first.y - second.y)
        mean_width = (len(first.text) * first.size + len(second.text) * second.size) / 2
        mean_height = (first.size + second.size) / 2
        assert x_distance >= mean_width or y_distance >= mean_height
        distances.append(np.hypot(x_distance, y_distance))
        similarities.append(news_model.similarity(first.text, second.text))
    assert np.corrcoef(distances, similarities)[0, 1] < -0.6
    for label in word_map.labels:
        assert 0 < label.x < word_map.width
        assert 0 < label.y < word_map.height

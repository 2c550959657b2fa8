"""N-gram counts and branching entropies, compared with direct counting."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest

from hanvec.corpus.terms.ngrams import MAX_NGRAM_LENGTH, NeighbourClass, count_ngrams

KEY_COUNT = 4
MIN_COUNT = 3


def compute_entropy(neighbours):
    """Return the entropy of the keys `neighbours`, in which each 0 is a distinct event."""
    counts = [*Counter(filter(None, neighbours)).values(), *[1] * neighbours.count(0)]
    return -sum(count / len(neighbours) * math.log(count / len(neighbours)) for count in counts)


@pytest.mark.parametrize("length", [0, 3, 50, 3000])
def test_ngram_table_matches_direct_counting(length):
    keys = np.random.default_rng(length).choice(KEY_COUNT, length, p=[0.05, 0.6, 0.25, 0.1])
    text = [0, *keys.tolist(), 0]
    neighbours_by_ngram = defaultdict(list)
    for start in range(len(text)):
        for stop in range(start + 1, min(start + MAX_NGRAM_LENGTH + 1, len(text))):
            if 0 not in text[start:stop]:
                neighbours_by_ngram[tuple(text[start:stop])].append((text[start - 1], text[stop]))
    is_excluded = np.arange(KEY_COUNT) == 0
    classes = np.where(is_excluded, NeighbourClass.DELIMITER, NeighbourClass.WORD).astype(np.uint8)

    table = count_ngrams(np.array(text, np.int32), classes, is_excluded, MIN_COUNT)

    ngrams = [()]
    for prefix, key in zip(table.prefixes[1:], table.last_keys[1:].tolist(), strict=True):
        ngrams.append((*ngrams[prefix], key))
    assert sorted(ngrams[1:]) == sorted(
        ngram for ngram, neighbours in neighbours_by_ngram.items() if len(neighbours) >= MIN_COUNT
    )
    for row, ngram in enumerate(ngrams[1:], 1):
        left, right = zip(*neighbours_by_ngram[ngram], strict=True)
        assert table.counts[row] == len(left)
        assert ngrams[table.suffixes[row]] == ngram[1:]
        assert table.left_entropies[row] == pytest.approx(compute_entropy(left), abs=1e-5)
        assert table.right_entropies[row] == pytest.approx(compute_entropy(right), abs=1e-5)
        delimiter_counts = table.neighbour_class_counts[row, :, NeighbourClass.DELIMITER]
        assert delimiter_counts.tolist() == [left.count(0), right.count(0)]

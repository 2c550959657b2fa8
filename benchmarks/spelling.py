"""Measures of word vectors that shared characters alone cannot win, derived from CiLin.

The defaults were tuned on the query words whose CRC-32 is even, so only the others are used.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.numeric.linalg import normalise_rows
from hanvec.vectors.search import find_nearest_excluding

SPELLING_COLUMNS = ["Synonym over random", "Synonym over look-alike", "Look-alikes in top 5"]
# The length of the prefix of a CiLin code that names one of its 95 middle classes.
MIDDLE_CLASS_LENGTH = 2
NEIGHBOUR_COUNT = 5
MAX_NEIGHBOUR_QUERY_COUNT = 1500


class SpellingTest(NamedTuple):
    """The words of a vocabulary that CiLin lists, and the comparisons among them."""

    words: list[str]
    """In descending order of frequency."""
    middle_classes: list[set[str]]
    comparisons: np.ndarray
    """Rows of indices: a query, a synonym with no shared character, a look-alike, a random word."""


def build_spelling_test(vocabulary: Sequence[str], cilin: SynonymClasses) -> SpellingTest:
    """Draw one comparison for each held-out word of `vocabulary`, with a fixed seed.

    A synonym shares a level-4 class with the query. A look-alike shares a character with it, but
    no middle class.
    """
    words = [word for word in vocabulary if len(word) > 1 and word in cilin.codes]
    classes = [{code[:MIDDLE_CLASS_LENGTH] for code in cilin.codes[word]} for word in words]
    indices_by_key = defaultdict(list)
    for index, word in enumerate(words):
        for key in [*word, *cilin.codes[word]]:
            indices_by_key[key].append(index)
    rng = random.Random(0)
    comparisons = []
    for index, word in enumerate(words):
        class_members = (other for code in cilin.codes[word] for other in indices_by_key[code])
        synonyms = [other for other in class_members if set(word).isdisjoint(words[other])]
        sharing_words = (other for character in word for other in indices_by_key[character])
        look_alikes = [other for other in sharing_words if not classes[index] & classes[other]]
        if crc32(word.encode()) % 2 and synonyms and look_alikes:
            comparisons.append(
                [index, *map(rng.choice, (synonyms, look_alikes, range(len(words))))]
            )
    return SpellingTest(words, classes, np.array(comparisons))


def compute_spelling_scores(test: SpellingTest, vectors: np.ndarray) -> list[float]:
    """Return a percentage for each of SPELLING_COLUMNS. `vectors` has a row for each test word."""
    vectors = normalise_rows(vectors)
    queries, *others = test.comparisons.T
    synonyms, look_alikes, random_words = (
        np.vecdot(vectors[queries], vectors[indices]) for indices in others
    )
    queries = queries[:MAX_NEIGHBOUR_QUERY_COUNT]
    neighbours, _ = find_nearest_excluding(
        vectors,
        np.ones(len(vectors), np.float32),
        vectors[queries],
        NEIGHBOUR_COUNT,
        queries[:, None],
    )
    is_look_alike = [
        not set(test.words[query]).isdisjoint(test.words[other])
        and not test.middle_classes[query] & test.middle_classes[other]
        for query, row in zip(queries, neighbours, strict=True)
        for other in row
    ]
    outcomes = synonyms > random_words, synonyms > look_alikes, is_look_alike
    return [100 * float(np.mean(outcome)) for outcome in outcomes]

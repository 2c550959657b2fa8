"""Context counting and similarity measures, against dictionary-based reference implementations."""

import random
from collections import Counter

import numpy as np
import pytest

import hanvec
from hanvec.synonyms.contexts import counting, external_sort

from helpers.contexts import compute_ppmi, compute_similarity, iter_window_triples
from helpers.corpora import format_conllu, generate_random_trees


def assert_scores_match(thesaurus, ppmi, queries, measure="lin"):
    """`queries` name all entries, with a suffix such as /NN if the thesaurus has word classes."""
    for query in queries:
        _, separator, class_name = query.partition("/")
        same_class_queries = [
            other for other in queries if other != query and other.partition("/")[2] == class_name
        ]
        expected = {
            other: compute_similarity(ppmi.get(query, {}), ppmi.get(other, {}), measure)
            for other in same_class_queries
        }
        expected_top = pytest.approx(
            sorted(filter(None, expected.values()), reverse=True)[:50], rel=1e-4
        )
        neighbours = thesaurus.most_similar(query, topn=50)
        assert [score for _, score in neighbours] == expected_top
        assert [expected[word + separator + class_name] for word, _ in neighbours] == expected_top
        sample = same_class_queries[:20]
        scores = thesaurus.similarities((query, other) for other in sample)
        assert scores == pytest.approx([expected[other] for other in sample], rel=1e-4)


def generate_zipf_lines(seed):
    rng = random.Random(seed)
    words = [chr(0x4E00 + 7 * index) + "们" for index in range(200)] + [",", "12"]
    rng.shuffle(words)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [rng.choices(words, weights, k=rng.randint(1, 12)) for _ in range(900)]


@pytest.mark.parametrize("measure", ["lin", "cosine", "dice"])
def test_window_scores_match_reference(measure):
    lines = generate_zipf_lines(1)
    thesaurus = hanvec.thesaurus(lines, method="lin", measure=measure, min_count=8, script="keep")
    counts = Counter(word for line in lines for word in line)
    words = [word for word, count in counts.items() if count >= 8 and word.endswith("们")]
    assert sorted(thesaurus.words) == sorted(words)
    assert_scores_match(thesaurus, compute_ppmi(iter_window_triples(lines)), words, measure)


def test_arrays_are_independent_of_chunk_size_and_thread_count(monkeypatch):
    expected = hanvec.thesaurus(generate_zipf_lines(2), method="lin", threads=1).artifact.arrays
    monkeypatch.setattr(counting, "TOKENS_PER_CHUNK", 97)
    monkeypatch.setattr(external_sort, "_CELLS_PER_PARTITION", 200)
    actual = hanvec.thesaurus(generate_zipf_lines(2), method="lin", threads=3).artifact.arrays
    for name, array in expected.items():
        np.testing.assert_array_equal(actual[name], array)


@pytest.mark.parametrize("preset", [None, "paper"])
def test_dependency_scores_match_reference(tmp_path, preset):
    trees = generate_random_trees()
    path = tmp_path / "trees.txt"
    path.write_text(format_conllu(trees), "utf-8")
    dropped_relations = {"dep", "punct", "nummod", "nummod:gov"} if preset else {"punct"}
    triples = []
    counts = Counter()
    for tree in trees:
        entries = [f"{word}/{tag}" if preset else word for word, tag, _, _ in tree]
        counts.update(entries)
        for entry, (word, _, head, relation) in zip(entries, tree, strict=True):
            if head and relation not in dropped_relations:
                triples.append((entry, relation, tree[head - 1][0]))
                triples.append((entries[head - 1], f"{relation} of", word))
    thesaurus = hanvec.thesaurus(path, preset=preset, method="lin", min_count=9)
    queries = [entry for entry, count in counts.items() if count >= 9 and not entry.endswith("/AD")]
    assert len(thesaurus.entries) == len(queries)
    assert_scores_match(thesaurus, compute_ppmi(triples), queries)

"""Bigram and passage counts, against direct counts over the lines."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.strict import cooccurrence
from hanvec.synonyms.strict.cooccurrence import Bigrams, count_passages

from helpers.alias_text import create_entries

WORDS = ["耐克", "Nike", "跑鞋", "男鞋", "正品"]
LINES = np.random.default_rng(0).choice([*WORDS, "/", "。"], (200, 6)).tolist()


@pytest.fixture(scope="module")
def entries():
    return create_entries(*map(" ".join, LINES))


def list_pair_keys(entries):
    entry_ids = np.array([entries.words.index(word) for word in WORDS])
    pair_keys = np.sort(pack_pair_keys(*entry_ids[np.array(np.triu_indices(len(WORDS), 1))]))
    id_pairs = zip(*unpack_pair_keys(pair_keys), strict=True)
    return pair_keys, [(entries.words[left], entries.words[right]) for left, right in id_pairs]


@pytest.mark.parametrize("chunk_length", [5, 1 << 20])
def test_bigram_counts_skip_separators(entries, monkeypatch, chunk_length):
    monkeypatch.setattr(cooccurrence, "_TOKENS_PER_CHUNK", chunk_length)
    expected = Counter(
        bigram for line in LINES for bigram in pairwise(token for token in line if token != "/")
    )
    pair_keys, pairs = list_pair_keys(entries)
    counts = Bigrams.from_entries(entries).get_pair_counts(pair_keys)
    assert counts["left_first"].tolist() == [expected[pair] for pair in pairs]
    assert counts["right_first"].tolist() == [expected[pair[::-1]] for pair in pairs]


def test_passage_counts_are_the_lines_with_both_words(entries):
    pair_keys, pairs = list_pair_keys(entries)
    statistics = count_passages(entries, np.eye(len(entries), dtype=np.float32), pair_keys)
    expected = [sum(set(pair) <= set(line) for line in LINES) for pair in pairs]
    assert statistics.pair_counts.tolist() == expected


def test_translation_miner_pairs_a_latin_word_with_repeated_chinese_neighbours():
    entries = create_entries("Nike / 耐克 跑鞋", "耐克 Nike Air", "Nike Air", "正品 Nike")
    left_ids, right_ids = unpack_pair_keys(Bigrams.from_entries(entries).find_pair_keys())
    assert [entries.words[index] for index in (*left_ids, *right_ids)] == ["Nike", "耐克"]

"""Counting of co-occurrence patterns."""

from collections import Counter

import numpy as np

import hanvec
from hanvec.synonyms.blend import patterns
from hanvec.synonyms.blend.tables import PATTERNS
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import pack_pair_keys

from helpers.corpora import TOPICS


def test_patterns_are_counted_across_chunk_boundaries(monkeypatch):
    monkeypatch.setattr(patterns, "_TOKENS_PER_CHUNK", 7)
    lines = ["买 或 卖", "卖 还是 买", "买 、 卖", "买 卖", "买 。 卖", "买 房 , 卖 房", "买", "卖"]
    corpus = hanvec.prepare([line.split() for line in lines * 3] + [TOPICS["water"]])
    entries = Entries.from_corpus(corpus, 1)
    pair_keys = pack_pair_keys(*(np.array([entries.words.index(word)]) for word in "买卖"))
    (counts,) = patterns.count_patterns(entries, pair_keys, 2)
    expected = Counter({"near": 15, "or": 6, "enumeration": 3, "adjacent": 3, "parallel": 3})
    assert Counter(dict(zip(PATTERNS, counts, strict=True))) == expected

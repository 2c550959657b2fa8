"""The stored terms and their statistics, against a direct analysis of the documents."""

import math
from collections import Counter

import pytest

from hanvec.synonyms.expansion.expander import get_finder
from hanvec.synonyms.expansion.spelling_index import SpellingIndex
from hanvec.text.analysis import analyse_text

from helpers.retrieval import build_thesaurus, list_documents


def test_idfs_are_those_of_an_index_of_the_lines():
    documents = list_documents()
    frequencies = Counter(token for text in documents for token in set(analyse_text(text)))
    vocabulary = get_finder(build_thesaurus()).vocabulary
    for token, frequency in frequencies.items():
        expected = math.log((len(documents) + 1) / (frequency + 0.5))
        assert vocabulary.get_idf(token) == pytest.approx(expected, rel=1e-5), token


@pytest.mark.parametrize("ngram", ["球", "篮球", "球篮", "场", "a", "𠮷", "𠮷野", "无"])
def test_spelling_index_finds_the_first_keys_that_contain_an_ngram(ngram):
    keys = ["篮球", "篮球场", "球", "a股", "𠮷野家", "足球"]
    expected = [key_id for key_id, key in enumerate(keys) if ngram in key]
    assert SpellingIndex(keys).find_ids(ngram, 3) == expected[:3]

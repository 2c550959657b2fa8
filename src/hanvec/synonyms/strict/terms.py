"""Features of a single term, from its spelling and from the segmenter's general dictionary."""

from typing import Any

import numpy as np
import rjieba
from numpy.typing import NDArray

from hanvec.synonyms.blend.tables import NamedColumns, split_columns
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.strict.tables import WORD_CLASSES
from hanvec.text.normalisation import find_han_characters

# By jieba's part-of-speech tag, or else by its first letter.
_WORD_CLASS_BY_TAG = {
    "ns": "place",
    **dict.fromkeys(["nr", "nrt", "nrfg"], "person"),
    **dict.fromkeys(["nt", "nz", "j"], "name"),
    **dict.fromkeys("mqt", "numeral"),
    "n": "noun",
    "v": "verb",
    **dict.fromkeys("abz", "adjective"),
    **dict.fromkeys("cdfpruy", "function"),
}
_NEIGHBOUR_COUNT = 10


def describe_terms(entries: Entries, words: list[str], neighbour_ids: NDArray[Any]) -> NamedColumns:
    """Return the columns of TERM_COLUMNS that need no pass over the corpus.

    `words` are the canonical forms of `entries`, and `neighbour_ids` their nearest entries. The
    word classes of a term's neighbours reveal a place or a person that the dictionary lacks.
    """
    jieba = rjieba.Jieba()
    tagged_parts = [jieba.tag(word, False) for word in words]
    last_tags = [parts[-1][1] for parts in tagged_parts]
    word_classes = [
        _WORD_CLASS_BY_TAG.get(tag) or _WORD_CLASS_BY_TAG.get(tag[:1]) for tag in last_tags
    ]
    class_flags = np.array([[name == other for other in WORD_CLASSES] for name in word_classes])
    neighbour_fractions = class_flags[neighbour_ids[:, :_NEIGHBOUR_COUNT]].mean(1)
    log_dictionary_counts = np.log1p(
        [jieba.suggest_freq(word) if jieba.has_word(word) else 0 for word in words]
    )
    log_frequencies = np.log(entries.counts / entries.corpus.counts.sum())
    return {
        "length": np.array([len(word) for word in words]),
        "han_fraction": np.array([len(find_han_characters(word)) / len(word) for word in words]),
        "has_digit": np.array([any(map(str.isdigit, word)) for word in words]),
        "is_upper_case": np.array([word.isupper() for word in entries.words]),
        "is_capitalised": np.array([word.istitle() for word in entries.words]),
        "is_discovered": np.array(entries.corpus.rules.detect_discovered_terms(entries.words)),
        "part_count": np.array([len(parts) for parts in tagged_parts]),
        "log_dictionary_count": log_dictionary_counts,
        "log_specificity": log_frequencies - log_dictionary_counts,
        **split_columns(class_flags, WORD_CLASSES, "is_"),
        **split_columns(neighbour_fractions, WORD_CLASSES, "neighbours_"),
    }

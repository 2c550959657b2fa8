"""The features that weights are fitted on. The field names are keys of a weights file."""

from typing import NamedTuple


class WordFeatures(NamedTuple):
    """The features that determine the importance of a word of the query."""

    log_idf: float
    """Relative to half of the maximum IDF, so that it is independent of the corpus size."""
    is_single_character: float
    is_function_word: float
    log_count: float
    """Of its occurrences in the query."""
    context_cosine: float
    """With the IDF-weighted sum of the query's other words."""


class ClauseFeatures(NamedTuple):
    """The features that determine how much a match of a clause counts, relative to its term's.

    A clause is an expansion of a term, a phrase of the query's words, or a part of one word.
    """

    is_expansion: float = 0
    is_phrase: float = 0
    is_part: float = 0
    expansion_log_query_length: float = 0
    phrase_log_query_length: float = 0
    is_known_phrase: float = 0
    """Whether the phrase is a term of the corpus, whose words mostly occur together anyway."""
    part_log_idf: float = 0
    """The `log_idf` of the part's word."""
    cosine: float = 0
    is_rule: float = 0
    """Whether the default export lists the expansion as a synonym of the term."""
    contains_term: float = 0
    shared_characters: float = 0
    """The fraction of the term's characters that the expansion has."""
    log_length_ratio: float = 0
    is_single_character: float = 0
    has_several_words: float = 0
    term_is_phrase: float = 0
    term_is_rare: float = 0
    term_log_idf: float = 0

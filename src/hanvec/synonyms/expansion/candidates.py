"""All the clauses that an expanded query may have, with their features."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, IndexArray
from hanvec.numeric.linalg import normalise_rows
from hanvec.synonyms.expansion.features import ClauseFeatures, WordFeatures
from hanvec.synonyms.expansion.overrides import ReviewOverrides
from hanvec.synonyms.expansion.terms import (
    CLAUSE_DTYPE,
    Term,
    build_parts,
    build_term,
    compute_log_idf,
    get_feature_matrix,
)
from hanvec.synonyms.expansion.vocabulary import ExpansionVocabulary
from hanvec.synonyms.expansion.words import Word, append_key, join_keys

# Of a longer query, only the rarest words get clauses of their own.
_MAX_WORD_COUNT = 64
_MAX_PHRASE_WORD_COUNT = 5
_TYPICAL_WORD_COUNT = 5
_TERM_CACHE_SIZE = 1 << 14
_KIND_COLUMNS = [ClauseFeatures._fields.index(f"is_{kind}") for kind in ("expansion", "phrase")]
_LENGTH_COLUMNS = [
    ClauseFeatures._fields.index(f"{kind}_log_query_length") for kind in ("expansion", "phrase")
]


class Candidates(NamedTuple):
    """The terms of one query. Each other field has an item for each clause of each term in turn."""

    terms: list[Term]
    texts: list[str]
    term_indices: IndexArray
    word_features: Float32Array
    """The `WordFeatures` of the clause's term. For a phrase, they are a mean."""
    clause_features: Float32Array
    idf_ratios: Float32Array
    is_equivalent: NDArray[np.bool]
    is_rejected: NDArray[np.bool]
    is_duplicate: NDArray[np.bool]
    """Whether it is an expansion that the query already has as a term."""
    reserved_clause_count: int
    """An estimate of the clauses that a server makes of the query's text and of its words."""


class CandidateFinder:
    """Finds the candidates of a query in `vocabulary`, with the rules and review of `overrides`."""

    def __init__(self, vocabulary: ExpansionVocabulary, overrides: ReviewOverrides) -> None:
        self.vocabulary = vocabulary
        self.overrides = overrides
        self._get_term = lru_cache(_TERM_CACHE_SIZE)(partial(build_term, vocabulary, overrides))
        self._get_parts = lru_cache(_TERM_CACHE_SIZE)(partial(build_parts, vocabulary, overrides))

    def _iter_phrases(self, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
        """Yield each two adjacent words of one clause, and each longer run that is a known term."""
        max_length = max(_MAX_PHRASE_WORD_COUNT, self.overrides.max_word_count)
        for start, first in enumerate(words):
            key = first.key
            for length, last in enumerate(words[start + 1 : start + max_length], 2):
                key = append_key(key, last.key)
                is_pair = length == 2 and last.clause_index == first.clause_index
                if is_pair or key in self.vocabulary.id_by_key or self.overrides.has_synonyms(key):
                    yield words[start : start + length]

    def _select_words(self, words: list[Word], phrases: list[Sequence[Word]]) -> list[Word]:
        """Return the rarest of the distinct `words`, and those of a term in an accepted pair."""
        if len(words) <= _MAX_WORD_COUNT:
            return words
        ranked_words = sorted(words, key=lambda word: -self.vocabulary.get_idf(word.key))
        selected_texts = {word.text for word in ranked_words[:_MAX_WORD_COUNT]}
        for term_words in [*([word] for word in words), *phrases]:
            if join_keys(term_words) in self.overrides.accepted_keys:
                selected_texts.update(word.text for word in term_words)
        return [word for word in words if word.text in selected_texts]

    def _compute_word_features(self, words: Sequence[Word], counts: Counter[str]) -> Float32Array:
        vocabulary = self.vocabulary
        idfs = [vocabulary.get_idf(word.key) for word in words]
        vectors = np.array([vocabulary.compute_vector(word.key) for word in words])
        weighted_vectors = vectors * np.array(idfs, np.float32)[:, None]
        contexts = normalise_rows(weighted_vectors.sum(0) - weighted_vectors)
        cosines = np.vecdot(vectors, contexts).tolist()
        rows = [
            WordFeatures(
                log_idf=compute_log_idf(vocabulary, idf),
                is_single_character=len(word.key) == 1,
                is_function_word=word.is_function_word,
                log_count=math.log(counts[word.text]),
                context_cosine=cosine,
            )
            for word, idf, cosine in zip(words, idfs, cosines, strict=True)
        ]
        return np.array(rows, np.float32)

    def find_candidates(self, words: Sequence[Word]) -> Candidates:
        """Return the candidates of the query `words`, which must not be empty."""
        # The cache keys must not depend on a word's position in its query.
        word_by_text = {word.text: Word(*word[:3], clause_index=0) for word in words}
        phrases = list(self._iter_phrases(words))
        distinct_words = self._select_words(list(word_by_text.values()), phrases)
        index_by_text = {word.text: index for index, word in enumerate(distinct_words)}

        # Each term has the indices of its first and last words.
        terms: dict[str, tuple[Term, int, int]] = {
            word.text: (self._get_term((word,)), index, index)
            for index, word in enumerate(distinct_words)
        }
        for phrase in phrases:
            if phrase[0].text in index_by_text and phrase[-1].text in index_by_text:
                term = self._get_term(tuple([word_by_text[word.text] for word in phrase]))
                first_index, last_index = (index_by_text[phrase[end].text] for end in (0, -1))
                terms.setdefault(term.texts[0], (term, first_index, last_index))
        query_texts = set(terms)
        for index, word in enumerate(distinct_words):
            for term in self._get_parts(word):
                terms.setdefault(term.texts[0], (term, index, index))

        term_list, first_indices, last_indices = map(list, zip(*terms.values(), strict=True))
        texts = [text for term in term_list for text in term.texts]
        term_indices = np.repeat(np.arange(len(terms)), [len(term.texts) for term in term_list])
        clause_bytes = bytearray().join([term.clauses for term in term_list])
        clauses = np.frombuffer(clause_bytes, CLAUSE_DTYPE)
        clause_features = get_feature_matrix(clauses)
        log_query_length = math.log(len(word_by_text) / _TYPICAL_WORD_COUNT)
        clause_features[:, _LENGTH_COLUMNS] = clause_features[:, _KIND_COLUMNS] * log_query_length
        is_expansion = np.append(False, term_indices[1:] == term_indices[:-1])
        is_query_text = np.frombuffer(bytes(map(query_texts.__contains__, texts)), bool)
        features = self._compute_word_features(distinct_words, Counter(w.text for w in words))
        return Candidates(
            terms=term_list,
            texts=texts,
            term_indices=term_indices,
            word_features=((features[first_indices] + features[last_indices]) / 2)[term_indices],
            clause_features=clause_features,
            idf_ratios=clauses["idf_ratio"],
            is_equivalent=clauses["is_equivalent"],
            is_rejected=clauses["is_rejected"],
            is_duplicate=is_expansion & is_query_text,
            reserved_clause_count=len({*"".join(word_by_text), *word_by_text})
            + sum(map(len, index_by_text)),
        )

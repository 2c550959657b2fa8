"""The clauses that may match one term of a query, whatever the rest of the query is."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.synonyms.expansion.features import ClauseFeatures
from hanvec.synonyms.expansion.overrides import ReviewOverrides
from hanvec.synonyms.expansion.vocabulary import ExpansionVocabulary
from hanvec.synonyms.expansion.words import Word, join_keys, join_texts

TermKind = Literal["word", "phrase", "part"]

CLAUSE_DTYPE = np.dtype(
    [(name, np.float32) for name in (*ClauseFeatures._fields, "idf_ratio")]
    + [("is_equivalent", bool), ("is_rejected", bool)],
    align=True,
)
"""A clause's features, and three more fields. `idf_ratio` is the term's IDF over the clause's.
`is_equivalent` marks the weight 1: the query's own word, another spelling or an accepted pair."""

# A boost compensates for an expansion's IDF only this far, in case the index has other statistics.
_MAX_IDF_RATIO = 2.0


class Term(NamedTuple):
    """A word, phrase or part with its clauses: the term itself, then its candidate expansions."""

    kind: TermKind
    idf: float
    texts: list[str]
    spellings: list[str]
    """Each expansion as the corpus or the review spells it."""
    clauses: bytes
    """An array of CLAUSE_DTYPE. Joining bytes is much faster than concatenating such arrays."""


def get_feature_matrix(clauses: np.ndarray) -> Float32Array:
    """Return a view of the `ClauseFeatures` of `clauses`, an array of CLAUSE_DTYPE."""
    return clauses.view(np.float32).reshape(len(clauses), -1)[:, : len(ClauseFeatures._fields)]


def _encode_clause(idf_ratio: float = 1.0, **fields: float) -> bytes:
    """Return one clause with `fields`, and with 0 in the others."""
    clause = np.zeros(1, CLAUSE_DTYPE)
    for name, value in (fields | {"idf_ratio": idf_ratio}).items():
        clause[name] = value
    return clause.tobytes()


_WORD_CLAUSE = _encode_clause(is_equivalent=True)
_PHRASE_CLAUSES = [_encode_clause(is_phrase=1, is_known_phrase=is_known) for is_known in (0, 1)]


def compute_log_idf(vocabulary: ExpansionVocabulary, idf: float) -> float:
    """Return the feature `log_idf` for `idf`."""
    return math.log(max(idf, 0.1) * 2 / vocabulary.max_idf)


def build_parts(
    vocabulary: ExpansionVocabulary, overrides: ReviewOverrides, word: Word
) -> list[Term]:
    """Return the words inside `word`, which match a document that is cut differently."""
    if word.is_function_word or len(word.key) == 1:
        return []
    part_ids = [
        part_id
        for part_id in vocabulary.find_substrings(word.key)
        if " " not in vocabulary.texts[part_id] and part_id not in vocabulary.stop_word_ids
    ]
    clauses = np.zeros(len(part_ids), CLAUSE_DTYPE)
    clauses["is_part"] = clauses["idf_ratio"] = 1
    clauses["part_log_idf"] = compute_log_idf(vocabulary, vocabulary.get_idf(word.key))
    clauses["is_rejected"] = overrides.find_rejections(word.key, part_ids)
    return [
        Term("part", vocabulary.idfs[part_id], [vocabulary.texts[part_id]], [], clause.tobytes())
        for part_id, clause in zip(part_ids, clauses[:, None], strict=True)
    ]


def _find_related_ids(
    vocabulary: ExpansionVocabulary, words: Sequence[Word], key: str, vector: Float32Array | None
) -> list[int]:
    """Return the ids of the other spelling, the neighbours and the compounds of `words`."""
    term_ids = [vocabulary.id_by_key[key]] if key in vocabulary.id_by_key else []
    if len(words) == 1 and words[0].is_function_word:
        return term_ids
    if vector is not None:
        term_ids += vocabulary.find_neighbours(key, vector)
    boundary = len(words[0].key)
    if len(words) > 1 and not vocabulary.has_bigram(key[boundary - 1 : boundary + 1]):
        return term_ids
    term_ids += vocabulary.find_compounds(key, vector)
    if len(words) == 2:
        term_ids += vocabulary.find_substrings(key, spanning_offset=boundary)
    return term_ids


def _describe_expansions(
    vocabulary: ExpansionVocabulary, key: str, vector: Float32Array | None, term_ids: list[int]
) -> np.ndarray:
    """Return a clause for each of `term_ids`, with the fields that compare it with `key`."""
    keys = [vocabulary.keys[term_id] for term_id in term_ids]
    lengths = np.array(list(map(len, keys)), np.float32)
    shared_counts = list(map(len, map((characters := set(key)).intersection, keys)))
    clauses = np.zeros(len(term_ids), CLAUSE_DTYPE)
    clauses["is_expansion"] = 1
    if vector is not None:
        clauses["cosine"] = vocabulary.compute_cosines(term_ids, vector)
    clauses["contains_term"] = [key in other_key for other_key in keys]
    clauses["shared_characters"] = np.divide(shared_counts, len(characters))
    clauses["log_length_ratio"] = np.log(lengths / len(key))
    clauses["is_single_character"] = lengths == 1
    clauses["has_several_words"] = [" " in vocabulary.texts[term_id] for term_id in term_ids]
    clauses["term_is_rare"] = not vocabulary.is_listed(key)
    if key in keys:
        clauses["is_equivalent"][keys.index(key)] = True
    return clauses


def build_term(
    vocabulary: ExpansionVocabulary, overrides: ReviewOverrides, words: Sequence[Word]
) -> Term:
    """Return the word or the phrase `words` with all its candidate expansions."""
    key, text, is_phrase = join_keys(words), join_texts(words), len(words) > 1
    is_known = key in vocabulary.id_by_key
    idf = vocabulary.sum_idfs(words)
    max_idf_ratio = _MAX_IDF_RATIO * len(words)
    texts, spellings = [text], []
    clause_bytes = _PHRASE_CLAUSES[is_known] if is_phrase else _WORD_CLAUSE

    accepted, rule_ids = overrides.find_synonyms(key)
    for spelling, other_words in accepted.items():
        if (other_text := join_texts(other_words)) not in texts:
            texts.append(other_text)
            spellings.append(spelling)
            idf_ratio = min(idf / vocabulary.sum_idfs(other_words), max_idf_ratio)
            clause_bytes += _encode_clause(idf_ratio, is_equivalent=True)

    vector = vocabulary.compute_vector(key) if is_known or not is_phrase else None
    # A phrase that has the term's own words matches only where the term does.
    padded_text = f" {text} "
    term_ids = [
        term_id
        for term_id in dict.fromkeys(_find_related_ids(vocabulary, words, key, vector) + rule_ids)
        if (other_text := vocabulary.texts[term_id]) not in texts
        and not (text in other_text and padded_text in f" {other_text} ")
        and term_id not in vocabulary.stop_word_ids
    ]
    if term_ids:
        clauses = _describe_expansions(vocabulary, key, vector, term_ids)
        if rule_ids:
            clauses["is_rule"] = [term_id in rule_ids for term_id in term_ids]
        clauses["term_is_phrase"] = is_phrase
        clauses["term_log_idf"] = compute_log_idf(vocabulary, idf / len(words))
        idf_ratios = [idf / vocabulary.idfs[term_id] for term_id in term_ids]
        clauses["idf_ratio"] = np.minimum(idf_ratios, max_idf_ratio)
        clauses["is_rejected"] = overrides.find_rejections(key, term_ids)
        clause_bytes += clauses.tobytes()
        texts += [vocabulary.texts[term_id] for term_id in term_ids]
        spellings += [vocabulary.spellings[term_id] for term_id in term_ids]
    return Term("phrase" if is_phrase else "word", idf, texts, spellings, clause_bytes)

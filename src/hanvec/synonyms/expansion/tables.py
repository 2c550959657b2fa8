"""The writer of the arrays that `vocabulary` reads: the terms that a search index would hold."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from hanvec.core.arrays import Float32Array, IndexArray, Int64Array, iter_row_chunks
from hanvec.corpus.corpus import LINE_END_ID, Corpus
from hanvec.numeric.linalg import compute_norms
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.expansion.vocabulary import NEIGHBOUR_COUNT
from hanvec.synonyms.expansion.words import Word, join_keys, join_texts, split_words
from hanvec.synonyms.passages import assign_passage_ids
from hanvec.text.normalisation import (
    MAX_WORD_LENGTH,
    canonicalise_words,
    find_han_characters,
    has_letter,
)
from hanvec.vectors.model import Model
from hanvec.vectors.search import find_nearest_excluding
from hanvec.vectors.subwords import SubwordComposer

# These limits bound the time and the storage for a large corpus.
_MAX_TOKEN_COUNT = 200_000
_MAX_LISTED_TERM_COUNT = 50_000
# A longer line counts as several documents, so that text without line breaks has useful IDFs.
_MAX_DOCUMENT_LENGTH = 1024
_MAX_CODE = 127


def _count_documents(corpus: Corpus, word_ids_by_token: list[list[int]]) -> tuple[Int64Array, int]:
    """Return the number of lines of `corpus` that contain each word, and the number of lines."""
    offsets = np.cumsum([0, *map(len, word_ids_by_token)])
    word_ids = np.fromiter(chain.from_iterable(word_ids_by_token), np.int32)
    words_by_token = sparse.csr_array((np.ones(len(word_ids), bool), word_ids, offsets))
    frequencies = np.zeros(words_by_token.shape[1], np.int64)
    document_count = 0
    for token_ids in iter_row_chunks(corpus.text_ids):
        document_ids = assign_passage_ids(token_ids, _MAX_DOCUMENT_LENGTH)
        is_kept = (token_ids != LINE_END_ID) & (token_ids < len(word_ids_by_token))
        tokens_by_document = sparse.csr_array(
            (np.ones(is_kept.sum(), bool), (document_ids[is_kept], token_ids[is_kept])),
            (document_ids[-1] + 1, len(word_ids_by_token)),
        )
        words_by_document = tokens_by_document @ words_by_token
        frequencies += np.bincount(words_by_document.indices, minlength=len(frequencies))
        document_count += int(np.count_nonzero(np.diff(words_by_document.indptr)))
    return frequencies, document_count


def _compute_vectors(
    model: Model, spellings: Sequence[str], rows: list[int | None]
) -> Float32Array:
    """Return the vector of each of `spellings`, which have `rows` in `model`; zero for a number.

    A trained word has a unit vector. Another has the prediction of one, which is shorter the less
    its spelling determines, so that a dot product is the expected cosine.
    """
    # `model.lookup` also searches for homophones of an untrained word, which is slower.
    subwords = unpack_strings(model.artifact.arrays["pieces"])
    composer = SubwordComposer(subwords, model.artifact.arrays["piece_vectors"])
    trained_vectors, trained_norms = np.asarray(model.vectors), np.asarray(model.norms)
    vectors = np.zeros((len(spellings), model.vector_size), np.float32)
    words = canonicalise_words(spellings, model.lexicon.normalisation)
    for vector, word, row in zip(vectors, words, rows, strict=True):
        if has_letter(word):
            if row is not None:
                vector[:] = trained_vectors[row] / trained_norms[row]
            elif (composed_vector := composer.compose_vector(word)) is not None:
                vector[:] = composed_vector
    vectors /= np.maximum(compute_norms(vectors), 1)[:, None]
    return vectors


def _find_neighbours(vectors: Float32Array, keys: Sequence[str], trained_count: int) -> IndexArray:
    """Return the nearest terms of the most frequent terms, by the dot products of `vectors`.

    An untrained term without Han characters, such as a model number, is no term's neighbour.
    """
    is_target = [
        index < trained_count or any(find_han_characters(key)) for index, key in enumerate(keys)
    ]
    target_ids = np.flatnonzero(is_target)
    listed_ids = np.arange(min(trained_count, _MAX_LISTED_TERM_COUNT))
    rows, _ = find_nearest_excluding(
        vectors[target_ids],
        np.ones(len(target_ids), np.float32),
        vectors[listed_ids],
        NEIGHBOUR_COUNT,
        listed_ids[:, None],
    )
    return target_ids[rows]


def build_expansion_arrays(corpus: Corpus, model: Model) -> NamedArrays:
    """Return the terms of `corpus` with their IDFs, vectors from `model`, and nearest neighbours.

    The terms are the words that a search engine finds in the tokens of `corpus`, however rare, and
    as phrases the tokens of several words that `model` has trained.
    """
    tokens = corpus.tokens[:_MAX_TOKEN_COUNT]
    word_lists = [
        split_words(token, corpus.rules.normalisation) if len(token) <= MAX_WORD_LENGTH else []
        for token in tokens
    ]
    # Each term is its spelling in the corpus and its words. The most frequent spelling comes first.
    terms: dict[str, tuple[str, list[Word]]] = {}
    for word in chain.from_iterable(word_lists):
        terms.setdefault(word.key, (word.text, [word]))
    word_id_by_key = {key: word_id for word_id, key in enumerate(terms)}
    word_ids_by_token = [[word_id_by_key[word.key] for word in words] for words in word_lists]
    word_frequencies, document_count = _count_documents(corpus, word_ids_by_token)
    word_idfs = np.log((document_count + 1) / (word_frequencies + 0.5))

    frequencies, idfs = word_frequencies.tolist(), word_idfs.tolist()
    for token_id, (token, words) in enumerate(zip(tokens, word_lists, strict=True)):
        if len(words) > 1 and token in model and (key := join_keys(words)) not in terms:
            terms[key] = token, words
            frequencies.append(int(corpus.counts[token_id]))
            idfs.append(word_idfs[word_ids_by_token[token_id]].sum())

    items = list(terms.items())
    model_rows = model.lexicon.find_rows([spelling for spelling, _ in terms.values()], "word")
    is_trained = np.array([row is not None for row in model_rows])
    order = np.lexsort((np.negative(frequencies), ~is_trained))
    keys, values = zip(*(items[index] for index in order), strict=True)
    spellings = [spelling for spelling, _ in values]
    vectors = _compute_vectors(model, spellings, [model_rows[index] for index in order])
    stop_word_ids = corpus.rules.find_stop_words(spellings)
    vectors[stop_word_ids] = 0
    neighbour_ids = _find_neighbours(vectors, keys, int(is_trained.sum()))
    scales = np.abs(vectors).max(1) / _MAX_CODE
    vectors /= np.where(scales, scales, 1)[:, None]
    return {
        "expansion_keys": pack_strings(keys),
        "expansion_spellings": pack_strings(spellings),
        "expansion_texts": pack_strings(join_texts(words) for _, words in values),
        "expansion_idfs": np.array(idfs, np.float32)[order],
        "expansion_document_count": np.array([document_count]),
        "expansion_vectors": np.rint(vectors, out=vectors).astype(np.int8),
        "expansion_stop_word_ids": np.array(stop_word_ids, np.int32),
        "expansion_scales": scales,
        "expansion_neighbours": neighbour_ids.astype(np.int32),
        "expansion_subwords": model.artifact.arrays["pieces"],
        "expansion_subword_vectors": model.artifact.arrays["piece_vectors"].astype(np.float16),
    }

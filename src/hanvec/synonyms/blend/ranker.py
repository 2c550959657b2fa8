"""The blend's pipeline: mine candidate pairs, build the feature tables, and rank the pairs."""

from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.numeric.linalg import centre_rows, normalise_rows
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.characters import build_character_tables, find_bound_morphemes
from hanvec.synonyms.blend.classifier import load_packaged_weights
from hanvec.synonyms.blend.embeddings import (
    compute_context_svd,
    extract_model_embeddings,
)
from hanvec.synonyms.blend.features import LIN_EPSILON, FeatureExtractor
from hanvec.synonyms.blend.function_words import compute_function_word_frequencies
from hanvec.synonyms.blend.graph import build_neighbour_graph
from hanvec.synonyms.blend.pairs import PairTable, select_top_k
from hanvec.synonyms.blend.patterns import count_patterns
from hanvec.synonyms.blend.scorer import PairScorer
from hanvec.synonyms.blend.tables import ENTRY_COLUMNS, NamedColumns, Table, stack_columns
from hanvec.synonyms.candidates.base import merge_candidates
from hanvec.synonyms.candidates.distributional import (
    NearestNeighbourMiner,
    create_combined_miner,
    create_lin_miner,
    create_vector_miner,
)
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.rerank import TopKResult
from hanvec.text.normalisation import canonicalise_words, find_han_characters
from hanvec.vectors.model import Model

_DENSITY_NEIGHBOUR_COUNTS = (1, 10, 60)
_MIN_CANDIDATES_PER_MINER = max(_DENSITY_NEIGHBOUR_COUNTS)
_CENTROID_NEIGHBOUR_COUNT = 10
_LEADING_SVD_RANK = 24
_NEGATION_CHARACTERS = frozenset("不无非未没反無沒")


def _compute_densities(miner_name: str, top_scores: Float32Array) -> NamedColumns:
    """Return the mean of each entry's k highest scores, for several k.

    These calibrate a pair's similarity, whose scale varies between neighbourhoods and corpora.
    """
    return {
        f"{miner_name}_density_top_{k}": top_scores[:, :k].mean(1)
        for k in _DENSITY_NEIGHBOUR_COUNTS
    }


def _compute_frequency_features(entries: Entries, pmi_totals: Float32Array) -> NamedColumns:
    log_counts = np.log(entries.counts)
    return {
        "log_count": log_counts,
        "log_frequency": np.log(entries.counts / entries.corpus.counts.sum()),
        "log_pmi_per_occurrence": np.log1p(pmi_totals) - log_counts,
    }


def _compute_word_form_features(words: list[str]) -> NamedColumns:
    lengths = np.array([len(word) for word in words])
    return {
        **{f"longer_than_{length}": lengths > length for length in (1, 2, 3)},
        "is_han": np.array([len(find_han_characters(word)) == len(word) for word in words]),
        "has_negation": np.array([not _NEGATION_CHARACTERS.isdisjoint(word) for word in words]),
    }


class NeighbourSearch(NamedTuple):
    """The embeddings of the entries, and the miners of their nearest neighbours."""

    words: list[str]
    """The canonical form of each entry."""
    tables: NamedArrays
    """The model's embeddings and CONTEXT_SVD."""
    miners: tuple[NearestNeighbourMiner, NearestNeighbourMiner, NearestNeighbourMiner]
    """By Lin's similarity, by the vectors, and by both embeddings."""


def search_neighbours(
    entries: Entries, contexts: ContextMatrix, model: Model, k: int, executor: LocalExecutor
) -> NeighbourSearch:
    """Embed `entries`, and create miners of `k` neighbours each, and at least 60.

    Raises InputError if `model` lacks more than a tenth of the entries.
    """
    words = canonicalise_words(entries.words, entries.corpus.rules.normalisation)
    tables = extract_model_embeddings(model, entries.words)
    tables[Table.CONTEXT_SVD] = compute_context_svd(contexts, executor.thread_count)
    k = max(k, _MIN_CANDIDATES_PER_MINER)
    miners = (
        create_lin_miner(contexts, k, executor),
        create_vector_miner(tables[Table.VECTORS], k),
        create_combined_miner(tables[Table.CONTEXT_SVD], tables[Table.VECTORS], k),
    )
    return NeighbourSearch(words, tables, miners)


def build_feature_tables(
    entries: Entries,
    contexts: ContextMatrix,
    search: NeighbourSearch,
    pair_keys: Int64Array,
    executor: LocalExecutor,
) -> NamedArrays:
    """Return the tables of the first-stage features, for the ascending candidates `pair_keys`."""
    words, model_tables, (lin_miner, vector_miner, combined_miner) = search
    inputs = model_tables[Table.INPUTS]
    outputs = model_tables[Table.OUTPUTS]
    context_svd = model_tables[Table.CONTEXT_SVD]
    pattern_counts = count_patterns(entries, pair_keys, executor.thread_count)
    pattern_table = PairTable.from_sums(pair_keys, pattern_counts)
    pmi_totals = contexts.to_csr().sum(1)
    entry_columns = {
        **_compute_densities(lin_miner.name, np.log(lin_miner.scores + LIN_EPSILON)),
        **_compute_densities(vector_miner.name, vector_miner.scores),
        **_compute_densities(combined_miner.name, combined_miner.scores),
        **_compute_frequency_features(entries, pmi_totals),
        **_compute_word_form_features(words),
        "input_output_cosine": np.einsum("ij,ij->i", inputs, outputs),
    }
    nearest_ids = combined_miner.neighbour_ids[:, :_CENTROID_NEIGHBOUR_COUNT]
    tables: NamedArrays = model_tables | {
        Table.FUNCTION_WORDS: np.sqrt(compute_function_word_frequencies(entries)),
        Table.LEADING_SVD: normalise_rows(context_svd[:, -_LEADING_SVD_RANK:]),
        Table.NEIGHBOUR_CENTROIDS: centre_rows(context_svd[nearest_ids].sum(1)),
        Table.PMI_TOTALS: pmi_totals,
        Table.COUNTS: entries.counts,
        Table.ENTRY_FEATURES: stack_columns(entry_columns, ENTRY_COLUMNS),
        Table.PATTERN_KEYS: pattern_table.keys,
        Table.PATTERN_COUNTS: pattern_table.values,
    }
    combined_embeddings = normalise_rows(np.hstack([context_svd, normalise_rows(inputs + outputs)]))
    return tables | build_character_tables(
        words, combined_embeddings, entries.corpus, pair_keys, pattern_counts
    )


def build_candidate_features(
    entries: Entries, contexts: ContextMatrix, model: Model, top: int, executor: LocalExecutor
) -> tuple[Int64Array, FeatureExtractor]:
    """Return the ascending keys of the candidate pairs, and an extractor of first-stage features.

    Each miner proposes `top` neighbours for each of `entries`, and at least 60.
    Raises InputError if `model` lacks more than a tenth of the entries.
    """
    search = search_neighbours(entries, contexts, model, top, executor)
    pair_keys = merge_candidates(search.miners)
    tables = build_feature_tables(entries, contexts, search, pair_keys, executor)
    return pair_keys, FeatureExtractor(tables, search.words, contexts)


def rank_candidates(
    entries: Entries, contexts: ContextMatrix, model: Model, top: int, executor: LocalExecutor
) -> tuple[TopKResult, PairScorer]:
    """Return the `top` best neighbours of each of `entries`, and the scorer that ranked them.

    A word's list excludes its own bound characters. Raises as `build_candidate_features` does.
    """
    pair_keys, extractor = build_candidate_features(entries, contexts, model, top, executor)
    extractor = extractor.merge_tables(load_packaged_weights())
    logits = PairScorer(extractor).compute_first_stage_logits(pair_keys, executor.thread_count)
    graph = build_neighbour_graph(extractor.words, extractor.tables, pair_keys, logits)
    scorer = PairScorer(extractor.merge_tables(graph))
    scores = scorer.compute_final_scores(pair_keys, logits, executor.thread_count)
    excluded_pairs = find_bound_morphemes(extractor.words, entries)
    return select_top_k(len(entries), pair_keys, scores, top, excluded_pairs), scorer

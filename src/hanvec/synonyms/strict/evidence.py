"""Mining the candidate pairs of the synonym method, and building the tables of their features."""

from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.core.threads import map_threads
from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.blend.classifier import sigmoid
from hanvec.synonyms.blend.embeddings import find_model_rows
from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.blend.graph import build_neighbour_graph
from hanvec.synonyms.blend.pairs import PairTable, select_top_k
from hanvec.synonyms.blend.ranker import build_feature_tables, search_neighbours
from hanvec.synonyms.blend.scorer import map_pair_batches
from hanvec.synonyms.blend.tables import NamedColumns, Table, split_columns, stack_columns
from hanvec.synonyms.candidates.base import CandidateMiner, merge_candidates
from hanvec.synonyms.candidates.distributional import create_reranking_miner, create_vector_miner
from hanvec.synonyms.candidates.spelling import create_abbreviation_miner, create_homophone_miner
from hanvec.synonyms.candidates.statements import StatementMiner
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.strict.cooccurrence import Bigrams, count_passages
from hanvec.synonyms.strict.features import StrictFeatureExtractor, Vocabulary
from hanvec.synonyms.strict.tables import (
    ALIAS_STATEMENTS,
    COOCCURRENCE_COLUMNS,
    EDIT_COLUMNS,
    MEASURES,
    STATEMENTS,
    TERM_COLUMNS,
    TOP_MEASURE_COUNT,
    StrictTable,
)
from hanvec.synonyms.strict.terms import describe_terms
from hanvec.vectors.model import Model

NEIGHBOURS_PER_MINER = 10
_PRIOR_NEIGHBOUR_COUNT = 6


class Evidence(NamedTuple):
    """The candidate pairs of a corpus, and what the corpus says about them."""

    pair_keys: Int64Array
    """Ascending."""
    extractor: StrictFeatureExtractor
    statements: StatementMiner


def _extract_priors(model: Model, words: list[str]) -> Float32Array:
    """Return the table PRIORS, with zeros for each of `words` that `model` lacks."""
    assert model.training_data
    word_priors = model.training_data.word_priors
    if word_priors is None:
        return np.empty((len(words), 0), np.float32)
    priors = np.zeros((len(words), model.vector_size), np.float32)
    known_ids, known_rows = find_model_rows(model, words)
    priors[known_ids] = word_priors[known_rows]
    return priors


def _compute_top_measures(
    extractor: StrictFeatureExtractor, pair_keys: Int64Array, thread_count: int
) -> Float32Array:
    """Return the table TOP_MEASURES."""

    def compute_batch(batch: slice) -> Float32Array:
        return extractor.compute_measures(Pairs(*unpack_pair_keys(pair_keys[batch])))

    def select_top_values(values: Float32Array) -> Float32Array:
        return select_top_k(len(extractor.words), pair_keys, values, TOP_MEASURE_COUNT)[1]

    measures = np.concatenate(map_pair_batches(compute_batch, len(pair_keys), thread_count))
    return np.stack(list(map_threads(select_top_values, measures.T, thread_count)), axis=1)


def gather_evidence(
    entries: Entries, contexts: ContextMatrix, model: Model, executor: LocalExecutor
) -> Evidence:
    """Mine the candidate pairs of `entries`, and build the tables of the first-stage features.

    Raises InputError if `model` lacks more than a tenth of the entries.
    """
    search = search_neighbours(entries, contexts, model, NEIGHBOURS_PER_MINER, executor)
    words, vectors = search.words, search.tables[Table.VECTORS]
    # The exact combined search would take longer than the other two together.
    lin_miner, vector_miner, _ = search.miners
    combined_miner = create_reranking_miner(
        search.tables[Table.CONTEXT_SVD], vectors, [lin_miner, vector_miner]
    )
    search = search._replace(miners=(lin_miner, vector_miner, combined_miner))
    statements = StatementMiner.from_entries(entries)
    bigrams = Bigrams.from_entries(entries)
    miners: list[CandidateMiner] = [
        *(miner.truncate_lists(NEIGHBOURS_PER_MINER) for miner in search.miners),
        create_abbreviation_miner(words, vectors),
        create_homophone_miner(words, vectors),
        statements,
        bigrams,
    ]
    priors = _extract_priors(model, entries.words)
    if priors.size:
        miners.append(create_vector_miner(priors, _PRIOR_NEIGHBOUR_COUNT))
    pair_keys = merge_candidates(miners)

    passages = count_passages(entries, vectors, pair_keys)
    statement_counts = np.zeros((len(pair_keys), len(STATEMENTS)), np.float32)
    statement_rows = np.searchsorted(pair_keys, statements.pair_keys)
    np.add.at(statement_counts, (statement_rows, statements.statement_ids), 1)
    is_delimited = statements.is_delimited & (statements.statement_ids < len(ALIAS_STATEMENTS))
    pair_columns: NamedColumns = {
        "is_candidate": np.ones(len(pair_keys)),
        "passages": passages.pair_counts,
        **bigrams.get_pair_counts(pair_keys),
        **split_columns(statement_counts, STATEMENTS),
        "delimited": np.bincount(statement_rows[is_delimited], minlength=len(pair_keys)),
    }
    candidates = PairTable.from_sums(pair_keys, stack_columns(pair_columns, COOCCURRENCE_COLUMNS))
    term_columns = {
        **describe_terms(entries, words, combined_miner.neighbour_ids),
        **bigrams.describe_entries(entries.counts),
        **passages.term_columns,
    }
    tables = build_feature_tables(entries, contexts, search, pair_keys, executor)
    tables |= {
        StrictTable.TERM_FEATURES: stack_columns(term_columns, TERM_COLUMNS),
        StrictTable.TOPICS: passages.topics,
        StrictTable.PRIORS: priors,
        StrictTable.CANDIDATE_KEYS: candidates.keys,
        StrictTable.CANDIDATE_COUNTS: candidates.values,
    }
    extractor = StrictFeatureExtractor(tables, words, contexts, Vocabulary(words))
    top_measures = _compute_top_measures(extractor, pair_keys, executor.thread_count)
    extractor = extractor.merge_tables({StrictTable.TOP_MEASURES: top_measures})
    return Evidence(pair_keys, extractor, statements)


def add_first_stage_tables(evidence: Evidence, logits: Float32Array) -> Evidence:
    """Return `evidence` with the tables that the second-stage features read.

    The first three columns of `logits` are the candidates' synonym, antonym and sibling logits.
    """
    pair_keys, extractor, _ = evidence
    tables = build_neighbour_graph(extractor.words, extractor.tables, pair_keys, logits[:, :2])
    pairs = Pairs(*unpack_pair_keys(pair_keys))
    edits = extractor.find_edits(pairs)
    pairs = Pairs(*np.array(pairs)[:, edits.has_affix])
    cosines = extractor.compute_group("embedding_dot", pairs)["inputs"]
    best_cosines = extractor.tables[StrictTable.TOP_MEASURES][:, MEASURES.index("inputs"), 0]
    columns = {
        "count": np.ones(len(cosines)),
        **split_columns(sigmoid(logits[edits.has_affix, :3]), ("synonym", "antonym", "sibling")),
        "inputs": cosines - best_cosines[np.array(pairs)].mean(0),
        "enumeration": extractor.compute_group("patterns", pairs)["log_count_enumeration"] > 0,
        "nearest": np.isclose(cosines, best_cosines[pairs.right]),
    }
    edit_keys = pack_pair_keys(*edits.hashes[:, edits.has_affix])
    edit_table = PairTable.from_sums(edit_keys, stack_columns(columns, EDIT_COLUMNS))
    tables |= {StrictTable.EDIT_KEYS: edit_table.keys, StrictTable.EDIT_SUMS: edit_table.values}
    return evidence._replace(extractor=extractor.merge_tables(tables))

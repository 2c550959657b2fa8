"""The synonym method's pipeline: gather the evidence, score the candidates, and rank them."""

import numpy as np

from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.characters import find_bound_morphemes
from hanvec.synonyms.blend.classifier import load_packaged_weights
from hanvec.synonyms.blend.pairs import select_top_k
from hanvec.synonyms.blend.scorer import add_array_prefix
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.rerank import TopKResult
from hanvec.synonyms.strict.classifier import STRICT_WEIGHTS_PATH
from hanvec.synonyms.strict.consistency import build_consistency_tables
from hanvec.synonyms.strict.evidence import add_first_stage_tables, gather_evidence
from hanvec.synonyms.strict.excerpts import extract_sentences
from hanvec.synonyms.strict.scorer import SynonymScorer
from hanvec.vectors.model import Model


def rank_synonyms(
    entries: Entries, contexts: ContextMatrix, model: Model, top: int, executor: LocalExecutor
) -> tuple[TopKResult, NamedArrays]:
    """Return the `top` likeliest synonyms of each of `entries`, and the method's stored arrays.

    Those are the scorer's tables, the relation of each neighbour, and the example sentences.
    Raises InputError if `model` lacks more than a tenth of the entries.
    """
    thread_count = executor.thread_count
    evidence = gather_evidence(entries, contexts, model, executor)
    pair_keys = evidence.pair_keys
    extractor = evidence.extractor.merge_tables(load_packaged_weights(STRICT_WEIGHTS_PATH))
    logits = SynonymScorer(extractor).compute_first_stage_logits(pair_keys, thread_count)
    extractor = add_first_stage_tables(evidence._replace(extractor=extractor), logits).extractor
    output = SynonymScorer(extractor).apply_second_stage(pair_keys, logits, thread_count)
    extractor = extractor.merge_tables(
        build_consistency_tables(extractor, pair_keys, output.logits)
    )
    predictions = SynonymScorer(extractor).apply_third_stage(pair_keys, output, thread_count)

    excluded_pairs = find_bound_morphemes(extractor.words, entries)
    neighbour_ids, scores = select_top_k(
        len(entries), pair_keys, predictions.probabilities, top, excluded_pairs
    )
    is_neighbour = neighbour_ids >= 0
    relation_codes = np.zeros(neighbour_ids.shape, np.int8)
    _, relation_codes[is_neighbour] = predictions.select_pairs(
        pair_keys, np.nonzero(is_neighbour)[0], neighbour_ids[is_neighbour].astype(np.int64)
    )
    return (neighbour_ids, scores), {
        **add_array_prefix(extractor.tables),
        **extract_sentences(entries, evidence.statements).to_arrays(),
        "relations": relation_codes,
    }

"""The steps that build a thesaurus, and the only writer of its format. `Thesaurus` reads it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hanvec.core.progress import Progress
from hanvec.corpus.corpus import Corpus
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.arrays import pack_strings
from hanvec.storage.reader import Artifact, NamedArrays
from hanvec.synonyms.contexts.counting import count_contexts
from hanvec.synonyms.contexts.extractors import (
    ContextExtractor,
    DependencyExtractor,
    WindowExtractor,
)
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.contexts.top_k import find_top_k_per_class
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.rerank import (
    TopKResult,
    apply_overlap_weights,
    count_shared_parts,
    sort_by_score,
)
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.text.normalisation import canonicalise_words
from hanvec.vectors.model import Model

WeightFitter = Callable[[list[str], TopKResult, NDArray[Any], ThesaurusSettings], ThesaurusSettings]
"""Takes the words, their top-k lists, the lists' `count_shared_parts` and the settings, and
returns the settings with fitted re-ranking weights."""


class Ranking(NamedTuple):
    """The result of a ranking method."""

    top_k: TopKResult
    settings: ThesaurusSettings
    """The settings that produced `top_k`, including any fitted weights."""
    scorer_arrays: NamedArrays
    """The arrays, other than the context matrix, that the method needs to answer queries."""


def build_context_matrix(
    corpus: Corpus,
    settings: ThesaurusSettings,
    executor: LocalExecutor,
    temporary_directory: Path | None,
    progress: Progress,
) -> tuple[Entries, ContextMatrix]:
    """Select the entries of `corpus` and count their contexts, under resolved `settings`.

    Raises InputError if the corpus has too few entries or no informative contexts.
    """
    assert settings.min_count
    entries = Entries.from_corpus(corpus, settings.min_count, settings.classes)
    extractor: ContextExtractor
    if settings.contexts == "dependency" and corpus.syntax:
        extractor = DependencyExtractor(corpus.syntax, settings.drop_relations)
    else:
        extractor = WindowExtractor()
    return entries, count_contexts(entries, extractor, executor, temporary_directory, progress)


def rank_by_context_similarity(
    entries: Entries,
    contexts: ContextMatrix,
    settings: ThesaurusSettings,
    fit_weights: WeightFitter | None,
    executor: LocalExecutor,
    progress: Progress,
) -> Ranking:
    """Rank neighbours by `settings.measure`, and re-rank them unless the method is lin.

    The re-ranking weights come from `fit_weights`, or from `settings` if that is None.
    """
    progress.began("finding neighbours")
    top_k = find_top_k_per_class(
        contexts, entries.class_ids, settings.measure, settings.top, executor
    )
    if settings.method == "lin":
        return Ranking(top_k, settings, {})
    neighbour_ids, scores = top_k
    words = canonicalise_words(entries.words, entries.corpus.rules.normalisation)
    shared_counts = count_shared_parts(words, np.arange(len(words))[:, None], neighbour_ids)
    if fit_weights is not None:
        settings = fit_weights(words, top_k, shared_counts, settings)
    weighted_scores = apply_overlap_weights(scores, shared_counts, settings)
    return Ranking(sort_by_score(neighbour_ids, weighted_scores), settings, {})


def rank_by_classifiers(
    entries: Entries,
    contexts: ContextMatrix,
    settings: ThesaurusSettings,
    model: Model,
    executor: LocalExecutor,
    progress: Progress,
) -> Ranking:
    """Rank neighbours by the synonym method or the blend, which use the vectors of `model`.

    Raises InputError if `model` lacks more than a tenth of the entries.
    """
    # Imported here so that the other methods do not load these modules and kernels.
    from hanvec.synonyms.blend.ranker import rank_candidates
    from hanvec.synonyms.expansion.tables import build_expansion_arrays
    from hanvec.synonyms.strict.ranker import rank_synonyms

    progress.began("finding and ranking candidates")
    if settings.method == "synonym":
        top_k, arrays = rank_synonyms(entries, contexts, model, settings.top, executor)
    else:
        top_k, scorer = rank_candidates(entries, contexts, model, settings.top, executor)
        arrays = scorer.to_arrays()
    progress.began("indexing terms for query expansion")
    with threadpool_limits(executor.thread_count):
        arrays |= build_expansion_arrays(entries.corpus, model)
    return Ranking(top_k, settings, arrays)


def build_artifact(
    entries: Entries,
    contexts: ContextMatrix,
    ranking: Ranking,
    review_lines: list[str],
    token_count: int,
) -> Artifact:
    """Assemble the stored arrays and metadata of a thesaurus.

    `review_lines` is the result of `read_review`, and `token_count` the size of the input corpus.
    """
    corpus, settings = entries.corpus, ranking.settings
    neighbour_ids, scores = ranking.top_k
    arrays: NamedArrays = {
        **contexts.to_arrays(),
        **ranking.scorer_arrays,
        "entries": pack_strings(entries.words),
        "classes": entries.class_ids.astype(np.int16),
        "counts": entries.counts,
        "neighbours": neighbour_ids,
        "scores": scores,
        "review": pack_strings(review_lines),
    }
    metadata: dict[str, Any] = {
        **corpus.rules.normalisation.to_metadata(),
        "tokens": token_count,
        "corpus": corpus.fingerprint,
    }
    if corpus.syntax and (settings.contexts == "dependency" or settings.classes):
        metadata["annotated_by"] = corpus.syntax.source
    metadata["settings"] = settings.to_dict()
    return Artifact(metadata, arrays)

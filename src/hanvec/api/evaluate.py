"""The entry point that scores a model or a thesaurus on gold sets."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from hanvec.api.evaluate_retrieval import RetrievalOptions, evaluate_retrieval
from hanvec.api.load import resolve_source
from hanvec.core.errors import SettingError
from hanvec.core.index_tokens import IndexTokens
from hanvec.core.paths import PathLike
from hanvec.core.validation import check_range
from hanvec.evaluation.analogies import AnalogyResult, score_analogies
from hanvec.evaluation.datasets import (
    DEFAULT_SETS,
    THESAURUS_SETS,
    NamedGoldSets,
    find_gold_file,
    read_gold_sets,
)
from hanvec.evaluation.gold_files import AnalogyQuestions, ScoredPairs, SynonymClasses
from hanvec.evaluation.hownet import HowNet
from hanvec.evaluation.retrieval.results import RetrievalResult
from hanvec.evaluation.similarity import SimilarityResult, score_pairs
from hanvec.evaluation.synonym_lists import read_synonym_list
from hanvec.evaluation.synonyms import NeighbourLists, SynonymResult, score_neighbour_lists
from hanvec.evaluation.synonymy import SynonymyResult, score_synonymy
from hanvec.storage.writer import write_atomically
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.selection import DEFAULT_PER_WORD, resolve_threshold, select_rules
from hanvec.synonyms.settings import get_default_min_count
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.model import Model
from hanvec.vectors.protocols import SimilaritySource, require_source_type

EvaluationResult = (
    SimilarityResult | AnalogyResult | SynonymResult | SynonymyResult | RetrievalResult
)

_DEFAULT_SETS_BY_KIND = {"model": DEFAULT_SETS, "thesaurus": THESAURUS_SETS}


def score_gold_sets(
    source: SimilaritySource, gold_sets: NamedGoldSets
) -> list[SimilarityResult | AnalogyResult]:
    """Return the result of `source` on each pair set and analogy set in `gold_sets`, in order.

    Synonym classes are skipped. Raises SettingError for an analogy set if `source` is not a model.
    """
    results: list[SimilarityResult | AnalogyResult] = []
    for name, gold in gold_sets:
        if isinstance(gold, ScoredPairs):
            results.append(score_pairs(source, name, gold))
        elif isinstance(gold, AnalogyQuestions):
            model = require_source_type(source, Model, f"the analogy set {name}")
            results.append(score_analogies(model, name, gold))
    return results


def _compare_with_hownet(
    source: SimilaritySource, hownet: HowNet, gold_sets: NamedGoldSets
) -> Iterator[SimilarityResult]:
    """Yield the results of `source` and of `hownet` on the pairs that both cover, for each set."""
    for name, gold in gold_sets:
        if isinstance(gold, ScoredPairs):
            yield score_pairs(
                source, f"{name}, where HowNet has it", gold, shared_vocabulary=hownet
            )
            yield score_pairs(hownet, f"{name}, by HowNet", gold, shared_vocabulary=source)


def _resolve_min_count(sources: list[SimilaritySource]) -> int:
    """Return the highest `min_count` of a thesaurus in `sources`, or else a thesaurus's default.

    A model that is compared with a thesaurus is thereby evaluated on the same words.
    """
    min_counts = [source.entry_min_count for source in sources if source.entry_min_count]
    return int(max(min_counts, default=get_default_min_count(sources[0].counts.sum())))


def _score_synonym_lists(
    source: SimilaritySource,
    lists: PathLike | Iterable[PathLike],
    threshold: float | None,
    min_count: int,
) -> list[SynonymyResult]:
    """Score the Solr export of `source` at `threshold` on each of `lists`."""
    check_range("threshold", threshold or 0.0, -1.0, 1e9)
    names = [lists] if isinstance(lists, str | os.PathLike) else lists
    gold_lists = [(str(name), read_synonym_list(find_gold_file(name))) for name in names]
    review = Review([], source.lexicon.normalisation)
    if isinstance(source, Thesaurus):
        review = source.review
    threshold = resolve_threshold(source, threshold)
    rules = list(select_rules(source, review, None, threshold, DEFAULT_PER_WORD, for_search=True))
    return [score_synonymy(source, rules, name, gold, min_count) for name, gold in gold_lists]


def evaluate(
    source: SimilaritySource | PathLike,
    sets: PathLike | Iterable[PathLike] | None = None,
    *,
    against: SimilaritySource | PathLike | None = None,
    min_count: int | None = None,
    chart: PathLike | None = None,
    hownet: HowNet | None = None,
    synonyms: PathLike | Iterable[PathLike] | None = None,
    threshold: float | None = None,
    retrieval: PathLike | None = None,
    index_tokens: IndexTokens | None = None,
    weights: PathLike | None = None,
    fit_weights: PathLike | None = None,
    save_harmful: PathLike | None = None,
) -> list[EvaluationResult]:
    """Score a model or a thesaurus on word pairs, analogies, synonyms or search quality.

    Args:
        source: A model or a thesaurus, or the path of a stored one.
        sets: One gold set or several. Each is the name of a published set, such as "wordsim-297",
            or the path of a file of pairs, analogies or CiLin classes. The default is "cilin" if
            `against`, `min_count` or `chart` is given; otherwise it is six pair and analogy sets
            for a model, and "cilin" and "wordsim-297" for a thesaurus. With `synonyms` or
            `retrieval`, the default is no set.
        against: A second source, for paired t-tests on synonym classes.
        min_count: The minimum corpus frequency of the words that are evaluated on synonym classes
            or on `synonyms`. The default is the highest `min_count` of a thesaurus among the
            sources; for models alone, it is the default of a blend of the same corpus.
        chart: The path of an SVG file, for a chart of the scores on the first set of synonym
            classes by word frequency and word class.
        hownet: A baseline for pair sets. It adds two results for each: that of `source` and that
            of `hownet`, on the pairs that both cover.
        synonyms: One list or several to score strict synonymy on: "cilin", or the path of a file
            of synonym sets, Solr rules, or pairs with an optional relation.
        threshold: The `threshold` of the export that is scored on `synonyms` or `retrieval`.
        retrieval: A directory of documents, queries and judgments in BEIR layout, on which BM25 is
            scored without and with the rules and the query expansion of a thesaurus.
        index_tokens: The tokens of the index for `retrieval`: "words" (the default), "subwords" or
            "characters".
        weights: A file of expansion weights for `retrieval`; None for the packaged weights.
        fit_weights: The JSON file in which to save expansion weights that are refitted on
            `retrieval`. Their reported scores are cross-validated.
        save_harmful: A new review file, for a rejection of each rule that lowers nDCG@10 on
            `retrieval`.

    Returns:
        The results on pair and analogy sets in the order of `sets`, then those for `hownet`, then
        those on `synonyms`, then that on `retrieval`, then those on synonym classes. The `task` of
        each is "similarity", "analogy", "synonymy", "retrieval" or "synonyms".

    Raises:
        InputError: If a gold set, `retrieval` or `weights` cannot be found, downloaded or parsed.
        SettingError: If `against`, `min_count` or `chart` is given without synonym classes,
            `threshold` is given without `synonyms` or `retrieval`, an option of `retrieval` is
            given without it, `retrieval` is given for a model,
            `min_count` is out of range, `chart` does not end in .svg, or a thesaurus is evaluated
            on analogies.
        StoreError: If a source cannot be loaded, or an output file cannot be written.
    """
    source_arguments = [source] if against is None else [source, against]
    sources = [resolve_source(argument) for argument in source_arguments]
    if threshold is not None and not synonyms and retrieval is None:
        raise SettingError(
            f"threshold={threshold} requires a list of synonyms; set synonyms or retrieval"
        )
    retrieval_options = RetrievalOptions(index_tokens, weights, fit_weights, save_harmful)
    for name, value in retrieval_options._asdict().items():
        if value is not None and retrieval is None:
            raise SettingError(f"{name}={value} requires judged queries; set retrieval")
    synonym_options = {
        "against": against,
        "min_count": None if synonyms else min_count,
        "chart": chart,
    }
    synonym_option_names = [name for name, value in synonym_options.items() if value is not None]
    default_sets = ("cilin",) if synonym_option_names else _DEFAULT_SETS_BY_KIND[sources[0].kind]
    has_own_data = bool(synonyms) or (retrieval is not None and not synonym_option_names)
    gold_sets = read_gold_sets(sets or (() if has_own_data else default_sets))
    synonym_sets = [(name, gold) for name, gold in gold_sets if isinstance(gold, SynonymClasses)]
    if synonym_option_names and not synonym_sets:
        raise SettingError(
            f"{synonym_option_names[0]} requires a gold set of synonym classes; add cilin to sets"
        )
    if chart is not None and Path(chart).suffix.lower() != ".svg":
        raise SettingError(f"chart must be a path that ends in .svg, not {chart}")
    if min_count is None:
        min_count = _resolve_min_count(sources)
    check_range("min_count", min_count, 1, 10**9)

    results: list[EvaluationResult] = [*score_gold_sets(sources[0], gold_sets)]
    if hownet:
        results += _compare_with_hownet(sources[0], hownet, gold_sets)
    if synonyms:
        results += _score_synonym_lists(sources[0], synonyms, threshold, min_count)
    if retrieval is not None:
        thesaurus = require_source_type(sources[0], Thesaurus, "retrieval")
        results.append(evaluate_retrieval(thesaurus, retrieval, threshold, retrieval_options))
    if not synonym_sets:
        return results
    with nullcontext() if chart is None else write_atomically(Path(chart)) as chart_path:
        source_lists = [NeighbourLists.from_source(source, min_count) for source in sources]
        against_lists = None if against is None else source_lists[1]
        for name, gold in synonym_sets:
            results.append(score_neighbour_lists(source_lists[0], name, gold, against_lists))
        if chart_path:
            # Imported here because it loads Matplotlib.
            from hanvec.evaluation.charts import draw_ranking_chart

            name, gold = synonym_sets[0]
            result_by_source = {
                str(argument): score_neighbour_lists(lists, name, gold)
                for argument, lists in zip(source_arguments, source_lists, strict=True)
            }
            draw_ranking_chart(result_by_source, chart_path)
    return results

"""Running judged queries without synonyms, with rules, and with query expansion."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from hanvec.core.arrays import Float64Array
from hanvec.evaluation.retrieval.beir import JudgedQuery
from hanvec.evaluation.retrieval.fitting import Example, build_example, fit_weights
from hanvec.evaluation.retrieval.index import SearchIndex
from hanvec.evaluation.retrieval.metrics import METRIC_NAMES, compute_metrics
from hanvec.evaluation.retrieval.results import RuleEffect, SystemScores
from hanvec.evaluation.retrieval.search import score_expanded_query, score_plain_query
from hanvec.evaluation.retrieval.synonym_filter import Segments, SynonymFilter, WordPair
from hanvec.evaluation.statistics import Score, compute_mean
from hanvec.synonyms.expansion.candidates import Candidates
from hanvec.synonyms.expansion.expander import find_candidates, select_terms
from hanvec.synonyms.expansion.rules import (
    WEIGHTED_CLAUSE_BOOST,
    list_rule_sources,
    select_weighted_rules,
)
from hanvec.synonyms.expansion.weights import ExpansionWeights
from hanvec.synonyms.review.overrides import get_stored_spelling
from hanvec.synonyms.search_rules import RULE_CLAUSE_BOOST, build_search_rules
from hanvec.synonyms.selection import SynonymRule
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.normalisation import canonicalise_words, normalise_words

_FOLD_COUNT = 5
_TOLERANCE = 1e-9


def _count_signs(differences: Float64Array) -> tuple[int, int]:
    return int((differences > _TOLERANCE).sum()), int((differences < -_TOLERANCE).sum())


def _compute_means(metrics: Float64Array) -> dict[str, Score]:
    means = zip(METRIC_NAMES, map(compute_mean, metrics.T), strict=True)
    return {name: mean for name, mean in means if mean}


def summarise_metrics(name: str, metrics: Float64Array, baseline: Float64Array) -> SystemScores:
    """Compare `metrics` with `baseline`. Both have a row for each query and METRIC_NAMES."""
    differences = metrics - baseline
    helped_count, hurt_count = _count_signs(differences[:, 0])
    return SystemScores(
        name, _compute_means(metrics), _compute_means(differences), helped_count, hurt_count
    )


class Experiment:
    """The `queries` on `index`. Each `run_` method returns a row of METRIC_NAMES for each query."""

    def __init__(
        self, thesaurus: Thesaurus, index: SearchIndex, queries: Sequence[JudgedQuery]
    ) -> None:
        self.thesaurus = thesaurus
        self.index = index
        self.queries = queries

    @cached_property
    def baseline(self) -> Float64Array:
        """The metrics of plain BM25."""
        return np.array(
            [
                compute_metrics(score_plain_query(self.index, text), grades)
                for text, grades in self.queries
            ]
        )

    @cached_property
    def _candidates(self) -> list[Candidates | None]:
        return [find_candidates(self.thesaurus, query.text) for query in self.queries]

    def _run_segments(
        self, synonym_filter: SynonymFilter, query: JudgedQuery, segments: Segments
    ) -> tuple[float, ...]:
        """Score the sum of a clause without rules and one with them, as the exported setups do."""
        scores = score_plain_query(self.index, query.text) + synonym_filter.score_segments(segments)
        return compute_metrics(scores, query.grades)

    def _get_stored_pair(self, pair: WordPair) -> WordPair:
        lexicon = self.thesaurus.lexicon
        first, second = sorted(get_stored_spelling(lexicon, word) for word in normalise_words(pair))
        return first, second

    def run_rules(self, rules: Iterable[SynonymRule]) -> tuple[Float64Array, list[RuleEffect]]:
        """Run the export of `rules`. Also return the effect of each pair that a query uses."""
        exported_rules = build_search_rules(rules, self.thesaurus.lexicon.normalisation).rules
        synonym_filter = SynonymFilter(self.index, exported_rules, RULE_CLAUSE_BOOST)
        metrics = self.baseline.copy()
        differences_by_pair: defaultdict[WordPair, list[float]] = defaultdict(list)
        for row, query in zip(metrics, self.queries, strict=True):
            segments = synonym_filter.apply_rules(query.text)
            stored_pairs = {
                path.pair: self._get_stored_pair(path.pair)
                for paths in segments.values()
                for path in paths
            }
            if stored_pairs:
                row[:] = self._run_segments(synonym_filter, query, segments)
            for pair in dict.fromkeys(stored_pairs.values()):
                if len({*map(self.thesaurus.review.make_key, pair)}) == 1:
                    continue  # two spellings of one word
                excluded = {key for key, stored_pair in stored_pairs.items() if stored_pair == pair}
                other_segments = synonym_filter.apply_rules(query.text, excluded)
                other_ndcg = self._run_segments(synonym_filter, query, other_segments)[0]
                differences_by_pair[pair].append(row[0] - other_ndcg)
        effects = [
            RuleEffect(
                *pair, len(values), *_count_signs(np.array(values)), round(float(sum(values)), 9)
            )
            for pair, values in differences_by_pair.items()
        ]
        return metrics, effects

    def run_weighted_rules(self, weights: ExpansionWeights) -> Float64Array:
        """Run the weighted export. Only the rules for words of the queries are computed."""
        normalisation = self.thesaurus.lexicon.normalisation

        def list_keys(texts: list[str]) -> list[str]:
            keys = canonicalise_words(normalise_words(texts), normalisation)
            return [key.lower().replace("_", "") for key in keys]

        query_text = " ".join(list_keys([query.text.replace("\n", " ") for query in self.queries]))
        sources = list_rule_sources(self.thesaurus)
        targets = [
            source
            for source, key in zip(sources, list_keys(sources), strict=True)
            if key in query_text
        ]
        has_words = self.index.tokens == "words"
        rules = select_weighted_rules(
            self.thesaurus, targets, include_related=has_words, weights=weights
        )
        # That export has one spelling of each term, since its analyser folds script and case.
        exported_rules = build_search_rules(rules, normalisation, "standard", spellings="stored")
        clause_boost = WEIGHTED_CLAUSE_BOOST if has_words else RULE_CLAUSE_BOOST
        synonym_filter = SynonymFilter(
            self.index, exported_rules.rules, clause_boost, is_weighted=True
        )
        return np.array(
            [
                self._run_segments(synonym_filter, query, synonym_filter.apply_rules(query.text))
                for query in self.queries
            ]
        )

    def _run_expanded_query(self, query_index: int, weights: ExpansionWeights) -> tuple[float, ...]:
        text, grades = self.queries[query_index]
        candidates = self._candidates[query_index]
        terms = select_terms(candidates, weights) if candidates else []
        return compute_metrics(score_expanded_query(self.index, text, terms), grades)

    def run_expansion(self, weights: ExpansionWeights) -> Float64Array:
        """Run the queries that `expand_query` builds with `weights`."""
        return np.array([self._run_expanded_query(i, weights) for i in range(len(self.queries))])

    def build_examples(self, weights: ExpansionWeights) -> list[Example | None]:
        """Return each query's training example, if it has one, with a pool that `weights` rank."""
        return [
            build_example(self.index, text, candidates, grades, weights) if candidates else None
            for (text, grades), candidates in zip(self.queries, self._candidates, strict=True)
        ]

    def refit_weights(self, prior: ExpansionWeights) -> tuple[Float64Array, ExpansionWeights]:
        """Return cross-validated metrics, and the weights that are fitted on all the queries.

        Queries with the same text are in the same fold.
        """
        examples = self.build_examples(prior)
        text_ids = np.unique([query.text for query in self.queries], return_inverse=True)[1]
        folds = np.random.default_rng(0).permutation(text_ids.max() + 1)[text_ids] % _FOLD_COUNT
        metrics = np.empty_like(self.baseline)
        for fold in range(_FOLD_COUNT):
            training = [examples[index] for index in np.flatnonzero(folds != fold)]
            weights = fit_weights(list(filter(None, training)), prior)
            for query_index in np.flatnonzero(folds == fold).tolist():
                metrics[query_index] = self._run_expanded_query(query_index, weights)
        return metrics, fit_weights(list(filter(None, examples)), prior)

"""The part of `evaluate` that scores search quality on judged queries."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.core.index_tokens import IndexTokens
from hanvec.core.paths import PathLike
from hanvec.core.validation import check_choice, check_range
from hanvec.core.warnings import warn_caller
from hanvec.evaluation.retrieval.results import RetrievalResult, RuleEffect
from hanvec.storage.writer import write_atomically
from hanvec.synonyms.expansion.expander import (
    MAX_QUERY_LENGTH,
    UNSUPPORTED_THESAURUS_MESSAGE,
    get_finder,
    supports_expansion,
)
from hanvec.synonyms.expansion.weights import load_weights
from hanvec.synonyms.review.records import COLUMN_NAMES, VerdictRecord
from hanvec.synonyms.search_rules import drop_unsupported_terms
from hanvec.synonyms.selection import DEFAULT_PER_WORD, resolve_threshold, select_rules
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.tables import open_table, write_rows

_MIN_FIT_QUERY_COUNT = 20


class RetrievalOptions(NamedTuple):
    """The arguments of `evaluate` that apply only with `retrieval`."""

    index_tokens: IndexTokens | None
    weights: PathLike | None
    fit_weights: PathLike | None
    save_harmful: PathLike | None


def _check_output_paths(options: RetrievalOptions) -> None:
    """Raise an error if an output would replace a file other than earlier weights."""
    if options.save_harmful is not None:
        if (path := Path(options.save_harmful)).exists():
            raise StoreError(f"cannot write {path}: it exists; set save_harmful to a new file")
        if (
            options.fit_weights is not None
            and path.resolve() == Path(options.fit_weights).resolve()
        ):
            raise SettingError(f"fit_weights and save_harmful are the same file, {path}")
    if options.fit_weights is not None and Path(options.fit_weights).is_file():
        try:
            load_weights(options.fit_weights)
        except InputError as error:
            raise StoreError(
                f"cannot write {options.fit_weights}: it exists and is not a valid weights file; "
                "set fit_weights to another file"
            ) from error


def _write_rejections(path: Path, thesaurus: Thesaurus, effects: list[RuleEffect]) -> None:
    """Write a review file that rejects each of `effects`, unless its pair has a verdict."""
    records = [
        VerdictRecord(
            effect.word,
            effect.synonym,
            "reject",
            note=f"hurt {effect.hurt} and helped {effect.helped} of {effect.queries} queries",
        )
        for effect in effects
        if thesaurus.review.get_verdict(effect.word, effect.synonym) is None
    ]
    with open_table(path) as file:
        write_rows(file, [COLUMN_NAMES, *(record.to_fields() for record in records)])


def evaluate_retrieval(
    thesaurus: Thesaurus, directory: PathLike, threshold: float | None, options: RetrievalOptions
) -> RetrievalResult:
    """Score `thesaurus` on the BEIR `directory`. `evaluate` describes the arguments and errors."""
    # Imported here because they load SciPy's optimiser, which other evaluations do not need.
    from hanvec.evaluation.retrieval.beir import read_retrieval_set
    from hanvec.evaluation.retrieval.experiment import Experiment, summarise_metrics
    from hanvec.evaluation.retrieval.index import SearchIndex

    check_choice("index_tokens", options.index_tokens, IndexTokens, optional=True)
    check_range("threshold", threshold or 0.0, -1.0, 1e9)
    weights = load_weights(options.weights)
    if options.weights is not None or options.fit_weights is not None:
        get_finder(thesaurus)
    _check_output_paths(options)
    with ExitStack() as stack:
        # An unwritable output is reported before the slow steps.
        weights_path, review_path = (
            None if path is None else stack.enter_context(write_atomically(Path(path)))
            for path in (options.fit_weights, options.save_harmful)
        )
        retrieval_set = read_retrieval_set(directory)
        queries = retrieval_set.queries
        if len(longest := max((query.text for query in queries), key=len)) > MAX_QUERY_LENGTH:
            raise InputError(
                f"the query {longest!r:.40} has {len(longest):,} characters; "
                f"the limit is {MAX_QUERY_LENGTH:,}"
            )
        if weights_path and len(queries) < _MIN_FIT_QUERY_COUNT:
            raise InputError(
                f"fit_weights requires {_MIN_FIT_QUERY_COUNT} judged queries, "
                f"but {directory} has {len(queries)}"
            )
        index = SearchIndex(retrieval_set.documents, options.index_tokens or "words")
        experiment = Experiment(thesaurus, index, queries)
        threshold = resolve_threshold(thesaurus, threshold)
        rules = drop_unsupported_terms(
            select_rules(
                thesaurus, thesaurus.review, None, threshold, DEFAULT_PER_WORD, for_search=True
            )
        )
        metrics = {"BM25": experiment.baseline}
        metrics["rules"], effects = experiment.run_rules(rules)
        if supports_expansion(thesaurus):
            metrics["weighted rules"] = experiment.run_weighted_rules(weights)
            metrics["expansion"] = experiment.run_expansion(weights)
        else:
            warn_caller(f"only the rules are evaluated: {UNSUPPORTED_THESAURUS_MESSAGE}")
        if weights_path:
            metrics["refitted expansion"], fitted_weights = experiment.refit_weights(weights)
            weights_path.write_bytes(fitted_weights.to_json())
        effects.sort(key=lambda effect: effect.difference)
        harmful_rules = [effect for effect in effects if effect.difference < 0]
        if review_path:
            _write_rejections(review_path, thesaurus, harmful_rules)
    return RetrievalResult(
        name=Path(directory).resolve().name,
        index_tokens=index.tokens,
        documents=index.document_count,
        queries=len(queries),
        rules=len(rules),
        systems=[summarise_metrics(*item, experiment.baseline) for item in metrics.items()],
        helpful_rules=[effect for effect in reversed(effects) if effect.difference > 0],
        harmful_rules=harmful_rules,
    )

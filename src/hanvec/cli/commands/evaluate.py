"""The `hanvec evaluate` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.commands.expand import WeightsPath
from hanvec.cli.output import print_json, print_table
from hanvec.cli.retrieval_tables import iter_retrieval_tables
from hanvec.core.index_tokens import IndexTokens

if TYPE_CHECKING:
    from hanvec.api.evaluate import EvaluationResult

TableRow = tuple[str, ...]


def _build_similarity_table(results: "list[EvaluationResult]") -> list[TableRow]:
    """Return a row per word-pair set, and a second if composed vectors increase its coverage."""
    from hanvec.evaluation.statistics import format_percent

    rows: list[TableRow] = [("similarity", "pairs", "Spearman", "Kendall", "character overlap")]
    for result in results:
        if result.task != "similarity":
            continue
        labelled_scores = [(result.name, result.trained)]
        if result.composed.covered > result.trained.covered:
            labelled_scores.append(("  with unseen words", result.composed))
        for label, scores in labelled_scores:
            score_cells = map(format_percent, (scores.spearman, scores.kendall, scores.overlap))
            rows.append((label, f"{scores.covered}/{result.total}", *score_cells))
    return rows


def _build_analogy_table(results: "list[EvaluationResult]") -> list[TableRow]:
    """Return a row per analogy set, followed by an indented row for each of its sections."""
    from hanvec.evaluation.statistics import format_percent

    rows: list[TableRow] = [("analogy", "questions", "accuracy")]
    for result in results:
        if result.task != "analogy":
            continue
        for section in [result, *result.sections]:
            label = section.name if section is result else f"  {section.name}"
            coverage = f"{section.covered}/{section.total}"
            rows.append((label, coverage, format_percent(section.accuracy)))
    return rows


def _iter_synonym_tables(results: "list[EvaluationResult]") -> Iterator[list[TableRow]]:
    """Yield two tables per synonym set: the ranking metrics, and the t-tests of --against."""
    from hanvec.evaluation.statistics import format_percent

    for result in results:
        if result.task != "synonyms":
            continue
        metric_rows: list[TableRow] = [(result.name, "targets", *result.overall.scores)]
        subsets = [result.held_out, result.listed_only, *result.by_class, *result.by_frequency]
        for group in [result.overall, *subsets]:
            if group is result.overall:
                label_cells = (group.name, f"{group.targets}/{result.total}")
            else:
                label_cells = (f"  {group.name}", str(group.targets))
            metric_rows.append((*label_cells, *map(format_percent, group.scores.values())))
        yield metric_rows

        t_test_rows: list[TableRow] = [("against the other", "targets", "difference", "t", "p")]
        for t_test in result.against:
            statistics = ("-", "-") if t_test.t is None else (f"{t_test.t:.1f}", f"{t_test.p:.2g}")
            difference = format_percent(t_test.difference)
            t_test_rows.append((t_test.metric, str(t_test.targets), difference, *statistics))
        yield t_test_rows


def _iter_synonymy_tables(results: "list[EvaluationResult]") -> Iterator[list[TableRow]]:
    """Yield two tables per list of --synonyms: the export's scores, and those by relation."""
    from hanvec.evaluation.statistics import format_percent

    for result in results:
        if result.task != "synonymy":
            continue
        coverage = f"{result.covered}/{result.total} listed"
        judged = f"{result.judged}/{result.exported} exported"
        yield [
            (result.name, "pairs", "score"),
            ("precision", judged, format_percent(result.precision)),
            ("recall", coverage, format_percent(result.recall)),
            ("in the top three", coverage, format_percent(result.top_three)),
        ]
        relation_rows: list[TableRow] = [("relation", "pairs", "exported", "accuracy")]
        for scores in result.by_relation:
            score_cells = map(format_percent, (scores.exported, scores.accuracy))
            relation_rows.append((scores.relation, str(scores.covered), *score_cells))
        yield relation_rows


def evaluate(
    source: options.SourcePath,
    sets: Annotated[
        list[str] | None,
        Argument(
            metavar="[SET-OR-FILE]...",
            help="Files of word pairs, analogies or synonym classes, or published sets: "
            "wordsim-240, wordsim-297, cos960, analogy-953, ca8-morphological, ca8-semantic, "
            "cilin.",
        ),
    ] = None,
    against: Annotated[
        Path | None, Option(help="A second source, for a paired t-test on cilin.")
    ] = None,
    min_count: Annotated[
        int | None,
        Option(
            help="The minimum corpus frequency of a word evaluated on cilin or --synonyms.  "
            "[default: as for a thesaurus]"
        ),
    ] = None,
    chart: Annotated[
        Path | None, Option(help="An SVG file for the cilin scores by frequency and class.")
    ] = None,
    hownet: Annotated[
        tuple[Path, Path] | None,
        Option(
            metavar="GLOSSARY SEMEMES",
            help="Also score Liu and Li's measure, using these HowNet files.",
        ),
    ] = None,
    synonyms: Annotated[
        list[str] | None,
        Option(
            metavar="LIST",
            help="Score the export on cilin's synonyms, or on a file of synonym sets, Solr rules "
            "or pairs with a relation. Repeatable.",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            help="The threshold of the export for --synonyms or --retrieval.  [default: export's]"
        ),
    ] = None,
    retrieval: Annotated[
        Path | None,
        Option(
            metavar="DIRECTORY",
            help="Score BM25 without and with a thesaurus's rules and query expansion, on "
            "documents, queries and judgments in BEIR layout.",
        ),
    ] = None,
    index_tokens: Annotated[
        IndexTokens | None,
        Option(
            help="The tokens of the index for --retrieval: as with ik_smart, ik_max_word or the "
            "standard tokenizer.  [default: words]"
        ),
    ] = None,
    weights: WeightsPath = None,
    fit_weights: Annotated[
        Path | None,
        Option(help="Refit the expansion weights on --retrieval, and save them in this file."),
    ] = None,
    save_harmful: Annotated[
        Path | None,
        Option(help="A new review file that rejects each rule that hurts on --retrieval."),
    ] = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Score a model or a thesaurus on gold sets or judged queries."""
    results = hanvec.evaluate(
        source,
        sets,
        against=against,
        min_count=min_count,
        chart=chart,
        hownet=hanvec.HowNet(*hownet) if hownet else None,
        synonyms=synonyms,
        threshold=threshold,
        retrieval=retrieval,
        index_tokens=index_tokens,
        weights=weights,
        fit_weights=fit_weights,
        save_harmful=save_harmful,
    )
    if as_json:
        print_json(results)
        return
    tables = [
        _build_similarity_table(results),
        _build_analogy_table(results),
        *_iter_synonymy_tables(results),
        *iter_retrieval_tables(results),
        *_iter_synonym_tables(results),
    ]
    for rows in tables:
        if len(rows) > 1:  # the first row is the header
            print_table(rows)
            print()
    print("Scores are x100, with 95% intervals.")

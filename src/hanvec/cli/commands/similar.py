"""The `hanvec similar` command."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import format_query, format_table, print_json
from hanvec.core.types import VectorKind

if TYPE_CHECKING:
    from hanvec.synonyms.explanation import Explanation


def _format_explanation(explanation: "Explanation") -> list[str]:
    """Return two table cells: the verdict and shared spelling, and the shared contexts."""
    labels = []
    if explanation.verdict:
        labels.append("accepted")
    if explanation.characters:
        labels.append(f"characters {' '.join(explanation.characters)}")
    if explanation.radicals:
        labels.append(f"radicals {' '.join(explanation.radicals)}")
    contexts = [shared_context.context for shared_context in explanation.contexts]
    return [", ".join(labels), " | ".join(contexts)]


def _print_sentences(label: str, sentences: Iterable[str], indent: str) -> None:
    for sentence in sentences:
        print(f"{indent}{label}  {sentence}")


def _print_result(result: dict[str, Any]) -> None:
    """Print one query's JSON result as a heading and a table."""
    print(format_query(result["query"], result["taken_as"]))
    rows = []
    for record in result["neighbours"]:
        row = [record["word"], f"{record['score']:.3f}"]
        if "relation" in record:
            row.append(record["relation"])
        if "why" in record:
            row += _format_explanation(record["why"])
        rows.append(row)
    for index, line in enumerate(format_table(rows, indent="  ")):
        explanation = result["neighbours"][index].get("why")
        if explanation and index == 0:
            _print_sentences("example", explanation.examples[0], indent="  ")
        print(line)
        if explanation:
            _print_sentences("stated ", filter(None, [explanation.statement]), indent="      ")
            _print_sentences("example", explanation.examples[1], indent="      ")


def similar(
    source: options.SourcePath,
    queries: Annotated[
        list[str], Argument(metavar="QUERY...", help="Words, characters or components.")
    ],
    count: options.ResultCount = 10,
    kind: Annotated[VectorKind, Option(help="The kind of neighbours to list.")] = "word",
    query_kind: Annotated[
        VectorKind | None,
        Option("--as", help="The kind of the queries.  [default: the first that matches]"),
    ] = None,
    explain: Annotated[
        bool,
        Option(
            "--explain",
            help="Show shared contexts, characters and radicals, and example sentences. "
            "Requires a thesaurus.",
        ),
    ] = False,
    plot: Annotated[Path | None, Option(help="An SVG file for a map of the neighbours.")] = None,
    review: options.ReviewPath = None,
    as_json: options.JsonFlag = False,
) -> None:
    """List the nearest words, characters or components."""
    from hanvec.vectors.protocols import require_source_type

    loaded_source = hanvec.load(source, review=review)
    thesaurus = None
    if explain:
        thesaurus = require_source_type(loaded_source, hanvec.Thesaurus, "--explain")
    neighbour_lists = loaded_source.most_similar_each(
        queries, topn=count, kind=kind, query_kind=query_kind
    )
    results = []
    for query, neighbours in zip(queries, neighbour_lists, strict=True):
        records = [neighbour._asdict() for neighbour in neighbours]
        if isinstance(loaded_source, hanvec.Thesaurus) and loaded_source.has_relations:
            relations = loaded_source.find_relations((query, word) for word, _ in neighbours)
            for record, relation in zip(records, relations, strict=True):
                record["relation"] = relation
        if thesaurus is not None:
            for record in records:
                record["why"] = thesaurus.explain(query, record["word"])
        resolved_kind = loaded_source.resolve_kind(query, query_kind)
        results.append({"query": query, "taken_as": resolved_kind, "neighbours": records})
    if plot:
        hanvec.plot(loaded_source, queries, plot, topn=count, kind=kind, query_kind=query_kind)
    if as_json:
        print_json(results)
        return
    for result in results:
        _print_result(result)

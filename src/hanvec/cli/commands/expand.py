"""The `hanvec expand` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_table

WeightsPath = Annotated[
    Path | None,
    Option(help="Expansion weights from evaluate --fit-weights.  [default: the packaged weights]"),
]

_MAX_LISTED_EXPANSIONS = 8


def expand(
    thesaurus: Annotated[str, Argument(metavar="THESAURUS", help="A thesaurus directory.")],
    query: Annotated[str, Argument(metavar="QUERY", help="The text that a user searches for.")],
    field: Annotated[
        str | None, Option(help="The field that the search query matches.  [default: text]")
    ] = None,
    max_clauses: Annotated[
        int | None, Option(help="The maximum number of added clauses.  [default: 200]")
    ] = None,
    weights: WeightsPath = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Expand a search query. With --json, also give its Elasticsearch or OpenSearch query."""
    result = hanvec.expand_query(
        thesaurus, query, field=field, max_clauses=max_clauses, weights=weights
    )
    if as_json:
        print_json(result)
        return
    rows = [("term", "kind", "boost", "expansions and their weights")]
    for term in result.terms:
        cells = [f"{item.text} {item.weight:.2f}" for item in term.expansions]
        if (hidden_count := len(cells) - _MAX_LISTED_EXPANSIONS) > 0:
            cells[_MAX_LISTED_EXPANSIONS:] = [f"and {hidden_count} more"]
        rows.append((term.text, term.kind, f"{term.boost:.2f}", ", ".join(cells)))
    print_table(rows)

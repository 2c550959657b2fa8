"""The `hanvec review` command."""

from typing import Annotated, Literal

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import format_count, print_json, print_stderr, print_table


def review(
    thesaurus: Annotated[str, Argument(metavar="THESAURUS", help="A thesaurus directory.")],
    verdicts: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE...]",
            help="Review files, completed spreadsheets, Solr rules, groups of synonyms, CiLin or "
            "antonyms; - for standard input.",
        ),
    ] = None,
    list_verdict: Annotated[
        Literal["accept", "reject"] | None,
        Option("--as", help="The verdict on everything in the files; reject for a block list."),
    ] = None,
    author: Annotated[str | None, Option(help="The author of the verdicts.")] = None,
    note: Annotated[str | None, Option(help="A note on the verdicts.")] = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Save verdicts in a thesaurus, and count what is left to review."""
    summary = hanvec.review(
        thesaurus, verdicts, list_verdict=list_verdict, author=author, note=note
    )
    if verdicts:
        print_stderr(f"saved {format_count(summary.saved, 'verdict')} in {thesaurus}")
    if as_json:
        print_json(summary)
        return
    rows = [["", "in use", "of which unreviewed", "accepted", "one-way", "rejected"]]
    for name, counts in [("pairs", summary.pairs), ("terms", summary.terms)]:
        values = (
            *(counts.exported, counts.exported_unreviewed),
            *(counts.accepted, counts.one_way, counts.rejected),
        )
        rows.append([name, *(f"{value:,}" for value in values)])
    print_table(rows)

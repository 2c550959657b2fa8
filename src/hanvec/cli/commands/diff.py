"""The `hanvec diff` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json

if TYPE_CHECKING:
    from hanvec.synonyms.rule_diff import RuleDiff


def _print_diff(result: "RuleDiff") -> None:
    for change in result.added:
        print(f"+ {change.word} => {', '.join(change.added)}")
    for change in result.dropped:
        print(f"- {change.word} => {', '.join(change.dropped)}")
    for change in result.changed:
        added = (f"+{word}" for word in change.added)
        dropped = (f"-{word}" for word in change.dropped)
        print(f"~ {change.word} => {', '.join([*change.kept, *added, *dropped])}")
    print(
        f"rules: {len(result.added):,} added, {len(result.dropped):,} dropped, "
        f"{len(result.changed):,} changed"
    )
    percentage = "" if result.kept_fraction is None else f" ({result.kept_fraction:.1%})"
    print(
        f"pairs: {result.kept_pairs:,} of {result.old_pairs:,} kept{percentage}, "
        f"{result.new_pairs - result.kept_pairs:,} added"
    )


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A thesaurus directory.")],
    new: Annotated[str, Argument(metavar="NEW", help="The thesaurus that replaces it.")],
    threshold: Annotated[
        float | None, Option(help="The minimum score in both exports.  [default: as for export]")
    ] = None,
    per_word: Annotated[
        int | None, Option(help="The maximum synonyms per word.  [default: as for export]")
    ] = None,
    as_json: options.JsonFlag = False,
) -> None:
    """List the synonym rules that differ between two thesauri."""
    result = hanvec.diff(old, new, threshold=threshold, per_word=per_word)
    if as_json:
        print_json(result)
    else:
        _print_diff(result)

"""Formatting of command output. Results go to stdout, and all other messages to stderr."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanvec.vectors.protocols import SimilaritySource

_QUERY_SUFFIX_BY_KIND = {
    "word": "",
    "char": " (character)",
    "component": " (component)",
    "composed": " (not trained; composed from its characters)",
}


def print_stderr(message: str) -> None:
    """Print `message` to stderr, and flush it."""
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Print `value`, which may contain dataclasses, as indented JSON."""
    import orjson

    print(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def format_table(rows: Sequence[Sequence[str]], indent: str = "") -> Iterator[str]:
    """Yield the lines of `rows` in left-aligned columns, with `indent` before each line.

    Widths are measured in terminal cells, of which a Chinese character occupies two.
    """
    from rich.cells import cell_len

    column_widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded_cells = [
            text + " " * (width - cell_len(text))
            for text, width in zip(row, column_widths, strict=True)
        ]
        yield (indent + "  ".join(padded_cells)).rstrip()


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print the lines of `format_table`."""
    for line in format_table(rows, indent):
        print(line)


def format_count(count: int, singular: str, plural: str | None = None) -> str:
    """Return `count` and its noun, as in "1 epoch". `plural` defaults to `singular` + "s"."""
    noun = singular if count == 1 else plural or f"{singular}s"
    return f"{count:,} {noun}"


def _format_info_value(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_format_info_value(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(value) or "none"
    # isinstance would also match a bool, and format it as 0 or 1.
    return f"{value:,}" if type(value) is int else str(value)


def print_info(metadata: dict[str, Any], as_json: bool) -> None:
    """Print `metadata`, the `info()` of a model, thesaurus or corpus, as JSON or as a table.

    The table has one row for each setting, and one for each training run in the history.
    """
    if as_json:
        print_json(metadata)
        return
    fields = metadata | metadata.get("settings", {})
    for run_number, run in enumerate(metadata.get("history", []), 1):
        fields[f"run {run_number}"] = (
            f"{len(run['losses'])} x {run['tokens']:,} tokens of corpus {run['corpus'][:12]}, "
            f"last loss {run['losses'][-1]:.4f}"
        )
    rows = [
        (name.replace("_", " "), _format_info_value(value))
        for name, value in fields.items()
        if name not in ("settings", "history")
    ]
    print_table(rows)


def format_query(query: str, resolved_kind: str) -> str:
    """Return `query`, labelled with `resolved_kind` unless that is "word"."""
    return query + _QUERY_SUFFIX_BY_KIND[resolved_kind]


def report_composed_queries(source: "SimilaritySource", queries: list[str]) -> list[str]:
    """Return the `queries` whose vectors `source` composes, and list them on stderr."""
    composed_queries = [query for query in queries if source.resolve_kind(query) == "composed"]
    for query in composed_queries:
        print_stderr(format_query(query, "composed"))
    return composed_queries

"""Print benchmark results as a Markdown table."""

import numpy as np


def print_header(columns: list[str]) -> None:
    """Print the header of a table with a label column followed by `columns`."""
    print(f"| | {' | '.join(columns)} |")
    print("|---" * (len(columns) + 1) + "|")


def _format_cell(values: tuple[float, ...]) -> str:
    if len(values) == 1:
        return f"{values[0]:.1f}"
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"


def print_row(label: str, runs: list[list[float]]) -> None:
    """Print each column's mean over `runs`, with its standard deviation if there are several.

    Each item of `runs` has one value per column.
    """
    cells = map(_format_cell, zip(*runs, strict=True))
    print(f"| {label} | {' | '.join(cells)} |", flush=True)

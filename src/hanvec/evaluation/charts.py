"""SVG charts of evaluation results."""

import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from hanvec.evaluation.comparison import Comparison
from hanvec.evaluation.synonyms import METRICS, SynonymResult

_JWE_COLOUR = "#b2182b"
_BASELINE_COLOUR = "#4d4d4d"


def draw_ranking_chart(result_by_source: dict[str, SynonymResult], path: Path) -> None:
    """Write to `path` a chart of each ranking metric by word frequency and by word class.

    `result_by_source` has one series for each item, with its key as the legend label.
    """
    figure = Figure((3 * len(METRICS), 5.5), layout="constrained")
    axes_grid = figure.subplots(2, len(METRICS), sharey="col")
    for source_name, result in result_by_source.items():
        for axes_row, groups, line_format, x_label in [
            (axes_grid[0], result.by_frequency, "o-", "occurrences"),
            (axes_grid[1], result.by_class, "o", "word class"),
        ]:
            for axes, metric in zip(axes_row, METRICS, strict=True):
                scores = {group.name: score for group in groups if (score := group.scores[metric])}
                values = [score.value for score in scores.values()]
                margins = [score.high - score.value for score in scores.values()]
                axes.errorbar(list(scores), values, margins, fmt=line_format, label=source_name)
                axes.set(title=metric, xlabel=x_label)
                axes.grid(alpha=0.3)
    for axes in axes_grid.flat:
        axes.set_ylim(bottom=0)
        axes.tick_params("x", labelsize="small")
    handles = axes_grid[0, 0].containers
    legend = figure.legend(handles, list(result_by_source), loc="outside upper center", ncols=4)
    for text in legend.get_texts():
        text.set_parse_math(False)
    save_svg(figure, path)


def draw_comparison_chart(comparison: Comparison, path: Path) -> None:
    """Write to `path` a chart of each model's score and interval, with one panel per gold set."""
    model_names = list(comparison.rows)
    overall_rows = [[cell for cell in row if not cell.section] for row in comparison.rows.values()]
    columns = list(zip(*overall_rows, strict=True))
    figure = Figure((2 + 2.4 * len(columns), 1.2 + 0.27 * len(model_names)), layout="constrained")
    axes_row = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for axes, cells in zip(axes_row, columns, strict=True):
        for y, (model_name, cell) in enumerate(zip(model_names, cells, strict=True)):
            if score := cell.score:
                colour = _JWE_COLOUR if model_name.startswith("JWE") else _BASELINE_COLOUR
                axes.plot([100 * score.low, 100 * score.high], [y, y], color=colour)
                axes.plot(100 * score.value, y, "o", color=colour)
        axes.set_title(Path(cells[0].gold).name, parse_math=False)
        axes.set_xlabel("Spearman x100" if cells[0].table == "similarity" else "accuracy, %")
        axes.grid(alpha=0.3)
    axes_row[0].set_yticks(range(len(model_names)), model_names)
    axes_row[0].invert_yaxis()
    save_svg(figure, path)


def save_svg(figure: Figure, path: Path) -> None:
    """Write `figure` to `path` reproducibly: with a fixed salt for element ids, and no date."""
    # Labels are written as text elements, so the viewer's fonts render Chinese characters, and
    # Matplotlib's warnings about glyphs that are missing from its own fonts do not apply.
    svg_settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hanvec"})
    with svg_settings, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(path, format="svg", metadata={"Date": None})

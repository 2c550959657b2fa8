"""The results of `hanvec.compare`, as data and as the two tables of the JWE paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from hanvec.evaluation.analogies import AnalogyResult
from hanvec.evaluation.similarity import SimilarityResult
from hanvec.evaluation.statistics import Score, format_percent


@dataclass(frozen=True)
class Cell:
    """One model's score on one gold set or section. The fields are JSON keys."""

    table: str
    """The task: "similarity" or "analogy"."""
    gold: str
    """The name or path of the gold set."""
    section: str
    """The name of an analogy section; empty for the whole set."""
    covered: int
    """The number of pairs or questions that were scored."""
    total: int
    """The number of pairs or questions in the set or section."""
    score: Score | None
    """Spearman's rho or the accuracy; None if too few items were scored."""

    def to_dict(self) -> dict[str, Any]:
        """Return the cell under the keys of the comparison format."""
        score = self.score
        return {
            "table": self.table,
            "gold": self.gold,
            "section": self.section,
            "covered": self.covered,
            "total": self.total,
            "score": score and {"value": score.value, "low": score.low, "high": score.high},
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Build a cell from `fields`, a result of `to_dict`."""
        score = fields["score"]
        return cls(
            fields["table"],
            fields["gold"],
            fields["section"],
            fields["covered"],
            fields["total"],
            score and Score(score["value"], score["low"], score["high"]),
        )


def iter_cells(results: Sequence[SimilarityResult | AnalogyResult]) -> Iterator[Cell]:
    """Yield one model's table row: a cell for each of `results` and for each analogy section."""
    for result in results:
        task, gold_name = result.task, result.name
        if result.task == "similarity":
            trained = result.trained
            yield Cell(task, gold_name, "", trained.covered, result.total, trained.spearman)
        else:
            yield Cell(task, gold_name, "", result.covered, result.total, result.accuracy)
            for section in result.sections:
                yield Cell(
                    task, gold_name, section.name, section.covered, section.total, section.accuracy
                )


@dataclass(frozen=True)
class Comparison:
    """The scores of several models on the same gold sets. The fields are JSON keys."""

    conditions: dict[str, Any]
    """The corpus fingerprint, the settings and the input digests that all rows share."""
    rows: dict[str, list[Cell]]
    """The cells of each model, by model name. All rows have the same columns."""

    def to_dict(self) -> dict[str, Any]:
        """Return the metadata of the comparison format."""
        rows = {name: [cell.to_dict() for cell in row] for name, row in self.rows.items()}
        return {"conditions": self.conditions, "rows": rows}

    def to_markdown(self) -> str:
        """Return the similarity table and the analogy table as a Markdown document."""
        return (
            "Scores are x100, with 95% intervals, over items whose words were trained.\n\n"
            f"## Table 1: word similarity (Spearman)\n\n{self._format_table('similarity')}\n\n"
            f"## Table 2: analogy (accuracy)\n\n{self._format_table('analogy')}\n"
        )

    def _format_table(self, task: str) -> str:
        cells_by_model = {
            name: [cell for cell in row if cell.table == task] for name, row in self.rows.items()
        }
        first_row = next(iter(cells_by_model.values()))
        if not first_row:
            return "No such set."
        header = ["Model", *((cell.section or cell.gold).replace("|", "\\|") for cell in first_row)]
        lines = [header, ["---"] * len(header)]
        for model_name, cells in cells_by_model.items():
            lines.append([model_name, *(format_percent(cell.score) for cell in cells)])
        lines.append(["Coverage", *(f"{cell.covered}/{cell.total}" for cell in first_row)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

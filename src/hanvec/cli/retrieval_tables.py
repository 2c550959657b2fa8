"""The tables that `hanvec evaluate --retrieval` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hanvec.cli.output import format_count

if TYPE_CHECKING:
    from hanvec.api.evaluate import EvaluationResult
    from hanvec.evaluation.retrieval.results import RetrievalResult, RuleEffect
    from hanvec.evaluation.statistics import Score

_MAX_LISTED_RULES = 10

_Table = list[tuple[str, ...]]


def _format_score(mean: "Score", difference: "Score") -> str:
    value, low, high = (100 * x for x in (difference.value, difference.low, difference.high))
    return f"{100 * mean.value:.1f}, {value:+.1f} [{low:+.1f}, {high:+.1f}]"


def _build_system_table(result: "RetrievalResult") -> _Table:
    baseline, *systems = result.systems
    title = f"{result.name}, {format_count(result.queries, 'query', 'queries')}"
    rows: _Table = [
        (title, *baseline.scores, "helped", "hurt"),
        (baseline.name, *(f"{100 * mean.value:.1f}" for mean in baseline.scores.values()), "", ""),
    ]
    for system in systems:
        label = format_count(result.rules, "rule") if system.name == "rules" else system.name
        cells = map(_format_score, system.scores.values(), system.differences.values())
        rows.append((label, *cells, str(system.helped), str(system.hurt)))
    return rows


def _build_rule_table(title: str, effects: "list[RuleEffect]") -> _Table:
    rows: _Table = [(title, "queries", "helped", "hurt", "summed nDCG@10")]
    for effect in effects[:_MAX_LISTED_RULES]:
        counts = map(str, (effect.queries, effect.helped, effect.hurt))
        rows.append((f"{effect.word} {effect.synonym}", *counts, f"{100 * effect.difference:+.0f}"))
    return rows


def iter_retrieval_tables(results: "list[EvaluationResult]") -> Iterator[_Table]:
    """Yield each system's scores with their differences from BM25, then two tables of rules."""
    for result in results:
        if result.task == "retrieval":
            yield _build_system_table(result)
            yield _build_rule_table("helpful rules", result.helpful_rules)
            yield _build_rule_table("harmful rules", result.harmful_rules)

"""Synonym pairs as a tab-separated table for spreadsheets, which comes back as a review."""

import io

from hanvec.synonyms.exported_pairs import (
    PairStatistics,
    RulePair,
    collect_pairs,
    compute_statistics,
)
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.selection import SynonymRule
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.tables import write_rows
from hanvec.vectors.protocols import SimilaritySource

_COLUMN_NAMES = (
    *("word1", "word2", "score", "verdict", "direction", "relation", "count1", "count2"),
    *("example1", "example2", "statement", "revision", "time", "author", "note"),
)


def _format_evidence(source: SimilaritySource, pair: RulePair) -> list[str]:
    """Return an example sentence for each word of `pair`, and any statement that relates them."""
    if not isinstance(source, Thesaurus):
        return ["", "", ""]
    examples = [next(iter(source.list_examples(word)), "") for word in (pair.first, pair.second)]
    return [*examples, source.find_statement(pair.first, pair.second) or ""]


def _format_row(
    source: SimilaritySource, review: Review, pair: RulePair, statistics: PairStatistics
) -> list[str | float]:
    verdict, verdict_details = "", ["", "", "", ""]
    record = review.get_record(pair.first, pair.second)
    if record and record.verdict != "undecided":
        verdict = record.verdict
        verdict_details = [record.revision, record.time, record.author, record.note]
    return [
        pair.first,
        pair.second,
        "" if statistics.score is None else statistics.score,
        verdict,
        "↔" if pair.is_mutual else "→",
        statistics.relation or "",
        *map(str, statistics.counts),
        *_format_evidence(source, pair),
        *verdict_details,
    ]


def render_tsv(
    rules: list[SynonymRule], review: Review, source: SimilaritySource
) -> tuple[str, int]:
    """Return a table with a row for each pair of `rules`, by importance, and the number of pairs.

    The column "verdict" has the pair's verdict in `review`, and "revision" identifies that verdict,
    so that a row which comes back unchanged cannot override a newer one.
    """
    pairs = list(collect_pairs(rules, review).values())
    statistics = compute_statistics(source, [(pair.first, pair.second) for pair in pairs])
    ranked_pairs = sorted(
        zip(pairs, statistics, strict=True), key=lambda item: -item[1].compute_importance(True)
    )
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Excel needs the byte order mark to detect UTF-8.
    write_rows(buffer, [_COLUMN_NAMES])
    write_rows(buffer, (_format_row(source, review, *item) for item in ranked_pairs))
    return buffer.getvalue(), len(pairs)

"""Strict synonymy: the exported pairs and the relations of a source, against a list of pairs.

A list is never complete, so precision counts only the exported pairs whose two words are both in
the list. Even so it is a lower bound.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from hanvec.core.types import Relation
from hanvec.evaluation.statistics import Score, compute_accuracy
from hanvec.evaluation.synonym_lists import RelatedPair
from hanvec.synonyms.relations import INTERCHANGEABLE_RELATIONS, RELATIONS
from hanvec.synonyms.selection import SynonymRule
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import SimilaritySource

_TOP_RANK_COUNT = 3

_WordPair = frozenset[str]


@dataclass(frozen=True)
class RelationScores:
    """The scores on the covered pairs that a list gives one relation. The fields are JSON keys."""

    relation: Relation
    covered: int
    exported: Score | None
    """The fraction that is exported as synonyms."""
    accuracy: Score | None
    """The fraction that gets this relation; None if the source has no relations.

    The four interchangeable relations count as one.
    """


@dataclass(frozen=True)
class SynonymyResult:
    """The scores of a source on one list. The fields are JSON keys."""

    name: str
    total: int
    """The number of synonym pairs in the list."""
    covered: int
    """The number of those whose two words are entries of the source."""
    exported: int
    """The number of distinct pairs in the export."""
    judged: int
    """The number of exported pairs whose two words are in the list."""
    precision: Score | None
    """The fraction of the judged pairs that the list has as synonyms."""
    recall: Score | None
    """The fraction of the covered pairs that is exported."""
    top_three: Score | None
    """The fraction of the covered pairs with one word among the other's first three neighbours."""
    by_relation: list[RelationScores]
    task: Literal["synonymy"] = "synonymy"


def _compute_fraction(pairs: set[_WordPair], selected_pairs: set[_WordPair]) -> Score | None:
    return compute_accuracy(len(pairs & selected_pairs), len(pairs))


def _collect_pairs(rules: Iterable[SynonymRule]) -> set[_WordPair]:
    return {frozenset([word, other]) for word, neighbours in rules for other, _ in neighbours}


def _score_relation(
    source: SimilaritySource,
    relation: Relation,
    pairs: list[tuple[str, str]],
    exported_pairs: set[_WordPair],
) -> RelationScores:
    accuracy = None
    if isinstance(source, Thesaurus) and source.has_relations:
        is_interchangeable = relation in INTERCHANGEABLE_RELATIONS
        expected = INTERCHANGEABLE_RELATIONS if is_interchangeable else {relation}
        correct_count = sum(predicted in expected for predicted in source.find_relations(pairs))
        accuracy = compute_accuracy(correct_count, len(pairs))
    exported_count = sum(frozenset(pair) in exported_pairs for pair in pairs)
    return RelationScores(
        relation, len(pairs), compute_accuracy(exported_count, len(pairs)), accuracy
    )


def score_synonymy(
    source: SimilaritySource,
    rules: list[SynonymRule],
    name: str,
    gold: list[RelatedPair],
    min_count: int,
) -> SynonymyResult:
    """Score `source` and its exported `rules` on the list `gold`.

    A word is covered if it is an entry of `source` that occurs at least `min_count` times.
    """
    stored_spellings = {}
    for word in {word for first, second, _ in gold for word in (first, second)}:
        row = source.lexicon.find_row(word, "word")
        if row is not None and source.counts[row] >= min_count:
            stored_spellings[word] = source.lexicon.names["word"][row]
    listed_synonyms: set[_WordPair] = set()
    pairs_by_relation: defaultdict[Relation, dict[_WordPair, tuple[str, str]]] = defaultdict(dict)
    for first, second, relation in gold:
        pair = stored_spellings.get(first, first), stored_spellings.get(second, second)
        if pair[0] == pair[1]:  # two spellings of one entry
            continue
        if relation in INTERCHANGEABLE_RELATIONS:
            listed_synonyms.add(frozenset(pair))
        if first in stored_spellings and second in stored_spellings:
            pairs_by_relation[relation][frozenset(pair)] = pair

    covered_pairs = {key for name in INTERCHANGEABLE_RELATIONS for key in pairs_by_relation[name]}
    queries = sorted({word for pair in covered_pairs for word in pair})
    neighbour_lists = source.most_similar_each(queries, _TOP_RANK_COUNT) if queries else []
    top_pairs = _collect_pairs(zip(queries, neighbour_lists, strict=True))
    exported_pairs = _collect_pairs(rules)
    listed_words = set(stored_spellings.values())
    judged_pairs = {pair for pair in exported_pairs if pair <= listed_words}
    return SynonymyResult(
        name=name,
        total=len(listed_synonyms),
        covered=len(covered_pairs),
        exported=len(exported_pairs),
        judged=len(judged_pairs),
        precision=_compute_fraction(judged_pairs, covered_pairs),
        recall=_compute_fraction(covered_pairs, exported_pairs),
        top_three=_compute_fraction(covered_pairs, top_pairs),
        by_relation=[
            _score_relation(source, relation, list(pairs.values()), exported_pairs)
            for relation in RELATIONS
            if (pairs := pairs_by_relation[relation])
        ],
    )

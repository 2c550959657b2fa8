"""Selection of the neighbours to export as synonyms.

The candidates are selected without regard to the review, and each verdict then adds or removes only
its own pair. A rejection therefore never brings another, unreviewed pair into the export.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial

from hanvec.synonyms.review.overrides import get_stored_spelling
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.settings import get_default_min_count
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import Neighbour, SimilaritySource

SynonymRule = tuple[str, list[Neighbour]]
"""A word and its synonyms."""

DEFAULT_THRESHOLD = 0.75
"""The minimum probability of an exported pair, for a thesaurus of the synonym method."""
RETENTION_THRESHOLD = 0.5
"""The minimum probability at which a pair of the previous build's export stays in the export."""
DEFAULT_PER_WORD = 3
# Neighbours fetched beyond `per_word`, to replace those that are filtered out.
_EXTRA_CANDIDATE_COUNT = 20


def _read_stored_neighbours(
    thesaurus: Thesaurus, topn: int, min_score: float
) -> dict[str, list[Neighbour]]:
    """Return the first `topn` stored neighbours of each word that have at least `min_score`."""
    arrays, entries = thesaurus.artifact.arrays, thesaurus.entries
    neighbour_ids, scores = arrays["neighbours"][:, :topn], arrays["scores"][:, :topn]
    is_listed = (neighbour_ids >= 0) & (scores >= min_score)
    lists: list[list[Neighbour]] = [[] for _ in entries]
    for entry_id, neighbour_id, score in zip(
        is_listed.nonzero()[0].tolist(),
        neighbour_ids[is_listed].tolist(),
        scores[is_listed].tolist(),
        strict=True,
    ):
        lists[entry_id].append(Neighbour(entries[neighbour_id], score))
    neighbours_by_word: dict[str, list[Neighbour]] = {}
    for word, neighbours in zip(entries, lists, strict=True):
        # A word with several word classes takes the list of its most frequent entry.
        neighbours_by_word.setdefault(word, neighbours)
    return neighbours_by_word


def _list_neighbours(
    source: SimilaritySource, targets: Sequence[str] | None, topn: int, min_score: float
) -> dict[str, list[Neighbour]]:
    """Return `topn` neighbours by word, of which those under `min_score` may be left out.

    A model uses the default `min_count` of a thesaurus.
    """
    if targets is not None:
        return {word: source.most_similar(word, topn=topn) for word in targets if word in source}
    if isinstance(source, Thesaurus):
        return _read_stored_neighbours(source, topn, min_score)
    table = source.build_neighbour_table(get_default_min_count(source.counts.sum()), topn)
    return {
        word: list(map(Neighbour, neighbours, scores))
        for word, neighbours, scores in zip(
            table.words, table.neighbours, table.scores, strict=True
        )
    }


def resolve_threshold(source: SimilaritySource, threshold: float | None) -> float | None:
    """Return `threshold`, or else the default of `source`.

    Only the synonym method has a default. Other scores rank siblings as high as synonyms.
    """
    if threshold is None and source.settings.get("method") == "synonym":
        return DEFAULT_THRESHOLD
    return threshold


def select_candidates(
    source: SimilaritySource,
    targets: Sequence[str] | None,
    threshold: float | None,
    per_word: int,
    *,
    for_search: bool,
) -> dict[str, list[Neighbour]]:
    """Return the synonyms of each word before any verdict. The arguments are as in `select_rules`.

    Unless `threshold` exceeds the default, the pairs that the previous build exported need only
    RETENTION_THRESHOLD, and have the same advantage when they compete for `per_word`.
    """
    if threshold is None:
        return {}
    previous_pairs: frozenset[tuple[str, str]] = frozenset()
    if isinstance(source, Thesaurus):
        if threshold <= DEFAULT_THRESHOLD:
            previous_pairs = source.previous_pairs
        source = source.without_review()
    retention_bonus = max(threshold - RETENTION_THRESHOLD, 0.0)
    neighbours_by_word = _list_neighbours(
        source, targets, per_word + _EXTRA_CANDIDATE_COUNT, threshold - retention_bonus
    )
    candidates = {}
    for word, neighbours in neighbours_by_word.items():
        if for_search and len(word) == 1 and targets is None:
            neighbours = []
        priorities = {
            neighbour: neighbour.score
            + retention_bonus * ((word, neighbour.word) in previous_pairs)
            for neighbour in neighbours
            if neighbour.score + retention_bonus >= threshold
            and not (for_search and len(neighbour.word) == 1)
        }
        selected = sorted(priorities, key=lambda neighbour: -priorities[neighbour])[:per_word]
        candidates[word] = [
            neighbour
            for neighbour, priority in priorities.items()
            if priority >= threshold and neighbour in selected
        ]
    return candidates


def apply_review_to_candidates(
    source: SimilaritySource,
    review: Review,
    candidates: Mapping[str, Sequence[Neighbour]],
    targets: Sequence[str] | None = None,
) -> Iterator[SynonymRule]:
    """Yield the rules that `review` makes of `candidates`, a result of `select_candidates`."""
    get_spelling = cache(partial(get_stored_spelling, source.lexicon))
    if targets is None:
        review.cache_keys(candidates)
        targets = [*candidates, *map(get_spelling, review.list_accepted_words())]
    seen_keys = set()
    for word in dict.fromkeys(targets):
        # A word outside the source may have several spellings in the review.
        if (key := review.make_key(word)) in seen_keys and word not in candidates:
            continue
        seen_keys.add(key)
        synonyms = [Neighbour(get_spelling(synonym), 1.0) for synonym in review.list_accepted(word)]
        synonyms += [
            neighbour
            for neighbour in candidates.get(word, ())
            if review.get_verdict(word, neighbour.word) is None
            and not (review.is_rejected_term(word) or review.is_rejected_term(neighbour.word))
        ]
        if synonyms:
            yield word, synonyms


def select_rules(
    source: SimilaritySource,
    review: Review,
    targets: Iterable[str] | None,
    threshold: float | None,
    per_word: int,
    *,
    for_search: bool,
) -> Iterator[SynonymRule]:
    """Yield a rule for each word that has at least one selected synonym.

    Args:
        source: The model or thesaurus that supplies the neighbours.
        review: Its accepted pairs are always selected, with the score 1. Its rejected pairs never
            are, nor the unreviewed pairs of a rejected term.
        targets: The words to yield rules for; None for all frequent words.
        threshold: The minimum score; None to select only the accepted pairs.
        per_word: The maximum number of synonyms of a word that are selected by their score.
        for_search: Whether to exclude single characters, other than `targets`. In a search
            engine, such a character also matches inside every word that contains it.
    """
    words = None
    if targets is not None:
        words = [get_stored_spelling(source.lexicon, word) for word in targets]
    candidates = select_candidates(source, words, threshold, per_word, for_search=for_search)
    return apply_review_to_candidates(source, review, candidates, words)

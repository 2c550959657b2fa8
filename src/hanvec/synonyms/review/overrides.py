"""The effect of verdicts on the scores and neighbour lists of a source."""

from hanvec.synonyms.review.verdicts import Review
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.protocols import Neighbour


def get_stored_spelling(lexicon: Lexicon, word: str) -> str:
    """Return the spelling that `lexicon` has for `word`, or `word` if it has none."""
    row = lexicon.find_row(word, "word")
    return word if row is None else lexicon.names["word"][row]


def apply_verdict_to_score(score: float | None, verdict: bool | None) -> float | None:
    """Return at least 1 for an accepted pair, 0 for a rejected pair, and otherwise `score`."""
    if verdict is None:
        return score
    return max(score or 0.0, 1.0) if verdict else 0.0


def apply_review_to_neighbours(
    review: Review, lexicon: Lexicon, word: str, neighbours: list[Neighbour]
) -> list[Neighbour]:
    """Return the accepted synonyms of `word`, then those of `neighbours` without a verdict."""
    if not review.has_verdicts(word):
        return neighbours
    accepted_score = max([1.0, *(score for _, score in neighbours)])
    accepted = [
        Neighbour(get_stored_spelling(lexicon, synonym), accepted_score)
        for synonym in review.list_accepted(word)
    ]
    return accepted + [
        neighbour for neighbour in neighbours if review.get_verdict(word, neighbour.word) is None
    ]

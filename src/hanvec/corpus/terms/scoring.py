"""Selecting terms from candidates with a logistic regression, which scripts/fit_terms.py fits."""

from importlib.resources import files

import numpy as np
import orjson

from hanvec.corpus.terms.features import APPOSITION_FEATURE, Candidates

WEIGHTS_FILE = files("hanvec.corpus.terms") / "weights.json"

# Missing a frequent term costs more than missing a rare one, so it needs a lower probability.
_FREQUENT_TERM_COUNT = 10
_MIN_FREQUENT_TERM_SCORE = 0.4
_MIN_RARE_TERM_SCORE = 0.75
MAX_TERM_COUNT = 50_000
# With a higher dependence, a candidate is often one transliteration, such as 提拉米苏.
_MAX_APPOSITION_DEPENDENCE = 0.3


def select_terms(candidates: Candidates) -> dict[str, float]:
    """Return the probability of each candidate that is likely to be a term, highest first."""
    if not candidates.terms:
        return {}
    model = orjson.loads(WEIGHTS_FILE.read_bytes())
    logits = np.full(len(candidates.terms), model["intercept"])
    for name, weight in model["weights"].items():
        logits += weight * candidates.features[name]
    scores = (1 / (1 + np.exp(-logits))).round(3)
    is_frequent = candidates.counts >= _FREQUENT_TERM_COUNT
    min_scores = np.where(is_frequent, _MIN_FREQUENT_TERM_SCORE, _MIN_RARE_TERM_SCORE)
    # An apposition is as cohesive as a term, but only repeats the meaning of its last word.
    is_apposition = candidates.features[APPOSITION_FEATURE] & (
        candidates.features["dependence"] < _MAX_APPOSITION_DEPENDENCE
    )
    is_selected = (scores >= min_scores) & ~is_apposition
    scored_terms = [
        (candidates.terms[index], float(scores[index]))
        for index in np.flatnonzero(is_selected).tolist()
    ]
    scored_terms.sort(key=lambda item: (-item[1], item[0]))
    # Two sequences of atoms can spell one term, which keeps the higher score.
    score_by_term: dict[str, float] = {}
    for term, score in scored_terms[:MAX_TERM_COUNT]:
        score_by_term.setdefault(term, score)
    return score_by_term

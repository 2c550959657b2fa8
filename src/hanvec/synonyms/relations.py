"""The relations between two terms, and their stored codes."""

from typing import get_args

from hanvec.core.types import Relation

RELATIONS: tuple[Relation, ...] = get_args(Relation)
"""A relation's index is its stored code, so new relations go at the end."""
INTERCHANGEABLE_RELATIONS: frozenset[Relation] = frozenset(
    ["synonym", "abbreviation", "alias", "variant"]
)
_INVERSE_RELATIONS: dict[Relation, Relation] = {"broader": "narrower", "narrower": "broader"}


def invert_relation(relation: Relation) -> Relation:
    """Return the relation of the same two terms in the other order."""
    return _INVERSE_RELATIONS.get(relation, relation)


def apply_verdict_to_relation(relation: Relation | None, verdict: bool | None) -> Relation:
    """Return `relation`, unless it is None or the user's `verdict` contradicts it."""
    if relation and verdict in (None, relation in INTERCHANGEABLE_RELATIONS):
        return relation
    return "synonym" if verdict else "related"

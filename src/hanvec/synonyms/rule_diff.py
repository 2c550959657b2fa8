"""The differences between two sets of synonym rules. The field names are JSON keys."""

from collections.abc import Iterable
from dataclasses import dataclass

from hanvec.synonyms.exported_pairs import collect_pairs
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.selection import SynonymRule


@dataclass(frozen=True)
class RuleChange:
    """The synonyms that the rule of `word` has gained, lost and kept."""

    word: str
    added: list[str]
    dropped: list[str]
    kept: list[str]


@dataclass(frozen=True)
class RuleDiff:
    """The rules that differ between two exports, and counts of their unordered pairs."""

    added: list[RuleChange]
    """The words that have a rule only in the new export."""
    dropped: list[RuleChange]
    changed: list[RuleChange]
    old_pairs: int
    new_pairs: int
    kept_pairs: int
    kept_fraction: float | None
    """`kept_pairs` over `old_pairs`; None if there were none."""


def _index_rules(
    rules: Iterable[SynonymRule], keys: Review
) -> dict[str, tuple[str, dict[str, str]]]:
    """Return each rule's word and synonyms, by the keys that their spellings share."""
    return {
        keys.make_key(word): (word, {keys.make_key(synonym): synonym for synonym, _ in synonyms})
        for word, synonyms in rules
    }


def compare_rules(
    old_rules: list[SynonymRule], new_rules: list[SynonymRule], keys: Review
) -> RuleDiff:
    """Compare the rules, regardless of order, scores, and spellings that `keys` treats as one."""
    old_index, new_index = _index_rules(old_rules, keys), _index_rules(new_rules, keys)
    added, dropped, changed = [], [], []
    for key in new_index | old_index:
        word = (new_index.get(key) or old_index[key])[0]
        _, old_synonyms = old_index.get(key, (word, {}))
        _, new_synonyms = new_index.get(key, (word, {}))
        change = RuleChange(
            word,
            added=[new_synonyms[other] for other in new_synonyms if other not in old_synonyms],
            dropped=[old_synonyms[other] for other in old_synonyms if other not in new_synonyms],
            kept=[new_synonyms[other] for other in new_synonyms if other in old_synonyms],
        )
        if not old_synonyms:
            added.append(change)
        elif not new_synonyms:
            dropped.append(change)
        elif change.added or change.dropped:
            changed.append(change)
    old_pairs, new_pairs = collect_pairs(old_rules, keys), collect_pairs(new_rules, keys)
    kept_count = len(old_pairs.keys() & new_pairs.keys())
    kept_fraction = kept_count / len(old_pairs) if old_pairs else None
    return RuleDiff(
        added, dropped, changed, len(old_pairs), len(new_pairs), kept_count, kept_fraction
    )

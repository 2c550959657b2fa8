"""The entry point `diff`, which compares the exports of two thesauri."""

from hanvec.api.load import resolve_source
from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.core.validation import check_range
from hanvec.synonyms.exported_pairs import list_exported_rules
from hanvec.synonyms.rule_diff import RuleDiff, compare_rules
from hanvec.synonyms.selection import DEFAULT_PER_WORD, resolve_threshold
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import require_source_type


def diff(
    old: Thesaurus | PathLike,
    new: Thesaurus | PathLike,
    *,
    threshold: float | None = None,
    per_word: int | None = None,
) -> RuleDiff:
    """Compare the default Solr exports of two thesauri, each with its own verdicts.

    Args:
        old: A thesaurus, or its path.
        new: The thesaurus that replaces it, or its path.
        threshold: The `threshold` of both exports.
        per_word: The `per_word` of both exports.

    Returns:
        The rules that are `added`, `dropped` and `changed`, each with its `word` and its `added`,
        `dropped` and `kept` synonyms; and `old_pairs`, `new_pairs`, `kept_pairs` and
        `kept_fraction`, which count each pair once.

    Raises:
        StoreError: If a thesaurus cannot be loaded.
        SettingError: If a source is a model, or an argument is out of range.
        InputError: If a review file is malformed, or neither export has a rule.
    """
    per_word = DEFAULT_PER_WORD if per_word is None else per_word
    check_range("per_word", per_word, 1, 1000)
    check_range("threshold", threshold or 0.0, -1.0, 1e9)
    thesauri = [require_source_type(resolve_source(item), Thesaurus, "diff") for item in (old, new)]
    old_rules, new_rules = (
        list_exported_rules(thesaurus, resolve_threshold(thesaurus, threshold), per_word)
        for thesaurus in thesauri
    )
    if not (old_rules or new_rules):
        raise InputError("neither thesaurus exports a rule; set a lower threshold (--threshold)")
    return compare_rules(old_rules, new_rules, thesauri[-1].review)

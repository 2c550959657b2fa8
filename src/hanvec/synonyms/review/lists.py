"""Conversion of existing lists of synonyms, antonyms and blocked words to verdicts."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.synonyms.relations import INTERCHANGEABLE_RELATIONS
from hanvec.synonyms.review.records import Verdict, VerdictRecord, normalise_review_word
from hanvec.synonyms.word_groups import CILIN_LINE_PATTERN, WordGroup, parse_word_groups
from hanvec.text.normalisation import normalise_text
from hanvec.text.tables import make_parse_error

ListVerdict = Literal["accept", "reject"]

_MAX_PAIR_COUNT = 2_000_000
_MIN_LABELLED_ROW_COUNT = 4
_REJECTION_FILENAME_PATTERN = re.compile(
    r"(?i)antonym|block|blacklist|deny|反[义義]|黑名[单單]|屏蔽"
)
_IMPORT_ADVICE = "import it with: hanvec review THESAURUS FILE --as accept, or --as reject"


def _count_pairs(group: WordGroup) -> int:
    word_count = len(group.words)
    if group.targets is None:
        return word_count * (word_count - 1) // 2
    return word_count * len(group.targets)


def _check_unambiguous(groups: Sequence[WordGroup], path: PathLike) -> None:
    """Raise InputError if `groups` may not be synonyms, although no line says so."""
    unlabelled_groups = [
        group for group in groups if group.relation == "synonym" and not group.is_marked
    ]
    if unlabelled_groups and _REJECTION_FILENAME_PATTERN.search(os.path.basename(path)):
        raise InputError(f"the name of {path} suggests that it lists no synonyms; {_IMPORT_ADVICE}")
    if unlabelled_groups and 2 * sum(group.relation == "antonym" for group in groups) > len(groups):
        raise make_parse_error(path, unlabelled_groups[0].row, "two antonyms, as on most lines")
    last_fields = Counter(
        group.category or group.words[2]
        for group in unlabelled_groups
        if group.category or len(group.words) == 3
    )
    row_count = last_fields.total()
    if row_count == len(groups) >= _MIN_LABELLED_ROW_COUNT and 2 * len(last_fields) <= row_count:
        raise InputError(
            f"the last column of {path} has labels such as {next(iter(last_fields))!r:.40}, which "
            "are not verdicts; replace them with accept or reject, or delete the column"
        )
    if groups and all(len(group.words) < 2 and not group.is_marked for group in groups):
        raise make_parse_error(
            path, groups[0].row, "two or more words (for a block list, hanvec review --as reject)"
        )


def parse_list_verdicts(
    text: str, path: PathLike, file_time: str, list_verdict: ListVerdict | None
) -> list[VerdictRecord]:
    """Return a verdict for each pair in the list `text`, which was read from `path`.

    Args:
        text: Lines in a layout of `parse_word_groups`.
        path: The file's name in error messages.
        file_time: The modification time of the file.
        list_verdict: The verdict on every pair, and on each word that is alone on its line. With
            None, synonyms are accepted, a Solr mapping is one-way, and other relations are
            rejected, except the siblings of CiLin, which get no verdict.

    Raises:
        InputError: If the list has too many pairs, or may not be a list of synonyms.
    """
    lines = enumerate(map(str.strip, normalise_text(text).split("\n")), 1)
    rows = [row for row in lines if row[1].strip(',;" \t') and not row[1].startswith("#")]
    groups = [
        group
        for group in parse_word_groups(rows)
        if group.relation == "synonym" or not CILIN_LINE_PATTERN.match(group.row[1])
    ]
    if (pair_count := sum(map(_count_pairs, groups))) > _MAX_PAIR_COUNT:
        raise InputError(f"{path} has {pair_count:,} pairs; the limit is {_MAX_PAIR_COUNT:,}")
    if list_verdict is None:
        _check_unambiguous(groups, path)

    verdict_by_pair: dict[tuple[str, str], Verdict] = {}
    for group in groups:
        if list_verdict and len(group.words) == 1 and not group.is_marked:
            verdict_by_pair[normalise_review_word(group.words[0]), ""] = list_verdict
        verdict: Verdict = "accept" if group.targets is None else "one-way"
        if list_verdict == "reject" or group.relation not in INTERCHANGEABLE_RELATIONS:
            verdict = "reject"
        for words in group.iter_pairs():
            first, second = map(normalise_review_word, words)
            pair = (second, first) if (second, first) in verdict_by_pair else (first, second)
            previous = verdict_by_pair.get(pair)
            if previous is None or verdict == "reject":
                verdict_by_pair[pair] = verdict
            elif previous == "one-way" and (verdict == "accept" or pair != (first, second)):
                verdict_by_pair[pair] = "accept"
    # A list is written without sight of any verdict, which the empty base revision records.
    return [
        VerdictRecord(*pair, verdict, assumed_time=file_time, base_revision="")
        for pair, verdict in verdict_by_pair.items()
    ]

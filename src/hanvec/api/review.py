"""The entry point `review`, which saves verdicts in a thesaurus and reports their progress."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from hanvec.core.errors import InputError, SettingError
from hanvec.core.paths import PathLike, is_url
from hanvec.core.validation import check_choice
from hanvec.synonyms.review.directory import open_store
from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.review.lists import ListVerdict
from hanvec.synonyms.review.queue import ReviewQueue
from hanvec.synonyms.review.queue_items import QueueCounts
from hanvec.synonyms.review.records import (
    Verdict,
    VerdictRecord,
    collapse_whitespace,
    create_record,
)
from hanvec.synonyms.review.verdicts import warn_about_superseded
from hanvec.synonyms.selection import resolve_threshold
from hanvec.synonyms.thesaurus import Thesaurus


@dataclass(frozen=True)
class ReviewSummary:
    """The result of `review`."""

    saved: int
    """The verdicts that this call added or changed."""
    superseded: int
    """The verdicts of the files that were not applied, because of a newer one or a rejection."""
    pairs: QueueCounts
    terms: QueueCounts


def _convert_verdict(fields: Sequence[str], author: str, note: str) -> VerdictRecord:
    is_valid = isinstance(fields, list | tuple) and len(fields) in (2, 3)
    if not (is_valid and all(isinstance(field, str) for field in fields)):
        raise InputError(
            f"a verdict must be (word1, word2, verdict) or (term, verdict), not {fields!r:.60}"
        )
    check_choice("verdict", fields[-1], Verdict)
    second = fields[1] if len(fields) == 3 else None
    return create_record(fields[0], second, cast(Verdict, fields[-1]), author, note)


def review(
    thesaurus: PathLike,
    verdicts: PathLike | Iterable[PathLike | Sequence[str]] | None = None,
    *,
    list_verdict: Literal["accept", "reject"] | None = None,
    author: str | None = None,
    note: str | None = None,
) -> ReviewSummary:
    """Save verdicts in the review.tsv of a thesaurus, and count what is left to review.

    Args:
        thesaurus: The local directory of a thesaurus.
        verdicts: A file, or any number of files, tuples (word1, word2, verdict) and tuples
            (term, verdict). A file is a review file, a completed spreadsheet, Solr rules, groups of
            synonyms, CiLin, or antonyms. None saves nothing.
        list_verdict: The verdict on every pair in the files, and on each word that is alone on its
            line: "reject" for a list of antonyms or a block list.
        author: The author of each verdict that has none.
        note: The note of each verdict that has none.

    Returns:
        The counts `saved` and `superseded`, and the progress on the `pairs` and the `terms`.

    Raises:
        StoreError: If `thesaurus` cannot be loaded or its review.tsv cannot be written.
        SettingError: If `thesaurus` is a URL, or a verdict is invalid.
        InputError: If a file is unreadable, malformed or ambiguous. Nothing is saved.
    """
    check_choice("list_verdict", list_verdict, ListVerdict, optional=True)
    if is_url(thesaurus):
        raise SettingError(f"review requires a local directory, not {thesaurus}; download it first")
    author, note = collapse_whitespace(author or ""), collapse_whitespace(note or "")
    loaded_thesaurus = Thesaurus.load(thesaurus)
    items = [verdicts] if isinstance(verdicts, str | os.PathLike) else verdicts or []
    imports, new_records = [], []
    for item in items:
        if isinstance(item, str | os.PathLike):
            imports.append((item, read_review(item, list_verdict)))
        else:
            new_records.append(_convert_verdict(item, author, note))

    store = open_store(Path(thesaurus), loaded_thesaurus.artifact)
    results = store.save_verdicts(new_records) if new_records else []
    saved_count = sum(result.status == "saved" for result in results)
    superseded_count = 0
    for path, records in imports:
        merge = store.merge_records(records, author, note)
        warn_about_superseded(merge, path)
        saved_count += len(merge.updates)
        superseded_count += len(merge.superseded)
    queue = ReviewQueue(loaded_thesaurus, resolve_threshold(loaded_thesaurus, None))
    _, pair_counts = queue.list_items(store.read_review())
    _, term_counts = queue.list_items(store.read_review(), terms=True)
    return ReviewSummary(saved_count, superseded_count, pair_counts, term_counts)

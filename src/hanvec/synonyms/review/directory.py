"""The verdicts of a thesaurus directory, which no rebuild or save discards.

They are in review.tsv. The array "review" precedes that file, and has the verdicts of a thesaurus
that is in memory or at a URL, or was built by an earlier release.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from hanvec.core.errors import StoreError
from hanvec.core.paths import PathLike, is_file, is_url, join_path
from hanvec.storage.arrays import pack_strings
from hanvec.storage.reader import Artifact, read_artifact
from hanvec.storage.writer import ArtifactWriter
from hanvec.synonyms.review.files import REVIEW_FILENAME, read_review_text
from hanvec.synonyms.review.records import VerdictRecord
from hanvec.synonyms.review.store import ReviewStore
from hanvec.synonyms.review.tables import VerdictTable
from hanvec.synonyms.review.verdicts import Review, warn_about_superseded
from hanvec.text.normalisation import Normalisation

_ARRAY_NAME = "review"


def unpack_records(artifact: Artifact) -> list[VerdictRecord]:
    """Return the verdicts in the arrays of the thesaurus `artifact`."""
    return list(map(VerdictRecord.from_stored_line, artifact.get_optional_strings(_ARRAY_NAME)))


def pack_records(artifact: Artifact, records: Iterable[VerdictRecord]) -> Artifact:
    """Return the thesaurus `artifact` with `records` as the verdicts in its arrays."""
    lines = ("\t".join(record.to_fields()) for record in records)
    return Artifact(artifact.metadata, artifact.arrays | {_ARRAY_NAME: pack_strings(lines)})


def open_store(directory: Path, artifact: Artifact) -> ReviewStore:
    """Return the store of the thesaurus `artifact`, which was loaded from `directory`."""
    normalisation = Normalisation.from_metadata(artifact.metadata)
    return ReviewStore(directory / REVIEW_FILENAME, normalisation, unpack_records(artifact))


def read_directory_review(
    path: PathLike, base_records: Sequence[VerdictRecord], normalisation: Normalisation
) -> Review:
    """Return `base_records` and then the verdicts of review.tsv in the directory or URL `path`.

    Raises InputError if the file is malformed.
    """
    if not is_url(path):
        return ReviewStore(Path(path, REVIEW_FILENAME), normalisation, base_records).read_review()
    url = join_path(path, REVIEW_FILENAME)
    records = VerdictTable(read_review_text(url), url).parse_records("") if is_file(url) else []
    return Review([*base_records, *records], normalisation)


def _read_array_records(path: PathLike) -> list[VerdictRecord]:
    """Return the verdicts in the arrays at `path`; none unless it is an intact thesaurus."""
    with suppress(StoreError):
        return unpack_records(read_artifact(path, "thesaurus"))
    return []


def plan_imports(
    output: PathLike | None,
    imports: Iterable[tuple[PathLike, list[VerdictRecord]]],
    normalisation: Normalisation,
) -> tuple[Review, list[VerdictRecord]]:
    """Merge `imports`, the verdicts of each of several paths, with those at `output`, if any.

    Returns the resulting review, and the records that `write_thesaurus` must add to produce it.
    Raises InputError if the review.tsv of `output` is malformed.
    """
    review = Review([], normalisation)
    if output is not None:
        review = read_directory_review(output, _read_array_records(output), normalisation)
    updates = []
    for path, records in imports:
        merge = review.plan_merge(records)
        warn_about_superseded(merge, path)
        review.add_records(merge.updates)
        updates += merge.updates
    return review, updates


def write_thesaurus(
    writer: ArtifactWriter, path: PathLike, artifact: Artifact, records: Sequence[VerdictRecord]
) -> None:
    """Write `artifact` with `writer`, and merge `records` into the verdicts at its output `path`.

    Raises StoreError if `path` cannot be written, and InputError if its review.tsv is malformed.
    """
    normalisation = Normalisation.from_metadata(artifact.metadata)
    array_records = _read_array_records(path)
    if is_url(path):  # a URL has no atomic append
        merge = read_directory_review(path, array_records, normalisation).plan_merge(records)
        writer.write(pack_records(artifact, [*array_records, *merge.updates]))
        return
    store = ReviewStore(Path(path, REVIEW_FILENAME), normalisation)
    # The old array is copied before it is replaced, so that an interruption loses no verdict.
    if array_records:
        store.merge_records(array_records)
    writer.write(pack_records(artifact, []))
    if records:
        store.merge_records(records)

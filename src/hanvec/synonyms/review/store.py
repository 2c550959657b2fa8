"""The verdict store: a review file that any number of processes append to, and people edit."""

import codecs
import io
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

from hanvec.core.errors import InputError, StoreError
from hanvec.storage.writer import translate_write_errors
from hanvec.synonyms.review.files import (
    HEADER_LINE,
    decode_review,
    detect_encoding,
    find_incomplete_line,
    format_modification_time,
)
from hanvec.synonyms.review.records import VerdictRecord, get_current_time
from hanvec.synonyms.review.tables import VerdictTable
from hanvec.synonyms.review.verdicts import Merge, Review
from hanvec.text.normalisation import Normalisation
from hanvec.text.tables import write_rows

_LOCK_TIMEOUT_SECONDS = 30
# A file that was modified this recently can change again without a change of its timestamp.
_TIMESTAMP_RESOLUTION_SECONDS = 2


class ReviewFileError(InputError):
    """The file of a store is malformed or unreadable."""


class SaveResult(NamedTuple):
    """The outcome of one new verdict."""

    status: Literal["saved", "unchanged", "conflict"]
    """"unchanged" if the pair already has this verdict; "conflict" if it has one that is unseen."""
    record: VerdictRecord | None
    """The pair's record afterwards."""


def _encode_lines(text: str, content: bytes, path: Path) -> bytes:
    """Return `text` in the encoding of `content`, the existing bytes of `path`."""
    encoding = codecs.lookup(detect_encoding(content, path)).name
    if encoding == "utf-16":  # this codec would write a second byte order mark
        encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    try:
        return text.encode(encoding.removesuffix("-sig"))
    except UnicodeEncodeError as error:
        raise StoreError(
            f"cannot write {text[error.start]!r} to {path}, which is {encoding}; save it as UTF-8"
        ) from error


class ReviewStore:
    """The verdicts in the review file `path`, which need not exist yet.

    A save appends a line, and never rewrites or parses an existing one. Every operation first reads
    what other writers have changed.

    Args:
        path: The review file.
        normalisation: The rules that decide which spellings are one word.
        base_records: The verdicts that precede those of the file.
    """

    def __init__(
        self, path: Path, normalisation: Normalisation, base_records: Sequence[VerdictRecord] = ()
    ) -> None:
        self.path = path
        self._base_records = base_records
        self._review = Review(base_records, normalisation)
        self._content = b""
        """The bytes of the file that `_review` or `_error` reflects."""
        self._error: InputError | None = None
        self._is_utf8 = True
        self._signature: tuple[int, ...] | None = None
        self._thread_lock = threading.RLock()

    def read_review(self) -> Review:
        """Return the current verdicts. Later calls may update the result in place.

        Raises ReviewFileError if the file is malformed or unreadable.
        """
        with self._thread_lock:
            try:
                self._refresh()
            except OSError as error:
                raise ReviewFileError(
                    f"cannot read {self.path}: {error.strerror or error}"
                ) from error
            if self._error:
                raise ReviewFileError(str(self._error))
            return self._review

    def _refresh(self) -> None:
        try:
            status = self.path.stat()
            signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if signature == self._signature:
                return
            is_settled = time.time() - status.st_mtime > _TIMESTAMP_RESOLUTION_SECONDS
            content = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            self._signature = None
            self._apply_content(b"", "")
            return
        self._apply_content(content, format_modification_time(status))
        self._signature = signature if is_settled else None

    def _apply_content(self, content: bytes, file_time: str) -> None:
        """Make the state reflect `content`, parsing only appended lines if nothing else changed."""
        if content == self._content:
            return
        old_content, self._content = self._content, content
        if self._error is None and self._apply_appended_lines(old_content, content):
            return
        try:
            text = decode_review(content, self.path)
            records = VerdictTable(text, self.path).parse_records(file_time)
        except InputError as error:
            self._error = error
            return
        self._error = None
        complete_content = content[: find_incomplete_line(content)]
        self._is_utf8 = detect_encoding(complete_content, self.path) == "utf-8"
        self._review = Review([*self._base_records, *records], self._review.normalisation)

    def _apply_appended_lines(self, old_content: bytes, content: bytes) -> bool:
        """Apply the lines after `old_content`, and return True, if a store wrote all of them."""
        is_appended = old_content.endswith(b"\n") and content.startswith(old_content)
        if not (self._is_utf8 and is_appended and content.endswith(b"\n")):
            return False
        try:
            text = content[len(old_content) :].decode()
            records = VerdictTable(text, self.path).parse_records("")
        except (UnicodeDecodeError, InputError):
            return False
        if len(records) != text.count("\n") or not all(record.time for record in records):
            return False
        self._review.add_records(records)
        return True

    @contextmanager
    def _lock_review(self) -> Iterator[Review]:
        """Exclude other writers, and yield the current verdicts."""
        lock_path = self.path.with_name(f".{self.path.name}.lock")
        with (
            self._thread_lock,
            translate_write_errors(self.path),
            FileLock(lock_path, timeout=_LOCK_TIMEOUT_SECONDS),
        ):
            yield self.read_review()

    def _append_records(self, records: Sequence[VerdictRecord]) -> None:
        """Append `records` durably and apply them. The caller holds the lock."""
        if not records:
            return
        content = self._content[: find_incomplete_line(self._content)]
        buffer = io.StringIO()
        if not content:
            buffer.write(f"\ufeff{HEADER_LINE}")  # Excel needs the mark to detect UTF-8
        elif not content.endswith((b"\n", b"\n\0")):
            buffer.write("\n")
        if fragment := self._content[len(content) :]:
            buffer.write(f"# incomplete line: {fragment.decode(errors='replace')!r}\n")
        write_rows(buffer, (record.to_fields() for record in records))
        text = buffer.getvalue()
        data = text.encode() if self._is_utf8 else _encode_lines(text, content, self.path)
        with self.path.open("ab", buffering=0) as file:
            if fragment:
                file.truncate(len(content))
            start = file.seek(0, os.SEEK_END)
            try:
                unwritten_data = memoryview(data)
                while unwritten_data:
                    unwritten_data = unwritten_data[file.write(unwritten_data) :]
                os.fsync(file.fileno())
            except OSError:  # such as a full disk
                file.truncate(start)
                raise
        self._content, self._signature = content + data, None
        self._review.add_records(records)

    def save_verdicts(self, records: Sequence[VerdictRecord]) -> list[SaveResult]:
        """Save new `records`, at the current time, and return the outcome of each.

        A record with a `base_revision` is not saved if its pair has another verdict than that one.

        Raises:
            InputError: If the file is malformed, or the words of a record are one word. Nothing is
                saved.
            StoreError: If the file cannot be written. Nothing is saved.
        """
        results = []
        with self._lock_review() as review:
            saved_records = Review([], review.normalisation)
            for record in records:
                review.check_distinct_words(record)
                words = record.first, record.second
                current = saved_records.get_record(*words) or review.get_record(*words)
                result = _resolve_save(record, current, review.is_same_verdict(record, current))
                if result.status == "saved" and result.record:
                    saved_records.add_records([result.record])
                results.append(result)
            self._append_records(saved_records.list_records())
        return results

    def merge_records(
        self, records: Iterable[VerdictRecord], author: str = "", note: str = ""
    ) -> Merge:
        """Save those of `records`, the verdicts of another file, that `Review.plan_merge` selects.

        `author` and `note` are given to each saved verdict that has none.
        Raises InputError if the review file is malformed, and StoreError if it cannot be written.
        """
        with self._lock_review() as review:
            merge = review.plan_merge(records)
            self._append_records(
                [
                    record._replace(author=record.author or author, note=record.note or note)
                    for record in merge.updates
                ]
            )
        return merge


def _resolve_save(
    record: VerdictRecord, current: VerdictRecord | None, is_same_verdict: bool
) -> SaveResult:
    """Decide whether the new `record` replaces `current`, the record of its pair if any."""
    is_decided = current is not None and current.verdict != "undecided"
    if current and is_decided and record.base_revision not in (None, current.revision):
        return SaveResult("unchanged" if is_same_verdict else "conflict", current)
    if is_same_verdict and not is_decided:
        return SaveResult("unchanged", current)
    # Another machine's clock may be ahead, and an earlier time would not apply.
    save_time = max(get_current_time(), current.time if current else "")
    return SaveResult("saved", record._replace(time=save_time, base_revision=None))

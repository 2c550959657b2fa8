"""A served thesaurus, which follows its directory: new verdicts from any writer, and rebuilds."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hanvec.core.errors import InputError, StoreError
from hanvec.core.warnings import warn_caller
from hanvec.storage.reader import MANIFEST_FILENAME
from hanvec.synonyms.review.directory import open_store
from hanvec.synonyms.review.files import REVIEW_FILENAME, is_appendable, read_review
from hanvec.synonyms.review.queue import ReviewQueue
from hanvec.synonyms.review.records import VerdictRecord
from hanvec.synonyms.review.store import ReviewStore, SaveResult
from hanvec.synonyms.review.verdicts import Review, warn_about_superseded
from hanvec.synonyms.thesaurus import Thesaurus

_MAX_CACHED_QUEUE_COUNT = 4


class ServedThesaurus:
    """The thesaurus in `directory`, of which `thesaurus` is the loaded form.

    Args:
        directory: Its review.tsv is the verdict store, so that every export follows the server.
        thesaurus: The result of loading `directory`.
        review_path: Another file, whose verdicts are imported and which receives a copy of each new
            one if `is_appendable`. If `directory` is read-only, it is the store.

    Raises:
        InputError: If a review file is malformed.
        StoreError: If the verdicts of `review_path` cannot be saved.
    """

    def __init__(self, directory: Path, thesaurus: Thesaurus, review_path: Path | None) -> None:
        self._directory = directory
        self._review_path = review_path
        if review_path and review_path.resolve() == (directory / REVIEW_FILENAME).resolve():
            self._review_path = None
        self._lock = threading.RLock()
        self._queue_lock = threading.Lock()
        self._manifest_signature = self._get_manifest_signature()
        self._open_stores(thesaurus)
        self.get_thesaurus()

    def _get_manifest_signature(self) -> tuple[int, int] | None:
        try:
            status = (self._directory / MANIFEST_FILENAME).stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _open_stores(self, thesaurus: Thesaurus) -> None:
        thesaurus.warm_up()
        self._thesaurus = thesaurus
        self._queues: dict[tuple[float | None, int], tuple[ReviewQueue, object]] = {}
        self._store = open_store(self._directory, thesaurus.artifact)
        self._mirror: ReviewStore | None = None
        self._mirror_version: int | None = None
        if (path := self._review_path) is None:
            return
        normalisation = thesaurus.lexicon.normalisation
        if not is_appendable(path):
            warn_about_superseded(self._store.merge_records(read_review(path)), path)
        elif os.access(self._directory, os.W_OK):
            self._mirror = ReviewStore(path, normalisation)
        else:
            self._store = ReviewStore(path, normalisation, thesaurus.review.list_records())
            warn_caller(f"{self._directory} is read-only, so its export requires --review {path}")

    def _import_mirror(self) -> None:
        """Save the verdicts that another writer has added to `review_path`."""
        if self._mirror and (review := self._mirror.read_review()).version != self._mirror_version:
            merge = self._store.merge_records(review.list_records())
            warn_about_superseded(merge, self._mirror.path)
            self._mirror_version = review.version

    def get_thesaurus(self) -> Thesaurus:
        """Return the current thesaurus. Raises InputError if a review file is malformed."""
        with self._lock:
            if (signature := self._get_manifest_signature()) != self._manifest_signature:
                with suppress(StoreError):  # the directory is being replaced, or was removed
                    self._open_stores(Thesaurus.load(self._directory))
                    self._manifest_signature = signature
            self._import_mirror()
            review = self._store.read_review()
            if review is not self._thesaurus.review:
                self._thesaurus = self._thesaurus.with_review(review)
            return self._thesaurus

    def get_last_valid_thesaurus(self) -> Thesaurus:
        """Return the current thesaurus, or the last one whose review files could be read."""
        with suppress(InputError, StoreError):
            return self.get_thesaurus()
        return self._thesaurus

    def get_queue(self, threshold: float | None, previous: Thesaurus | None) -> ReviewQueue:
        """Return the cached `ReviewQueue` for these arguments. Building it blocks no save."""
        with self._lock:
            thesaurus, queues = self._thesaurus, self._queues
        # The cache keeps the artifact alive, so no other object can take its id.
        previous_artifact = previous.artifact if previous else None
        cache_key = threshold, id(previous_artifact)
        with self._queue_lock:
            if cache_key not in queues:
                if len(queues) == _MAX_CACHED_QUEUE_COUNT:
                    del queues[next(iter(queues))]
                queues[cache_key] = ReviewQueue(thesaurus, threshold, previous), previous_artifact
            return queues[cache_key][0]

    @property
    def review(self) -> Review:
        """The verdicts as last read."""
        return self._thesaurus.review

    def save_verdicts(self, records: Sequence[VerdictRecord]) -> list[SaveResult]:
        """Save `records`; see `ReviewStore.save_verdicts`."""
        with self._lock:
            if self._mirror:
                self._import_mirror()
            results = self._store.save_verdicts(records)
            if self._mirror:
                saved = [record for status, record in results if record and status == "saved"]
                try:
                    self._mirror.merge_records(saved)
                    self._mirror_version = self._mirror.read_review().version
                except (InputError, StoreError) as error:
                    warn_caller(f"{error}; the verdicts are saved in {self._store.path}")
            return results

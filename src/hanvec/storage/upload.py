"""Replacing the artifact at a URL, without a lock.

Array filenames are content-addressed, so concurrent writers conflict only by deleting. A writer
therefore deletes only the arrays of manifests that are no longer current, and uploads again if it
then finds the current artifact incomplete. The last writer to change the URL leaves it whole.
"""

import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hanvec.core.paths import PathLike, resolve_filesystem
from hanvec.storage.reader import (
    ARRAY_FILENAME_PATTERN,
    MANIFEST_FILENAME,
    list_array_filenames,
    read_manifest,
)
from hanvec.storage.remote import TEMPORARY_PREFIX, list_remote_files

_MAX_UPLOAD_ATTEMPTS = 5
# An unreferenced file that is newer than this may belong to an upload in progress.
_MIN_ABANDONED_FILE_AGE_SECONDS = 24 * 60 * 60


def is_managed_file(filename: str) -> bool:
    """Return whether `filename` is one of hanvec's array files or temporary files."""
    is_array_file = bool(ARRAY_FILENAME_PATTERN.fullmatch(filename))
    return is_array_file or filename.startswith(TEMPORARY_PREFIX)


def _read_referenced_filenames(path: PathLike) -> set[str]:
    """Return the array filenames in the manifest of `path`; none if it is missing or corrupt."""
    try:
        return set(list_array_filenames(read_manifest(path)))
    except (LookupError, TypeError, AttributeError):
        return set()


def _upload_files(directory: Path, filenames: Iterable[str], url: PathLike) -> None:
    """Upload each file under a unique temporary name, and rename it when it is complete."""
    filesystem, remote_path = resolve_filesystem(url)
    filesystem.makedirs(remote_path, exist_ok=True)
    for filename in filenames:
        temporary_path = f"{remote_path}/{TEMPORARY_PREFIX}{secrets.token_hex(8)}"
        filesystem.put_file(str(directory / filename), temporary_path)
        filesystem.mv(temporary_path, f"{remote_path}/{filename}")


def _delete_unreferenced_files(url: PathLike, obsolete_filenames: set[str]) -> None:
    """Delete `obsolete_filenames` and abandoned files, unless the current manifest has them."""
    filesystem, remote_path = resolve_filesystem(url)
    filenames = set(filter(is_managed_file, list_remote_files(url)))
    for filename in filenames - _read_referenced_filenames(url):
        file_path = f"{remote_path}/{filename}"
        # Another writer may delete the file first, and some protocols have no modification times.
        with suppress(FileNotFoundError, NotImplementedError):
            if (
                filename in obsolete_filenames
                or time.time() - filesystem.modified(file_path).timestamp()
                > _MIN_ABANDONED_FILE_AGE_SECONDS
            ):
                filesystem.rm_file(file_path)


def _is_complete(url: PathLike) -> bool:
    return _read_referenced_filenames(url) <= set(list_remote_files(url))


def upload_artifact(directory: Path, url: PathLike) -> None:
    """Replace the artifact at `url` with the one in `directory`.

    Raises OSError, or an exception of the URL's protocol, if the upload fails.
    """
    array_filenames = _read_referenced_filenames(directory)
    for _ in range(_MAX_UPLOAD_ATTEMPTS):
        _upload_files(directory, sorted(array_filenames), url)
        replaced_filenames = _read_referenced_filenames(url)
        if not array_filenames <= set(list_remote_files(url)):
            continue  # Another writer deleted an array that the previous artifact also had.
        _upload_files(directory, [MANIFEST_FILENAME], url)
        # This writer's arrays are obsolete too if another has already replaced its manifest.
        _delete_unreferenced_files(url, replaced_filenames | array_filenames)
        if _is_complete(url):
            return
    raise OSError("other runs keep replacing it")

"""Atomic writes: after any failure, a path has either its old content or all the new content."""

import io
import json
import os
import re
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from filelock import FileLock, Timeout
from numpy.typing import NDArray
from xopen import xopen

from hanvec.core.errors import StoreError, describe_error
from hanvec.core.paths import PathLike, is_system_file, is_url
from hanvec.core.threads import map_threads
from hanvec.storage.arrays import compute_checksum, compute_sampled_checksum, write_array
from hanvec.storage.reader import (
    FORMAT_VERSION,
    MANIFEST_FILENAME,
    Artifact,
    get_array_filename,
    get_artifact_kind,
    list_array_filenames,
)
from hanvec.storage.remote import TEMPORARY_PREFIX, get_cache_directory, list_remote_files
from hanvec.storage.upload import is_managed_file, upload_artifact

PARSE_CACHE_DIRECTORY = "kept-parses"
"""The subdirectory of a thesaurus that caches its parsed corpus, even if the run then fails."""
CHECKPOINT_PREFIX = ".checkpoint-"
"""The name prefix of the subdirectories of a model that store checkpoints of unfinished runs."""
LOCK_FILENAME = ".lock"

# Writing, flushing and hashing release the GIL, so the arrays of an artifact overlap them.
_WRITER_THREAD_COUNT = 4
_STREAM_PATH_PATTERN = re.compile(r"/dev/(std(in|out|err)$|fd/)|/proc/[^/]+/fd/")
# The entries that a directory may have without a manifest. A user may delete a thesaurus to
# rebuild it, and keep its verdicts.
_ALLOWED_PREFIXES_BY_KIND = {
    "thesaurus": (PARSE_CACHE_DIRECTORY, "review.tsv", ".review.tsv"),
    "model": (CHECKPOINT_PREFIX,),
}


@contextmanager
def translate_write_errors(path: PathLike) -> Iterator[None]:
    """Convert an OSError inside the context to a StoreError that names `path`."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def open_temporary_file(directory: Path | None) -> Iterator[IO[bytes]]:
    """Yield an anonymous file in `directory`, or for None in the system's temporary directory.

    The file is deleted even if the process is killed. Raises StoreError if it cannot be written.
    """
    with (
        translate_write_errors(directory or tempfile.gettempdir()),
        tempfile.TemporaryFile(dir=directory) as file,
    ):
        yield file


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield an empty temporary file with the suffix of `path`, and rename it to `path` on success.

    If `path` is a symbolic link, its target is replaced. An existing file keeps its mode. Raises
    StoreError if `path` cannot be written, or exists and is not a regular file.
    """
    with translate_write_errors(path):
        try:
            status = path.stat()
        except FileNotFoundError:
            status = None
        # /dev/stdout may resolve to a regular file, but the shell that opened it would lose it.
        is_stream = _STREAM_PATH_PATTERN.match(os.path.abspath(path))
        if status and (is_stream or not stat.S_ISREG(status.st_mode)):
            file_type = "a directory" if stat.S_ISDIR(status.st_mode) else "not a regular file"
            raise StoreError(f"cannot write {path}: it is {file_type}; set output to a file's path")
        target_path = path.resolve()
        temporary_path = target_path.with_name(
            f"{TEMPORARY_PREFIX}{secrets.token_hex(4)}{path.suffix}"
        )
        try:
            # The replacement of a private file must not be readable while it is written.
            temporary_path.touch(0o600 if status else 0o666, exist_ok=False)
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            if status:
                _copy_permissions(status, temporary_path)
            temporary_path.replace(target_path)
        finally:
            temporary_path.unlink(missing_ok=True)


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    """Give `path` the mode in `status` and, as far as this user may, its group and owner."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, status.st_gid)
            os.chown(path, status.st_uid, -1)
    # Some filesystems, such as FAT, have no modes.
    with suppress(PermissionError):
        path.chmod(stat.S_IMODE(status.st_mode))


class _DeferredErrorFile(io.BufferedWriter):
    """A file that records its first write error, and then discards its input.

    If a write of a `GzipFile` fails, its finaliser prints a traceback.
    """

    error: OSError | None = None

    def write(self, data: Any) -> int:
        if self.error is None:
            try:
                return super().write(data)
            except OSError as error:
                self.error = error
        return memoryview(data).nbytes


@contextmanager
def open_output_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a binary file that replaces `path` as `write_atomically` describes.

    The content is compressed if the suffix of `path` is .gz, .bz2, .xz or .zst.
    """
    with (
        write_atomically(path) as temporary_path,
        _DeferredErrorFile(io.FileIO(str(temporary_path), "w")) as raw_file,
    ):
        with xopen(raw_file, "wb", threads=0) as file:
            yield cast(IO[bytes], file)
        if raw_file.error:
            raise raw_file.error


@contextmanager
def open_output_text(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """Yield `open_output_file(path)` as a text file, without newline translation."""
    with open_output_file(path) as file, io.TextIOWrapper(file, encoding, newline="") as text_file:
        yield text_file


class ArtifactWriter:
    """Writes artifacts to a locked directory. `lock_output_directory` creates instances."""

    def __init__(self, path: Path, kind: str, url: PathLike | None) -> None:
        self.path = path
        """The local directory. If the output is a URL, this is the staging directory."""
        self._kind = kind
        self._url = url

    def write(self, artifact: Artifact) -> None:
        """Write `artifact` atomically, and upload it if the output is a URL.

        Raises StoreError on failure. After a failed upload, the artifact remains in `self.path`.
        """
        arrays = artifact.arrays
        with translate_write_errors(self.path):
            checksums = map_threads(
                lambda name: self._write_array_file(name, arrays[name]),
                arrays,
                _WRITER_THREAD_COUNT,
            )
            checksums_by_array = dict(zip(arrays, checksums, strict=True))
        manifest = {
            "format": "hanvec",
            "kind": self._kind,
            "version": FORMAT_VERSION,
            "metadata": artifact.metadata,
            "arrays": checksums_by_array,
        }
        with write_atomically(self.path / MANIFEST_FILENAME) as temporary_path:
            temporary_path.write_text(json.dumps(manifest, ensure_ascii=False, indent=1), "utf-8")
        if self._url:
            self._upload_artifact(self._url)

    def _write_array_file(self, array_name: str, array: NDArray[Any]) -> dict[str, str]:
        """Write `array` under its content-addressed filename, and return its manifest entry."""
        temporary_path = self.path / f"{TEMPORARY_PREFIX}{array_name}"
        write_array(temporary_path, array)
        checksums = {
            "sha256": compute_checksum(temporary_path),
            "probe": compute_sampled_checksum(temporary_path),
        }
        array_path = self.path / get_array_filename(array_name, checksums["sha256"])
        # An open model may have mapped the existing file, which Windows then refuses to replace.
        if array_path.exists() and compute_checksum(array_path) == checksums["sha256"]:
            temporary_path.unlink()
        else:
            temporary_path.replace(array_path)
        return checksums

    def _upload_artifact(self, url: PathLike) -> None:
        try:
            upload_artifact(self.path, url)
        except Exception as error:  # Each protocol has its own exception types.
            raise StoreError(
                f"cannot write {url} (the result is in {self.path}): {describe_error(error)}"
            ) from error
        # Without a manifest, `delete_unreferenced_files` deletes the staged arrays.
        (self.path / MANIFEST_FILENAME).unlink()

    def delete_unreferenced_files(self) -> None:
        """Delete temporary files, and arrays that the manifest does not reference.

        Files that hanvec did not create are kept. So is an array that Windows cannot delete while
        an open model maps it; a later save deletes it.
        """
        manifest_path = self.path / MANIFEST_FILENAME
        referenced_filenames = []
        if manifest_path.exists():
            referenced_filenames = list_array_filenames(json.loads(manifest_path.read_bytes()))
        for file in self.path.iterdir():
            if is_managed_file(file.name) and file.name not in referenced_filenames:
                with suppress(PermissionError):
                    file.unlink()


def _check_replaceable(path: PathLike, filenames: list[str], kind: str) -> None:
    """Raise StoreError unless an artifact of `kind` may be written to `path`.

    `path` must be an artifact of that kind, or its entries `filenames` must all be files that an
    unfinished run or a file manager leaves.
    """
    if get_artifact_kind(path) == kind:
        return
    allowed_prefixes = (LOCK_FILENAME, *_ALLOWED_PREFIXES_BY_KIND.get(kind, ()))
    for filename in filenames:
        is_own_file = filename.startswith(allowed_prefixes) or is_managed_file(filename)
        if not (is_own_file or is_system_file(filename)):
            raise StoreError(
                f"{path} already exists and is not a hanvec {kind}; choose another output path"
            )


@contextmanager
def lock_output_directory(path: PathLike, kind: str) -> Iterator[ArtifactWriter]:
    """Create and lock an output directory, and yield its writer.

    Enter the context before computing the result, so that an invalid path fails early. On exit,
    unreferenced files are deleted, and so are newly created directories if nothing was written.

    Args:
        path: The directory, or a URL. For a URL, only a local staging directory is locked.
        kind: The kind of artifact that will be written, such as "model".

    Raises:
        StoreError: If `path` cannot be written, is locked by another run, or is neither empty nor
            an artifact of `kind`.
        SettingError: If `path` is a URL that cannot be accessed.
    """
    url = path if is_url(path) else None
    if url:
        with translate_write_errors(url):
            _check_replaceable(url, list_remote_files(url), kind)
    directory = get_cache_directory(url, f"{kind}-uploads") if url else Path(path)
    with translate_write_errors(directory):
        created_directories = [
            ancestor for ancestor in (directory, *directory.parents) if not ancestor.exists()
        ]
        if not created_directories:
            filenames = os.listdir(directory) if directory.is_dir() else [directory.name]
            _check_replaceable(directory, filenames, kind)
        directory.mkdir(parents=True, exist_ok=True)
        lock = FileLock(directory / LOCK_FILENAME, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise StoreError(
                f"another run is writing {directory}; choose another output path"
            ) from None
    writer = ArtifactWriter(directory, kind, url)
    try:
        with translate_write_errors(directory):
            (directory / TEMPORARY_PREFIX).touch()  # fails early if the directory is read-only
        yield writer
    finally:
        # If this clean-up fails, the next run on the directory deletes the files.
        with suppress(OSError, ValueError, LookupError):
            writer.delete_unreferenced_files()
        lock.release()
        if get_artifact_kind(directory) is None:
            with suppress(OSError):
                (directory / LOCK_FILENAME).unlink(missing_ok=True)
                for created_directory in created_directories:
                    created_directory.rmdir()

"""Recognising corpus paths, and expanding local and remote directories into files."""

import errno
import mimetypes
import os
import re
from collections.abc import Iterator, Sequence

from hanvec.core.errors import InputError, describe_error
from hanvec.core.paths import (
    STANDARD_INPUT,
    PathLike,
    is_http_url,
    is_system_file,
    is_url,
    join_path,
    resolve_filesystem,
)
from hanvec.storage.reader import get_artifact_kind
from hanvec.storage.remote import list_remote_files
from hanvec.storage.upload import is_managed_file
from hanvec.storage.writer import LOCK_FILENAME
from hanvec.text.skip_report import SkipReport

NON_TEXT_CAUSE = "files that are not text"

_CORPUS_FILENAME = re.compile(
    r".*\.(txt|conllu?|jsonl?|ndjson|csv|tsv|xlsx?|ods|xml|dat|conv|bio|bmes|gz|bz2|xz|zst|zip)",
    re.IGNORECASE,
)
_may_be_path = re.compile(r"[^\n，。！？]{1,260}").fullmatch
_has_path_prefix = re.compile(r"(\.{1,2}|~|[A-Za-z]:)[/\\]|/[\w.-]+/").match
# Group 1 is the first directory of a path that has fewer parts than most slash-separated sentences.
_SHORT_RELATIVE_PATH = re.compile(r"([\w.-]{2,10})(?:[/\\][\w .-]+){1,2}")
# A long list of sentences may have one, such as "data", that is also the name of a file.
_MIN_PATH_FRACTION = 0.1
_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")


def _resembles_path(text: str) -> bool:
    """Return whether `text`, or its directory, exists, or `text` has the syntax of a path."""
    if not re.search(r"\w", text):
        return False
    parent = os.path.dirname(text)
    return bool(
        os.path.exists(text)
        or (re.search(r"\w", parent) and os.path.isdir(parent))
        or _CORPUS_FILENAME.fullmatch(text)
        or _has_path_prefix(text)
    )


def are_paths(items: Sequence[object]) -> bool:
    """Return whether `items` are paths or URLs, as opposed to sentences or token lists.

    They need not all exist, so that a mistyped path is reported instead of being read as text.
    """
    if not items or not isinstance(items[0], str | os.PathLike):
        return False
    if any(isinstance(item, os.PathLike) for item in items):
        return True
    texts = list(map(str, items))
    path_flags = [
        text == STANDARD_INPUT
        or (is_url(text) and not re.search(r"\s", text))
        or os.path.exists(text)
        for text in texts
    ]
    if all(path_flags) or _CORPUS_FILENAME.fullmatch(texts[0]):
        return True
    other_texts = [text for text, is_path in zip(texts, path_flags, strict=True) if not is_path]
    if not all(map(_may_be_path, other_texts)):
        return False
    path_count = sum(is_url(text) or _resembles_path(text) for text in texts)
    directories = {match and match[1] for match in map(_SHORT_RELATIVE_PATH.fullmatch, texts)}
    shares_directory = len(set(texts)) > 1 and len(directories) == 1 and None not in directories
    return shares_directory or path_count >= _MIN_PATH_FRACTION * len(texts)


def _is_directory(path: PathLike) -> bool:
    """Return whether `path` is a directory. Raises FileNotFoundError if it does not exist."""
    if not is_url(path):
        exists, is_directory = os.path.exists(path), os.path.isdir(path)
    elif is_http_url(path) and re.search(r"//.*/.*(\?|\.\w+$)", str(path)):
        # fsspec would list the links of an HTML file. Opening the file reports a missing one.
        return False
    else:
        filesystem, remote_path = resolve_filesystem(path)
        is_directory = filesystem.isdir(remote_path)
        exists = is_directory or is_http_url(path) or filesystem.exists(remote_path)
    if not exists:
        raise FileNotFoundError(errno.ENOENT, "it does not exist", str(path))
    return bool(is_directory)


def _iter_directory_files(
    directory: PathLike, report: SkipReport, ancestors: frozenset[str] = frozenset()
) -> Iterator[PathLike]:
    """Yield the files under `directory` in sorted order, and add the other entries to `report`."""
    is_remote = is_url(directory)
    real_path = str(directory) if is_remote else os.path.realpath(directory)
    if real_path in ancestors:  # a symbolic link to a directory that is already being read
        return
    for name in sorted(list_remote_files(directory) if is_remote else os.listdir(directory)):
        path = join_path(directory, name)
        if name == LOCK_FILENAME or is_managed_file(name):  # The output may be in the directory.
            continue
        if name.startswith(".") or is_system_file(name):
            report.record("hidden and system files", str(path), "info")
        elif (mimetypes.guess_file_type(name)[0] or "").startswith(_MEDIA_TYPES):
            report.record(NON_TEXT_CAUSE, str(path), "warning")
        elif not is_remote and os.path.isfile(path):
            yield path
        elif not (is_remote or os.path.isdir(path)):
            report.record("broken links and special files", str(path), "warning")
        elif not _is_directory(path):
            yield path
        elif get_artifact_kind(path):
            report.record("hanvec directories", str(path), "info")
        else:
            yield from _iter_directory_files(path, report, ancestors | {real_path})


def expand_path(path: PathLike, report: SkipReport) -> list[PathLike]:
    """Return the files under the directory `path`, or `path` itself if it is a file or artifact.

    The entries that are passed over are added to `report`. Raises InputError if `path` does not
    exist, cannot be listed, or contains no files.
    """
    if str(path) == STANDARD_INPUT:
        return [STANDARD_INPUT]
    if not (is_url(path) or os.path.exists(path)):
        raise InputError(f"{path} does not exist")
    try:
        if get_artifact_kind(path) or not _is_directory(path):
            return [path]
        file_paths = list(_iter_directory_files(path, report))
    except OSError as error:
        raise InputError(
            f"cannot read {error.filename or path}: {describe_error(error)}"
        ) from error
    if not file_paths:
        raise InputError(f"the directory {path} contains no files of text")
    return file_paths

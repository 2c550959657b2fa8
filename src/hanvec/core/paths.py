"""Operations on paths that are either local or fsspec URLs, such as s3://bucket/news."""

import errno
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import SettingError, describe_error

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"
"""The path that denotes standard input."""

_URL_SCHEME_PATTERN = re.compile(r"[A-Za-z][\w+.-]+://")
_HTTP_READ_TIMEOUT_SECONDS = 300
_SYSTEM_FILENAME_PATTERN = re.compile(
    r"\.DS_Store|\._.*|\.localized|\.directory|\.git(keep|ignore)|\.ipynb_checkpoints|__MACOSX"
    r"|(eh)?thumbs\.db|desktop\.ini|~\$.*|\$RECYCLE\.BIN|lost\+found|@eaDir|Icon\r",
    re.IGNORECASE,
)


def is_url(path: object) -> bool:
    """Return whether `path` is a string that starts with a URL scheme."""
    return isinstance(path, str) and bool(_URL_SCHEME_PATTERN.match(path))


def is_http_url(path: object) -> bool:
    """Return whether `path` is an HTTP or HTTPS URL."""
    return isinstance(path, str) and path.startswith(("http://", "https://"))


def is_system_file(filename: str) -> bool:
    """Return whether `filename` is metadata that a file manager or an editor creates."""
    return bool(_SYSTEM_FILENAME_PATTERN.fullmatch(filename))


def _get_http_options() -> dict[str, Any]:
    """Return the fsspec options that read a file in one request, which may last for hours.

    Many servers do not support range requests.
    """
    from aiohttp import ClientTimeout

    timeout = ClientTimeout(sock_connect=30, sock_read=_HTTP_READ_TIMEOUT_SECONDS)
    return {"block_size": 0, "timeout": timeout}


def resolve_filesystem(url: PathLike) -> tuple[Any, str]:
    """Return the fsspec filesystem for `url` and the path within that filesystem.

    Raises SettingError if fsspec is not installed or `url` cannot be accessed.
    """
    try:
        from fsspec import url_to_fs

        options = _get_http_options() if is_http_url(url) else {}
    except ImportError as error:
        raise SettingError(
            f"the URL {url} requires {error.name}; {format_install_hint('remote')}"
        ) from error
    try:
        filesystem, remote_path = url_to_fs(url, **options)
        filesystem.invalidate_cache()
        # Raise permission errors here: `exists` and `isfile` would report them as a missing file.
        with suppress(FileNotFoundError, NotADirectoryError):
            filesystem.info(remote_path)
    except Exception as error:
        # Each protocol has its own exception types. Their messages name any missing package.
        raise SettingError(f"cannot open {url}: {describe_error(error)}") from error
    return filesystem, remote_path


def join_path(directory: PathLike, filename: str) -> PathLike:
    """Return the path of `filename` in `directory`: a string for a URL, otherwise a `Path`."""
    if is_url(directory):
        return f"{str(directory).rstrip('/')}/{filename}"
    return Path(directory, filename)


def is_file(path: PathLike) -> bool:
    """Return whether `path` is a regular file; raise SettingError for an inaccessible URL."""
    if not is_url(path):
        return os.path.isfile(path)
    filesystem, remote_path = resolve_filesystem(path)
    return bool(filesystem.isfile(remote_path))


def get_file_size(path: PathLike) -> int | None:
    """Return the size of the file at `path` in bytes, or None if it is unknown."""
    try:
        if not is_url(path):
            return os.path.getsize(path)
        filesystem, remote_path = resolve_filesystem(path)
        size: int | None = filesystem.size(remote_path)
    except OSError:
        return None
    return size


def open_binary(path: PathLike) -> Any:
    """Return a file object that reads the bytes of `path`.

    Raises OSError if the file cannot be opened, and SettingError for an inaccessible URL.
    """
    if not is_url(path):
        return open(path, "rb")
    filesystem, remote_path = resolve_filesystem(path)
    try:
        return filesystem.open(remote_path, "rb")
    except FileNotFoundError as error:
        # For HTTP, fsspec raises this for every failure, such as a refused connection.
        cause = error.__cause__ if is_http_url(path) else None
        is_missing = cause is None or getattr(cause, "status", None) == 404
        message = "it does not exist" if is_missing else describe_error(cause or error)
        raise FileNotFoundError(errno.ENOENT, message, str(path)) from error

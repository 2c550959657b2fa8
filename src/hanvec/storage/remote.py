"""Listing URLs, and downloading their arrays to a local directory that can be memory-mapped."""

import hashlib
import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from hanvec.core.errors import StoreError, describe_error
from hanvec.core.paths import PathLike, is_http_url, resolve_filesystem

TEMPORARY_PREFIX = ".partial-"
"""The name prefix of a file that is renamed when it is complete."""


def get_cache_directory(url: PathLike, namespace: str) -> Path:
    """Return the local directory for `url`, under `namespace` in the user's cache directory.

    The path is deterministic, so a later run finds earlier downloads and checkpoints.
    """
    import pooch

    url_digest = hashlib.sha256(str(url).rstrip("/").encode()).hexdigest()[:16]
    return Path(pooch.os_cache("hanvec"), namespace, url_digest)


def list_remote_files(url: PathLike) -> list[str]:
    """Return the base names of the entries at `url`, or an empty list if `url` does not exist."""
    filesystem, remote_path = resolve_filesystem(url)
    if not filesystem.exists(remote_path):
        return []
    entry_paths = filesystem.ls(remote_path, detail=False)
    if is_http_url(url):  # An index page also links to its other sort orders.
        entry_paths = [path for path in entry_paths if "?" not in path and "#" not in path]
    # An object store may list the marker of the directory itself.
    entry_paths = [path for path in entry_paths if path != f"{remote_path.rstrip('/')}/"]
    return [entry_path.rstrip("/").rpartition("/")[2] for entry_path in entry_paths]


def download_files(url: PathLike, filenames: Collection[str]) -> Path:
    """Download the array files `filenames` from `url`, and return the local directory.

    Array filenames are content-addressed, so a file that is already cached is not downloaded again.
    Cached arrays of `url` that are not in `filenames` are deleted. Raises FileNotFoundError if a
    file does not exist, and StoreError if a transfer fails.
    """
    filesystem, remote_path = resolve_filesystem(url)
    cache_directory = get_cache_directory(url, "downloads")
    cache_directory.mkdir(parents=True, exist_ok=True)
    for cached_path in cache_directory.glob("*.npy"):
        if cached_path.name not in filenames:
            # Windows cannot delete a file that an open model maps.
            with suppress(PermissionError):
                cached_path.unlink(missing_ok=True)
    for filename in filenames:
        if (cache_directory / filename).exists():
            continue
        temporary_path = cache_directory / secrets.token_hex(8)
        try:
            filesystem.get_file(f"{remote_path.rstrip('/')}/{filename}", str(temporary_path))
            temporary_path.replace(cache_directory / filename)
        except FileNotFoundError:
            raise
        except Exception as error:  # Each protocol has its own exception types.
            raise StoreError(f"cannot download {url}: {describe_error(error)}") from error
        finally:
            temporary_path.unlink(missing_ok=True)
    return cache_directory

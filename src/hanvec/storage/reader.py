"""Reading an artifact: a directory with a JSON manifest and the .npy files that it references."""

import errno
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.errors import StoreError, describe_error
from hanvec.core.paths import PathLike, is_http_url, is_url, join_path, resolve_filesystem
from hanvec.storage.arrays import compute_checksum, compute_sampled_checksum, unpack_strings
from hanvec.storage.remote import download_files

FORMAT_VERSION = 2
MANIFEST_FILENAME = "manifest.json"
ARRAY_FILENAME_PATTERN = re.compile(r"[a-z_]+-[0-9a-f]{16}\.npy")
# A save deletes the replaced arrays, so a load that overlaps one starts again.
_MAX_LOAD_ATTEMPTS = 100
_MAX_UNCHANGED_FAILURES = 4

NamedArrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Artifact:
    """The stored form of a corpus, model, thesaurus or checkpoint."""

    metadata: dict[str, Any]
    """JSON-serialisable values, which the manifest stores."""
    arrays: NamedArrays

    def get_optional_strings(self, name: str) -> list[str]:
        """Return the strings in the array `name`, or an empty list if there is no such array."""
        return unpack_strings(self.arrays[name]) if name in self.arrays else []


def get_array_filename(array_name: str, sha256: str) -> str:
    """Return the filename of the array `array_name` whose file has the checksum `sha256`.

    Filenames are content-addressed, so new and old arrays coexist until the manifest is replaced.
    """
    return f"{array_name}-{sha256[:16]}.npy"


def list_array_filenames(manifest: dict[str, Any]) -> list[str]:
    """Return the filenames of the arrays that `manifest` references."""
    return [
        get_array_filename(array_name, checksums["sha256"])
        for array_name, checksums in manifest["arrays"].items()
    ]


def _read_manifest_bytes(path: PathLike) -> bytes:
    """Return the manifest file of `path`, in one request so that it cannot mix two versions."""
    if not is_url(path):
        return Path(path, MANIFEST_FILENAME).read_bytes()
    if is_http_url(path) and "?" in str(path):  # A URL with a query names a file.
        return b""
    filesystem, remote_path = resolve_filesystem(join_path(path, MANIFEST_FILENAME))
    try:
        return bytes(filesystem.cat_file(remote_path))
    except OSError:
        raise
    except Exception as error:  # Each protocol has its own exception types.
        raise OSError(describe_error(error)) from error


def read_manifest(path: PathLike) -> dict[str, Any]:
    """Return the manifest of the directory `path`, or {} if it has no valid hanvec manifest."""
    try:
        manifest = json.loads(_read_manifest_bytes(path))
    except (OSError, json.JSONDecodeError, UnicodeError):
        return {}
    return manifest if isinstance(manifest, dict) and manifest.get("format") == "hanvec" else {}


def get_artifact_kind(path: PathLike) -> str | None:
    """Return the kind of the artifact at `path`, such as "model", or None if there is none."""
    return read_manifest(path).get("kind")


def make_corruption_error(path: PathLike, cause: object) -> StoreError:
    """Return the error for a corrupt artifact at `path`. `cause` describes the failed check."""
    return StoreError(f"{path} is damaged ({cause}); restore it from a backup or rebuild it")


def _check_manifest(path: PathLike, manifest: dict[str, Any], kind: str) -> None:
    """Raise StoreError unless `manifest`, read from `path`, has `kind` and a supported version."""
    if not manifest:
        if is_url(path) or Path(path).exists():
            raise StoreError(f"{path} is not a hanvec {kind}: it has no valid {MANIFEST_FILENAME}")
        raise StoreError(f"{path} is not a hanvec {kind}: it does not exist")
    if manifest.get("kind") != kind:
        raise StoreError(f"{path} contains a {manifest.get('kind')}, not a {kind}")
    if manifest.get("version") not in range(1, FORMAT_VERSION + 1):
        raise StoreError(
            f"{path} has format version {manifest.get('version')}, but this release reads "
            f"versions 1 to {FORMAT_VERSION}; upgrade hanvec"
        )


def _map_arrays(path: PathLike, manifest: dict[str, Any], verify: bool) -> NamedArrays:
    """Return the arrays that `manifest` references, after comparing their checksums."""
    directory = download_files(path, list_array_filenames(manifest)) if is_url(path) else Path(path)
    arrays = {}
    for array_name, checksums in manifest["arrays"].items():
        array_path = directory / get_array_filename(array_name, checksums["sha256"])
        if compute_sampled_checksum(array_path) != checksums["probe"] or (
            verify and compute_checksum(array_path) != checksums["sha256"]
        ):
            raise ValueError(f"{array_path.name} does not match its checksum")
        arrays[array_name] = np.asarray(np.load(array_path, mmap_mode="r", allow_pickle=False))
    return arrays


def read_artifact(path: PathLike, kind: str, *, verify: bool = False) -> Artifact:
    """Return the artifact at `path`, with its arrays memory-mapped read-only.

    If a save replaces the artifact meanwhile, the result is either the old one or the new one.

    Args:
        path: A directory, or a URL whose arrays are downloaded to the user's cache directory.
        kind: The expected kind of artifact, such as "model".
        verify: Whether to verify the full checksum of each array, as well as the sampled one.

    Raises:
        StoreError: If the artifact is missing or corrupt, or has another kind or a later format.
        SettingError: If `path` is a URL that cannot be accessed.
    """
    failure_count = 0
    for _ in range(_MAX_LOAD_ATTEMPTS):
        manifest = read_manifest(path)
        _check_manifest(path, manifest, kind)
        try:
            return Artifact(manifest["metadata"], _map_arrays(path, manifest, verify))
        except (OSError, ValueError, LookupError, TypeError) as error:
            if getattr(error, "errno", None) == errno.ENOMEM:
                raise MemoryError(f"cannot map the arrays of {path}") from error
            # An unchanged manifest is not proof at first: two saves may have restored it.
            failure_count = failure_count + 1 if read_manifest(path) == manifest else 0
            if failure_count == _MAX_UNCHANGED_FAILURES:
                raise make_corruption_error(path, error) from error
    raise StoreError(f"{path} is being replaced continuously; load it when the saves have ended")

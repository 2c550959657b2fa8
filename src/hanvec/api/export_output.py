"""The output of `export`: the checks that protect existing files, and multi-file directories."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from hanvec.core.errors import StoreError
from hanvec.core.paths import PathLike
from hanvec.formats.analysis_chain import SYNONYM_ANALYZER_NAME
from hanvec.formats.elasticsearch import (
    IK_DICTIONARY_FILENAME,
    INDEX_FILENAME,
    SET_FILENAME_TEMPLATE,
)
from hanvec.formats.solr_schema import SCHEMA_FILENAME, WEIGHTED_SCHEMA_FILENAME
from hanvec.storage.reader import MANIFEST_FILENAME, get_artifact_kind
from hanvec.storage.writer import translate_write_errors, write_atomically
from hanvec.synonyms.review.files import REVIEW_FILENAME, holds_verdicts

OMITTED_TERMS_FILENAME = "omitted-terms.txt"

InputPaths = Mapping[str, PathLike]
"""The files that an export reads, by the name of their parameter."""

# The files that only some exports have. A later export to the same directory deletes them.
_OPTIONAL_FILE_PATTERNS = (
    IK_DICTIONARY_FILENAME,
    SET_FILENAME_TEMPLATE.format("[0-9]*"),
    WEIGHTED_SCHEMA_FILENAME,
)


def check_output_file(path: Path, input_paths: InputPaths) -> None:
    """Raise StoreError if `path` cannot be replaced, or replacing it would lose the user's data."""
    with translate_write_errors(path):
        target = path.resolve()
        if target.is_dir():
            raise StoreError(f"cannot write {path}: it is a directory, and the format is one file")
        if not target.parent.is_dir():
            raise StoreError(f"cannot write {path}: the directory {path.parent} does not exist")
        is_reserved = target.name in (MANIFEST_FILENAME, REVIEW_FILENAME) or target.suffix == ".npy"
        if is_reserved and (kind := get_artifact_kind(target.parent)):
            raise StoreError(
                f"cannot write {path}: that file name is reserved in a {kind} directory"
            )
        for name, input_path in input_paths.items():
            if path.exists() and Path(input_path).exists() and path.samefile(input_path):
                raise StoreError(f"cannot write {path}: output and {name} are the same file")
        if holds_verdicts(path):
            raise StoreError(
                f"cannot write {path}: it holds verdicts; choose another output path, or delete it"
            )


def _is_export_directory(directory: Path) -> bool:
    definition_paths = (directory / filename for filename in (INDEX_FILENAME, SCHEMA_FILENAME))
    marker = SYNONYM_ANALYZER_NAME.encode()
    return any(path.is_file() and marker in path.read_bytes() for path in definition_paths)


def check_output_directory(
    directory: Path, filenames: Iterable[str], input_paths: InputPaths
) -> None:
    """Apply `check_output_file` to each of `filenames` that exists in `directory`."""
    with translate_write_errors(directory):
        for filename in filenames:
            if (directory / filename).exists():
                check_output_file(directory / filename, input_paths)


def write_directory(directory: Path, files: Mapping[str, str], input_paths: InputPaths) -> None:
    """Write the content in `files` under each name, replacing none unless all could be written.

    Raises StoreError if a file cannot be written, or exists and is not from an earlier export.
    """
    with translate_write_errors(directory):
        if directory.exists() and not directory.is_dir():
            raise StoreError(
                f"cannot write {directory}: it is a file, and the format is a directory"
            )
        existing_filenames = {filename for filename in files if (directory / filename).exists()}
        if _is_export_directory(directory):
            for pattern in _OPTIONAL_FILE_PATTERNS:
                existing_filenames.update(path.name for path in directory.glob(pattern))
        elif existing_filenames:
            raise StoreError(
                f"cannot write {directory}: it contains {min(existing_filenames)}, and is not an "
                "earlier export; choose another output path"
            )
        check_output_directory(directory, existing_filenames, input_paths)
        directory.mkdir(parents=True, exist_ok=True)
        with ExitStack() as exit_stack:
            for filename, content in files.items():
                temporary_path = exit_stack.enter_context(write_atomically(directory / filename))
                temporary_path.write_text(content, "utf-8", newline="")
        for filename in existing_filenames - files.keys():
            (directory / filename).unlink()

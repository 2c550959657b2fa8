"""Finding the vectors in a download: an archive's member, or advice for an unreadable format.

Nothing is unpickled, and no member is extracted under its own name.
"""

import logging
import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from hanvec.core.errors import InputError, describe_error
from hanvec.core.paths import PathLike, is_system_file
from hanvec.core.warnings import warn_caller
from hanvec.formats.fasttext_reader import FASTTEXT_SIGNATURE
from hanvec.storage.writer import open_temporary_file
from hanvec.text.reader import InputFile, open_input_file, open_input_stream

# A header of two integers, or a word and then decimal numbers.
_VECTOR_PREFIX = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:\d+[ \t]+\d+[ \t\r]*\n"
    rb"|[^\n]{1,400}?(?:[ \t]+-?\d*\.\d+(?:[eE][-+]?\d+)?){2})"
)
# These may begin with numbers, such as a version or a score.
_DOCUMENTATION_NAME = re.compile(r"(?i)(readme|licen[cs]e|changelog|notice|说明)(\..*)?|.*\.md")
_GENSIM_ADVICE = (
    "a pickle, such as a gensim model, which hanvec does not load because that can run code; if "
    "you trust it, export it with gensim: m = gensim.utils.SaveLoad.load(FILE); "
    "getattr(m, 'wv', m).save_word2vec_format('vectors.txt')"
)
_ENCODER_ADVICE = (
    "the weights of a neural network, and not a table of word vectors; to use a pretrained "
    "encoder, pass its directory as prior (train --prior)"
)
_ARRAY_ADVICE = (
    "an array without its words; write each word and its values on one line of a text file, or "
    "if the array belongs to a gensim model, export that with save_word2vec_format"
)
_ADVICE_BY_PREFIX = {
    rb"\x80\x02\x8a\nl\xfc\x9cF": _ENCODER_ADVICE,
    rb"\x80[\x02-\x05]": _GENSIM_ADVICE,
    rb"\x93NUMPY": _ARRAY_ADVICE,
    rb'GGUF|\x89HDF|.{4}\0{4}\{"': _ENCODER_ADVICE,
    rb"7z\xbc\xaf|Rar!\x1a": "a .7z or .rar archive; extract it, and import the extracted file",
    rb"SQLite format": "a database, such as a Magnitude file; import the vectors' text format",
    rb"version https://git-lfs": "a Git LFS pointer, and not the vectors; run: git lfs pull",
    rb"(?i)\s*<(!doctype html|html|\?xml)": (
        "a web page, and not the vectors; download the file again from its direct link"
    ),
}
_ADVICE_BY_MEMBER_NAME = {
    r"data\.pkl|pytorch_model\.bin|.*\.safetensors|.*\.ckpt\..*": _ENCODER_ADVICE,
    r".*\.(model|kv|pkl|pickle)": _GENSIM_ADVICE,
    r".*\.npy": _ARRAY_ADVICE,
}


def _resembles_vectors(member_name: str, file: InputFile) -> bool:
    if _DOCUMENTATION_NAME.fullmatch(PurePosixPath(member_name).name):
        return False
    return file.head.startswith(FASTTEXT_SIGNATURE) or bool(_VECTOR_PREFIX.match(file.head))


def _check_supported(file: InputFile) -> None:
    """Raise InputError, with advice, if `file` has a known format that cannot be imported."""
    for pattern, advice in _ADVICE_BY_PREFIX.items():
        if re.match(pattern, file.head, re.DOTALL):
            raise InputError(f"{file.name} is {advice}")


def _make_no_vectors_error(archive_name: str, member_names: Sequence[str]) -> InputError:
    for pattern, advice in _ADVICE_BY_MEMBER_NAME.items():
        if any(re.fullmatch(pattern, PurePosixPath(name).name) for name in member_names):
            return InputError(f"{archive_name} contains {advice}")
    return InputError(
        f"{archive_name} contains no word2vec or fastText file; its files are {member_names!r:.200}"
    )


def _is_metadata(member_name: str) -> bool:
    return any(map(is_system_file, PurePosixPath(member_name).parts))


@contextmanager
def _open_zip_member(source: PathLike | IO[bytes], name: str) -> Iterator[InputFile]:
    """Yield the only vector file in the .zip archive `source`."""
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(source))
            member_names = [
                info.filename
                for info in archive.infolist()
                if not (info.is_dir() or _is_metadata(info.filename))
            ]
            vector_names = []
            for member_name in member_names:
                with archive.open(member_name) as stream, open_input_stream(stream, name) as file:
                    vector_names += [member_name] * _resembles_vectors(member_name, file)
        # An encrypted member, or an unknown compression method, raises RuntimeError.
        except (zipfile.BadZipFile, RuntimeError, OSError, ValueError) as error:
            raise InputError(
                f"cannot read the archive {name} ({describe_error(error)}); "
                "obtain a complete copy, or extract it and import the extracted file"
            ) from error
        if not vector_names:
            raise _make_no_vectors_error(name, member_names)
        # fastText publishes the same vectors as NAME.bin and NAME.vec.
        if len({PurePosixPath(member_name).with_suffix("") for member_name in vector_names}) > 1:
            raise InputError(
                f"{name} contains several vector files, {vector_names!r:.200}; "
                "extract one, and import it"
            )
        member_name = min(vector_names, key=lambda member_name: not member_name.endswith(".vec"))
        logging.getLogger(__name__).info(f"reading {member_name} from {name}")
        stream = stack.enter_context(archive.open(member_name))
        yield stack.enter_context(open_input_stream(stream, f"{name}/{member_name}"))


def _iter_tar_members(file: InputFile) -> Iterator[tuple[str, InputFile]]:
    """Yield the name and content of each regular file in the tar archive `file`, in one pass."""
    try:
        with tarfile.open(fileobj=file.stream, mode="r|", bufsize=1 << 20) as archive:
            for info in archive:
                if info.isfile() and not _is_metadata(info.name):
                    stream = cast(IO[bytes], archive.extractfile(info))
                    with open_input_stream(stream, f"{file.name}/{info.name}") as member:
                        yield info.name, member
    except tarfile.TarError as error:
        raise InputError(
            f"cannot read the archive {file.name} ({describe_error(error)}); obtain a complete copy"
        ) from error
    file.stream.read(1 << 20)  # Reaching the end verifies the compression's checksum.
    file.check_not_truncated("the end")


@contextmanager
def _open_tar_member(file: InputFile, reads_whole_file: bool) -> Iterator[InputFile]:
    """Yield the first vector file in the tar archive `file`, and then warn of any others."""
    members = _iter_tar_members(file)
    member_names = []
    for member_name, member in members:
        member_names.append(member_name)
        if _resembles_vectors(member_name, member):
            logging.getLogger(__name__).info(f"reading {member_name} from {file.name}")
            yield member
            break
    else:
        raise _make_no_vectors_error(file.name, member_names)
    # After a partial read, finding the other members would decompress the rest of the archive.
    if reads_whole_file and (
        other_names := [name for name, member in members if _resembles_vectors(name, member)]
    ):
        warn_caller(
            f"only {member_names[-1]} was imported from {file.name}; "
            f"to import one of {other_names!r:.200}, extract it"
        )


@contextmanager
def open_vector_file(
    path: PathLike, temporary_directory: Path | None, *, reads_whole_file: bool
) -> Iterator[InputFile]:
    """Yield the file at `path` or, if it is a .zip or tar archive, the vector file in it.

    A .zip that is not a local file is copied to `temporary_directory`. `reads_whole_file` is false
    if the caller reads only the first rows. Raises InputError if there is no readable vector file.
    """
    with ExitStack() as stack:
        file = stack.enter_context(open_input_file(path))
        if file.head.startswith(b"PK\3\4"):
            source: PathLike | IO[bytes] = path
            if not os.path.isfile(path):
                source = stack.enter_context(open_temporary_file(temporary_directory))
                shutil.copyfileobj(file.stream, source)
            file = stack.enter_context(_open_zip_member(source, file.name))
        elif file.content_type.mime_type == "application/x-tar":
            file = stack.enter_context(_open_tar_member(file, reads_whole_file))
        _check_supported(file)
        yield file

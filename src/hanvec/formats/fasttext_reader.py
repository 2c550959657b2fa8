"""A reader for the word vectors in a fastText .bin model.

A word's vector is the mean of its own row of the input matrix and the rows of its character
n-grams, which are hashed into buckets.
"""

import struct
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import InputError
from hanvec.core.validation import MAX_DIM
from hanvec.formats.word2vec_reader import VectorBatch
from hanvec.numeric.jit import kernel
from hanvec.text.reader import InputFile

FASTTEXT_SIGNATURE = struct.pack("<i", 793712314)

# The signature, the version, 13 training arguments, and the 5 sizes of the dictionary.
_HEADER = struct.Struct("<4si12id3i2q")
_SUPPORTED_VERSIONS = (11, 12)
_SUPERVISED_MODEL = 3
# A count and an entry type follow each NUL-terminated word.
_ENTRY_SUFFIX_BYTES = 9
_MAX_WORD_BYTES = 1 << 16
_MATRIX_HEADER = struct.Struct("<?2q")
_COPY_BYTES = 1 << 22
_BATCH_ROW_COUNT = 1 << 12
_FNV_OFFSET_BASIS = 2166136261
_FNV_PRIME = 16777619


class _Header(NamedTuple):
    dim: int
    bucket_count: int
    min_ngram_length: int
    max_ngram_length: int
    entry_count: int
    """The number of words and labels."""
    word_count: int


@kernel
def _add_ngram_rows(
    text: NDArray[np.int8],
    offsets: NDArray[np.int64],
    bucket_rows: Float32Array,
    min_length: Any,
    max_length: Any,
    vectors: Float32Array,
) -> None:
    """Replace each of `vectors` with its mean with the rows of the word's n-grams.

    Word i is `text[offsets[i]:offsets[i + 1]]`, in UTF-8 and between "<" and ">". The bytes are
    signed because fastText's hash extends their sign.
    """
    for word_index in range(len(vectors)):
        word_start = offsets[word_index]
        word_stop = offsets[word_index + 1]
        row_count = 1
        for start in range(word_start, word_stop):
            if text[start] & 0xC0 == 0x80:  # a continuation byte
                continue
            digest = _FNV_OFFSET_BASIS
            length = 0
            for index in range(start, word_stop):
                digest = ((digest ^ text[index]) * _FNV_PRIME) & 0xFFFFFFFF
                if index + 1 < word_stop and text[index + 1] & 0xC0 == 0x80:
                    continue
                length += 1
                if length > max_length:
                    break
                is_bracket = length == 1 and (start == word_start or index + 1 == word_stop)
                if length >= min_length and not is_bracket:
                    bucket = digest % len(bucket_rows)
                    for column in range(vectors.shape[1]):
                        vectors[word_index, column] += bucket_rows[bucket, column]
                    row_count += 1
        for column in range(vectors.shape[1]):
            vectors[word_index, column] /= row_count


def _make_corruption_error(file: InputFile, part: str) -> InputError:
    return InputError(
        f"{file.name} is a fastText model with a truncated or corrupt {part}; "
        "obtain a complete copy"
    )


def _make_unsupported_error(file: InputFile, description: str) -> InputError:
    return InputError(
        f"{file.name} is a fastText model {description}; import its .vec file, or write one with: "
        "fasttext print-word-vectors MODEL < words.txt > vectors.vec"
    )


def _read_exactly(file: InputFile, byte_count: int, part: str) -> bytes:
    data = file.stream.read(byte_count)
    if len(data) < byte_count:
        raise _make_corruption_error(file, part)
    return data


def _read_header(file: InputFile) -> _Header:
    _, version, *arguments, _, entry_count, word_count, _, _, pruned_count = _HEADER.unpack(
        _read_exactly(file, _HEADER.size, "header")
    )
    dim, *_, model, bucket_count, min_length, max_length, _ = arguments
    if version not in _SUPPORTED_VERSIONS:
        raise _make_unsupported_error(file, f"of the unsupported version {version}")
    if pruned_count >= 0:
        raise _make_unsupported_error(file, "that is quantised")
    if not (1 <= dim <= MAX_DIM and 0 <= word_count <= entry_count and bucket_count >= 0):
        raise _make_corruption_error(file, "header")
    if not bucket_count or (version == 11 and model == _SUPERVISED_MODEL):
        max_length = 0
    return _Header(dim, bucket_count, min_length, max_length, entry_count, word_count)


def _read_word(file: InputFile) -> bytes:
    """Return the word of the next dictionary entry."""
    # Until the NUL is found, at least this many bytes of the entry remain.
    entry = _read_exactly(file, 1 + _ENTRY_SUFFIX_BYTES, "dictionary")
    while (length := entry.find(b"\0")) < 0 and len(entry) < _MAX_WORD_BYTES:
        entry += _read_exactly(file, 1 + _ENTRY_SUFFIX_BYTES, "dictionary")
    if length < 0:
        raise _make_corruption_error(file, "dictionary")
    _read_exactly(file, length + 1 + _ENTRY_SUFFIX_BYTES - len(entry), "dictionary")
    return entry[:length]


def _copy_rows(file: InputFile, row_count: int, dim: int, output_file: IO[bytes] | None) -> None:
    """Copy `row_count` rows from `file` to `output_file`, or skip them if that is None."""
    for remaining_count in range(4 * dim * row_count, 0, -_COPY_BYTES):
        data = _read_exactly(file, min(remaining_count, _COPY_BYTES), "matrix")
        if output_file:
            output_file.write(data)


def iter_fasttext_batches(
    file: InputFile, encoding: str | None, row_limit: float, temporary_file: IO[bytes]
) -> Iterator[VectorBatch]:
    """Yield the vectors of the first `row_limit` words of the fastText model in `file`.

    The matrix is copied to `temporary_file`, because `file` may not be seekable. Raises InputError
    if the model is truncated, corrupt or quantised.
    """
    header = _read_header(file)
    row_count = int(min(header.word_count, row_limit))
    words = [_read_word(file) for _ in range(header.entry_count)][:row_count]
    is_quantised, *shape = _MATRIX_HEADER.unpack(_read_exactly(file, _MATRIX_HEADER.size, "matrix"))
    if is_quantised:
        raise _make_unsupported_error(file, "that is quantised")
    if shape != [header.word_count + header.bucket_count, header.dim]:
        raise _make_corruption_error(file, "matrix")
    if not words:
        return
    _copy_rows(file, row_count, header.dim, temporary_file)
    if header.max_ngram_length > 0:
        _copy_rows(file, header.word_count - row_count, header.dim, None)
        _copy_rows(file, header.bucket_count, header.dim, temporary_file)
    temporary_file.flush()
    matrix = np.asarray(np.memmap(temporary_file, np.float32, "r")).reshape(-1, header.dim)

    for start in range(0, row_count, _BATCH_ROW_COUNT):
        batch_words = words[start : start + _BATCH_ROW_COUNT]
        vectors = matrix[start : start + len(batch_words)].copy()
        if header.max_ngram_length > 0:
            _add_ngram_rows(
                np.frombuffer(b"".join(b"<%s>" % word for word in batch_words), np.int8),
                np.cumsum([0, *(len(word) + 2 for word in batch_words)]),
                matrix[row_count:],
                header.min_ngram_length,
                header.max_ngram_length,
                vectors,
            )
        if not np.isfinite(vectors).all():
            raise _make_corruption_error(file, "matrix")
        decoded_words = [word.decode(encoding or "utf-8", "hanvec") for word in batch_words]
        yield VectorBatch(decoded_words, vectors, f"row {start + len(batch_words):,}")

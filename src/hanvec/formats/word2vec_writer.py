"""A writer for the word2vec text and binary formats, which gensim and most other tools load."""

import re
from collections.abc import Sequence
from typing import IO

import numpy as np
import orjson

from hanvec.core.arrays import Float32Array, iter_row_chunks

# The format's field separators. Only imported words can contain them.
_SEPARATOR_PATTERN = re.compile("[ \t]")


def format_rows(vectors: Float32Array) -> list[bytes]:
    """Return each row of `vectors` as space-separated decimal numbers."""
    # orjson writes the shortest representation that round-trips, many times faster than NumPy.
    json_text = orjson.dumps(np.ascontiguousarray(vectors), option=orjson.OPT_SERIALIZE_NUMPY)
    return json_text[2:-2].replace(b",", b" ").split(b"] [")


def write_word2vec(
    file: IO[bytes], names: Sequence[str], vectors: Float32Array, *, binary: bool
) -> None:
    """Write a header, then each of `names` with its row of `vectors`, to `file`.

    Values are little-endian float32 if `binary` is true, and decimal text otherwise. A space or tab
    in a name is written as "_".
    """
    file.write(b"%d %d\n" % vectors.shape)
    remaining_names = iter(names)
    for chunk in iter_row_chunks(vectors):
        if binary:
            encoded_rows = [row.tobytes() for row in chunk.astype("<f4")]
        else:
            encoded_rows = format_rows(chunk)
        # `encoded_rows` is first so that zip consumes no extra name at the end of a chunk.
        for encoded_row, name in zip(encoded_rows, remaining_names, strict=False):
            file.write(b"%s %s\n" % (_SEPARATOR_PATTERN.sub("_", name).encode(), encoded_row))

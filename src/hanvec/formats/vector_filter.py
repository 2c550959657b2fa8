"""Removal of the rows of an imported vector file that a model cannot use."""

from collections.abc import Iterable
from typing import IO

import numpy as np

from hanvec.core.errors import InputError
from hanvec.core.progress import Progress
from hanvec.core.warnings import warn_caller
from hanvec.formats.word2vec_reader import VectorBatch
from hanvec.text.encodings import UNDECODABLE

# word2vec and the trainers derived from it write a row for this token, which is not a word.
_END_OF_SENTENCE_TOKEN = "</s>"
# A higher ratio of undecodable words to valid words indicates a wrong encoding.
_MAX_UNDECODABLE_RATIO = 0.2


def copy_valid_vectors(
    batches: Iterable[VectorBatch], output_file: IO[bytes], input_name: str, progress: Progress
) -> list[str]:
    """Write the valid vectors of `batches` to `output_file` as raw float32, and return their words.

    Rows with a duplicate word, an undecodable word or a zero vector are skipped and counted in a
    warning. The row of "</s>" is skipped silently.

    Args:
        batches: The rows of the input file.
        output_file: The destination of the vectors.
        input_name: The name of the input file, for messages.
        progress: Receives the row count of each batch.

    Raises:
        InputError: If no row is valid, or too many words are undecodable.
    """
    valid_words: dict[str, None] = {}  # an ordered set
    duplicate_count = 0
    undecodable_count = 0
    zero_vector_count = 0
    for batch in batches:
        valid_rows = []
        nonzero_flags = np.asarray(batch.vectors.any(1)).tolist()
        for row, (word, is_nonzero) in enumerate(zip(batch.words, nonzero_flags, strict=True)):
            if UNDECODABLE in word:
                undecodable_count += 1
            elif word in valid_words:
                duplicate_count += 1
            elif word == _END_OF_SENTENCE_TOKEN:
                continue
            elif is_nonzero:
                valid_words[word] = None
                valid_rows.append(row)
            else:
                zero_vector_count += 1
        output_file.write(batch.vectors[valid_rows].tobytes())
        progress.read(len(batch.words))

    if undecodable_count > max(1, _MAX_UNDECODABLE_RATIO * len(valid_words)):
        raise InputError(
            f"{input_name} has {undecodable_count:,} words that cannot be decoded; "
            "set encoding to the file's encoding"
        )
    if not valid_words:
        raise InputError(f"{input_name} contains no valid vectors")
    skipped_counts = {
        "a duplicate word": duplicate_count,
        "an undecodable word": undecodable_count,
        "a zero vector": zero_vector_count,
    }
    summaries = [f"{count:,} with {cause}" for cause, count in skipped_counts.items() if count]
    if summaries:
        warn_caller(
            f"skipped rows of {input_name}: {', '.join(summaries)}",
        )
    return list(valid_words)

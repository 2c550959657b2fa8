"""The entry point `import_vectors`."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hanvec.api.context import open_run_context
from hanvec.core.paths import PathLike
from hanvec.core.progress import Progress
from hanvec.core.validation import check_range
from hanvec.formats.fasttext_reader import FASTTEXT_SIGNATURE, iter_fasttext_batches
from hanvec.formats.vector_archives import open_vector_file
from hanvec.formats.vector_filter import copy_valid_vectors
from hanvec.formats.word2vec_reader import VectorBatch, Word2VecReader
from hanvec.storage.writer import open_temporary_file
from hanvec.text.normalisation import Normalisation
from hanvec.text.reader import check_encoding, get_display_name
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.model import Model

# Vector files are sorted by descending frequency, and later rows barely improve the subword fit.
_SUBWORD_FIT_WORD_COUNT = 100_000
_WORD2VEC_DEFAULT_MIN_COUNT = 5


def _estimate_counts(word_count: int) -> NDArray[np.integer]:
    """Return frequencies that follow Zipf's law and end at word2vec's default minimum count."""
    return _WORD2VEC_DEFAULT_MIN_COUNT * word_count // np.arange(1, word_count + 1)


def import_vectors(
    file: PathLike,
    output: PathLike | None = None,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Build a model from a file of pretrained word vectors.

    Rows with a duplicate word, an undecodable word or a zero vector are skipped with a warning.

    Args:
        file: A word2vec text or binary file, a fastText .vec or .bin file, or the output of JWE or
            CWE. It may be compressed, be in a .zip or tar archive, or be a URL.
        output: The directory or URL in which to save the model; None to save nothing.
        limit: The number of initial rows to read; None for all.
        encoding: The encoding of the words. None detects it for a text file, and means UTF-8 for
            a binary file.
        threads: The number of threads that parse a text file; None for all cores.
        progress: The listener for progress events.

    Returns:
        A model with word vectors only, whose `counts` are estimated from the row order.

    Raises:
        InputError: If `file` is unreadable, malformed or truncated, or has no valid vectors.
        SettingError: If `limit`, `encoding` or `threads` is invalid.
        StoreError: If `output` cannot be written.
    """
    check_encoding(encoding)
    if limit is not None:
        check_range("limit", limit, 1, 2**62)
    with (
        open_run_context(output, Model.kind, threads=threads, progress=progress) as context,
        open_temporary_file(context.output_directory) as temporary_file,
    ):
        directory = context.output_directory
        with (
            open_vector_file(file, directory, reads_whole_file=limit is None) as input_file,
            open_temporary_file(directory) as matrix_file,
        ):
            row_limit = limit or math.inf
            batches: Iterable[VectorBatch]
            if input_file.head.startswith(FASTTEXT_SIGNATURE):
                batches = iter_fasttext_batches(input_file, encoding, row_limit, matrix_file)
            else:
                thread_count = context.executor.thread_count
                batches = Word2VecReader(input_file, encoding, row_limit, thread_count)
            words = copy_valid_vectors(batches, temporary_file, input_file.name, context.progress)
        temporary_file.flush()
        vectors = np.asarray(np.memmap(temporary_file, np.float32, "r")).reshape(len(words), -1)
        model = Model.from_vectors(
            Lexicon({"word": words, "char": [], "component": []}, Normalisation()),
            vectors,
            _estimate_counts(len(words)),
            {"model": "imported", "dim": vectors.shape[1]},
            imported_from=Path(get_display_name(file)).name.partition("?")[0],
            fit_word_count=_SUBWORD_FIT_WORD_COUNT,
            thread_count=context.executor.thread_count,
        )
        context.save_artifact(model.artifact)
    return model

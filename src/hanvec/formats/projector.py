"""The directory format of TensorBoard's embedding projector."""

from collections.abc import Sequence
from pathlib import Path

from hanvec.core.arrays import Float32Array, iter_row_chunks
from hanvec.core.warnings import warn_caller
from hanvec.formats.word2vec_writer import format_rows
from hanvec.storage.writer import translate_write_errors, write_atomically
from hanvec.text.normalisation import normalise_word

_MAX_DISPLAYED_ROW_COUNT = 100_000
_PROJECTOR_CONFIG = """embeddings {
  tensor_name: "hanvec"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def _format_label(name: str) -> str:
    """Return a non-blank label: the projector skips blank lines, misaligning all later labels."""
    if name.isalnum():
        return name
    return normalise_word(name) or "_"


def write_projector(output_directory: Path, names: Sequence[str], vectors: Float32Array) -> None:
    """Write `vectors`, their row labels `names` and a configuration file to `output_directory`.

    Creates the directory if necessary. Raises StoreError if a file cannot be written.
    """
    with translate_write_errors(output_directory):
        output_directory.mkdir(parents=True, exist_ok=True)
    with (
        write_atomically(output_directory / "projector_config.pbtxt") as config_path,
        write_atomically(output_directory / "metadata.tsv") as metadata_path,
        write_atomically(output_directory / "vectors.tsv") as vectors_path,
        vectors_path.open("wb") as vectors_file,
    ):
        for chunk in iter_row_chunks(vectors):
            vectors_file.write(b"\n".join([*format_rows(chunk), b""]).replace(b" ", b"\t"))
        metadata_path.write_text("".join(f"{_format_label(name)}\n" for name in names), "utf-8")
        config_path.write_text(_PROJECTOR_CONFIG)
    if len(names) > _MAX_DISPLAYED_ROW_COUNT:
        warn_caller(
            f"TensorBoard shows only the first {_MAX_DISPLAYED_ROW_COUNT:,} of the "
            f"{len(names):,} exported rows; set words (--words) to choose the rows"
        )

"""The entry point `plot`."""

from collections.abc import Sequence
from pathlib import Path

from hanvec.api.load import resolve_source
from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.core.types import VectorKind
from hanvec.formats.svg import write_svg
from hanvec.vectors.protocols import SimilaritySource
from hanvec.vectors.word_map import build_word_map


def plot(
    source: SimilaritySource | PathLike,
    queries: str | Sequence[str],
    output: PathLike,
    *,
    topn: int = 30,
    kind: VectorKind = "word",
    query_kind: VectorKind | None = None,
) -> None:
    """Write an SVG map of the queries and their neighbours, on which similar words are close.

    Args:
        source: A model or thesaurus, or its path.
        queries: One word, character or component, or several to draw on the same map.
        output: The file to write. Its name must end in ".svg".
        topn: The number of neighbours of each query.
        kind: The kind of the neighbours: "word", "char" or "component".
        query_kind: The kind as which `queries` are looked up; None tries each kind in that order.

    Raises:
        SettingError: If an argument is invalid, or the map would have more than 200 labels.
        UnknownWordError: If `source` cannot score a query.
        StoreError: If `source` cannot be loaded, or `output` cannot be written.
    """
    if Path(output).suffix.lower() != ".svg":
        raise SettingError(f"output must end in .svg, since a map is an SVG file; got {output}")
    queries = [queries] if isinstance(queries, str) else queries
    word_map = build_word_map(resolve_source(source), queries, topn, kind, query_kind)
    write_svg(Path(output), word_map)

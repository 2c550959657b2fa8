"""The `hanvec similarity` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, report_composed_queries
from hanvec.core.errors import SettingError

if TYPE_CHECKING:
    from hanvec.vectors.protocols import SimilaritySource


def _print_pair_score(source: "SimilaritySource", words: list[str], as_json: bool) -> None:
    score = source.similarity(*words)
    composed_words = report_composed_queries(source, words)
    if as_json:
        print_json({"words": words, "score": score, "composed": composed_words})
    else:
        print(f"{score:.3f}")


def _print_file_scores(source: "SimilaritySource", pairs_path: Path, as_json: bool) -> None:
    """Print the score of each pair in `pairs_path`. A pair without a score is not an error."""
    from hanvec.evaluation.gold_files import read_word_pairs

    pairs = read_word_pairs(pairs_path)
    results = []
    for pair, score in zip(pairs, source.similarities(pairs), strict=True):
        if score is None:
            composed_words = []
            cells = ("", "unknown")
        else:
            composed_words = [word for word in pair if source.resolve_kind(word) == "composed"]
            cells = (f"{score:.3f}", "composed" if composed_words else "trained")
        if as_json:
            results.append({"words": pair, "score": score, "composed": composed_words})
        else:
            print(*pair, *cells, sep="\t")
    if as_json:
        print_json(results)


def similarity(
    source: options.SourcePath,
    words: Annotated[list[str] | None, Argument(metavar="[A B]")] = None,
    pairs: Annotated[Path | None, Option(help="A file with two words per line.")] = None,
    review: options.ReviewPath = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Print the similarity of two words, or of each pair in a file."""
    words = words or []
    if len(words) != (0 if pairs else 2):
        raise SettingError(
            "similarity requires either two words or --pairs FILE; "
            f"got words={words} and pairs={pairs}"
        )
    loaded_source = hanvec.load(source, review=review)
    if pairs:
        _print_file_scores(loaded_source, pairs, as_json)
    else:
        _print_pair_score(loaded_source, words, as_json)

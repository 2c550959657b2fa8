"""Derive the input files of features.py from one corpus. docs/timings.md describes each."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from pathlib import Path

import rjieba
from opencc import OpenCC
from xopen import xopen

from hanvec.text.normalisation import HAN_RANGES

_is_han_word = re.compile(f"[{HAN_RANGES}]+").fullmatch


def _take_first_bytes(lines: Iterable[str], max_byte_count: int) -> Iterator[str]:
    byte_count = 0
    for line in lines:
        byte_count += len(line.encode())
        if byte_count > max_byte_count:
            return
        yield line


def _segment_lines(lines: Iterable[str], words_per_token: int = 1) -> Iterator[str]:
    """Yield `lines` segmented, with only Han words, so that hanvec and gensim keep every token."""
    for line in lines:
        words = filter(_is_han_word, rjieba.cut(line))
        tokens = map("".join, batched(words, words_per_token, strict=False))
        yield " ".join(tokens) + "\n"


_LINE_TRANSFORMS: dict[str, Callable[[Iterable[str]], Iterable[str]]] = {
    "corpus": iter,
    "100 KB": lambda lines: _take_first_bytes(lines, 100_000),
    "2 MB": lambda lines: _take_first_bytes(lines, 2_000_000),
    "short lines": lambda lines: (re.sub("[，。；]", "\\g<0>\n", line) for line in lines),
    "one line": lambda lines: map(str.strip, lines),
    "traditional": lambda lines: map(OpenCC("s2t").convert, lines),
    "segmented": _segment_lines,
    # Two words per token give a vocabulary of millions, with the contexts of real text.
    "pairs": lambda lines: _segment_lines(lines, words_per_token=2),
}


def ensure_corpus_variant(corpus_paths: list[str], variant: str, directory: Path) -> Path:
    """Return the path of a variant of the corpus, writing the file first if it does not exist.

    Args:
        corpus_paths: Files of raw text, which may be compressed.
        variant: "ten times", or a key of `_LINE_TRANSFORMS`.
        directory: The directory that caches the variants.
    """
    path = directory / f"{variant}.txt"
    if path.exists():
        return path
    if variant == "ten times":
        chunks = [ensure_corpus_variant(corpus_paths, "corpus", directory).read_text("utf-8")] * 10
    else:
        lines = (line for corpus_path in corpus_paths for line in xopen(corpus_path, threads=0))
        chunks = _LINE_TRANSFORMS[variant](lines)
    temporary_path = path.with_suffix(".partial")
    with temporary_path.open("w", encoding="utf-8") as file:
        file.writelines(chunks)
    return temporary_path.rename(path)

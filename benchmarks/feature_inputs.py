"""The corpora, models and thesauruses of features.py, each built once in a cache directory."""

import sys
from pathlib import Path
from typing import NamedTuple

from corpus_variants import ensure_corpus_variant

import hanvec
from hanvec.storage.reader import get_artifact_kind


class TrainingCase(NamedTuple):
    """The input and the settings of one benchmark model."""

    corpus_variant: str
    min_count: int
    dim: int


# On the benchmark corpus, min_count=2 gives the "pairs" variant over a million words.
PAIRS_CASES = {f"pairs, {dim} dimensions": TrainingCase("pairs", 2, dim) for dim in (50, 100, 300)}
TRAINING_CASES = {
    "100 KB": TrainingCase("100 KB", 5, 200),
    "corpus": TrainingCase("corpus", 5, 200),
    "domain": TrainingCase("domain", 5, 200),
    "domain, 2 MB": TrainingCase("domain, 2 MB", 5, 200),
    **PAIRS_CASES,
    "ten times": TrainingCase("ten times", 50, 200),
    **{f"segmented, {dim} dimensions": TrainingCase("segmented", 5, dim) for dim in (50, 100, 300)},
}
# The training case and the method of each thesaurus.
THESAURUS_CASES = {
    "thesaurus, 2 MB": ("domain, 2 MB", "synonym"),
    "thesaurus": ("domain", "synonym"),
    "blend": ("corpus", "blend"),
}
_DOMAIN_VARIANTS = {"domain": "corpus", "domain, 2 MB": "2 MB"}
# A query takes as long after one epoch as after many.
_EPOCHS_BY_VARIANT = {"corpus": 1, "pairs": 1}


class Sources(NamedTuple):
    """What hanvec and the baseline query in one case."""

    hanvec: Path
    gensim: Path


class InputCache:
    """Builds inputs in `directory`, from the text files `corpus_paths` and `domain_path`."""

    def __init__(self, corpus_paths: list[str], domain_path: str, directory: Path) -> None:
        self._corpus_paths = corpus_paths
        self._domain_path = domain_path
        self._directory = directory
        (directory / "domain texts").mkdir(parents=True, exist_ok=True)

    def ensure_corpus(self, variant: str) -> Path:
        """Return the path of a variant of the corpus or of the domain text."""
        if variant in _DOMAIN_VARIANTS:
            return ensure_corpus_variant(
                [self._domain_path], _DOMAIN_VARIANTS[variant], self._directory / "domain texts"
            )
        return ensure_corpus_variant(self._corpus_paths, variant, self._directory)

    def ensure_sources(self, case: str) -> Sources:
        """Return the same vectors in both formats, or a thesaurus and the vectors behind it."""
        if case in THESAURUS_CASES:
            return self._ensure_thesaurus(case)
        sources = Sources(self._directory / case, self._directory / f"{case}.gensim")
        if not sources.gensim.exists():
            variant, min_count, dim = TRAINING_CASES[case]
            model = hanvec.train(
                self.ensure_corpus(variant),
                sources.hanvec,
                min_count=min_count,
                dim=dim,
                epochs=_EPOCHS_BY_VARIANT.get(variant),
                discover_terms=variant in _DOMAIN_VARIANTS,
            )
            print(f"{case}: {len(model):,} words", file=sys.stderr)
            model.to_gensim().save(str(sources.gensim))
        return sources

    def _ensure_thesaurus(self, case: str) -> Sources:
        training_case, method = THESAURUS_CASES[case]
        vectors = self.ensure_sources(training_case)
        path = self._directory / case
        if get_artifact_kind(path) is None:
            corpus_path = self.ensure_corpus(TRAINING_CASES[training_case].corpus_variant)
            thesaurus = hanvec.thesaurus(corpus_path, path, method=method, vectors=vectors.hanvec)
            print(f"{case}: {len(thesaurus):,} entries", file=sys.stderr)
        return Sources(path, vectors.gensim)

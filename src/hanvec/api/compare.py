"""The entry point that trains and scores the rows of the JWE paper's tables."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from hanvec.api.context import open_run_context
from hanvec.api.evaluate import score_gold_sets
from hanvec.core.errors import SettingError, StoreError
from hanvec.core.paths import PathLike, is_url
from hanvec.core.progress import Progress
from hanvec.core.types import DeviceName
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import CorpusInput
from hanvec.corpus.options import ReadOptions
from hanvec.evaluation.charts import draw_comparison_chart
from hanvec.evaluation.comparison import Cell, Comparison, iter_cells
from hanvec.evaluation.datasets import NamedGoldSets, read_gold_sets
from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.storage.reader import Artifact, get_artifact_kind, read_artifact
from hanvec.storage.writer import write_atomically
from hanvec.text.normalisation import Normalisation
from hanvec.text.rules import TokenRules
from hanvec.training.checkpoints import compute_digest
from hanvec.training.loop import run_training
from hanvec.training.models.paper_variants import build_variant_settings, select_shared_settings
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables

_ARTIFACT_KIND = "comparison"
_PAPER_GOLD_SETS = ("wordsim-240", "wordsim-297", "analogy-1124")
_MODELS_WITH_NON_COMPOSITIONAL_LIST = ("cwe", "mge")


def _compute_gold_set_digest(gold_sets: NamedGoldSets) -> str:
    """Return the digest of the names and contents. Raises SettingError for synonym classes."""
    named_contents = []
    for name, gold_set in gold_sets:
        if isinstance(gold_set, SynonymClasses):
            raise SettingError(
                f"sets must hold word pairs or analogies, but {name} holds synonym classes"
            )
        named_contents.append((name, gold_set.to_dict()))
    return compute_digest(named_contents)


def _build_conditions(
    corpus: Corpus, settings: Settings, gold_set_digest: str, user_tables: UserTables
) -> dict[str, Any]:
    """Return the values that all rows share, under the keys of the comparison format."""
    conditions = {
        "corpus": corpus.fingerprint,
        "settings": select_shared_settings(settings),
        "gold sets": gold_set_digest,
        "non-compositional list": compute_digest(user_tables.to_dict()),
    }
    if corpus.rules.stop_words:
        conditions["stop words"] = compute_digest(corpus.rules.stop_words)
    return conditions


def _load_completed_rows(
    output_directory: Path, conditions: dict[str, Any]
) -> dict[str, list[Cell]]:
    """Return the rows stored in `output_directory`. Raises StoreError if `conditions` differ."""
    if get_artifact_kind(output_directory) is None:
        return {}
    metadata = read_artifact(output_directory, _ARTIFACT_KIND).metadata
    changed_names = [
        name
        for name in conditions | metadata["conditions"]
        if metadata["conditions"].get(name) != conditions.get(name)
    ]
    if changed_names:
        raise StoreError(
            f"{output_directory} holds a comparison that differs in its "
            f"{' and '.join(changed_names)}; choose another output, or delete it"
        )
    return {label: list(map(Cell.from_dict, cells)) for label, cells in metadata["rows"].items()}


def _write_reports(comparison: Comparison, output_directory: Path) -> None:
    with write_atomically(output_directory / "tables.md") as path:
        path.write_text(comparison.to_markdown(), "utf-8")
    with write_atomically(output_directory / "tables.json") as path:
        path.write_bytes(orjson.dumps(comparison, option=orjson.OPT_INDENT_2))
    with write_atomically(output_directory / "chart.svg") as path:
        draw_comparison_chart(comparison, path)


def compare(
    corpus: CorpusInput | Corpus,
    output: PathLike,
    *,
    sets: Iterable[PathLike] | None = None,
    swap_gradients: bool = False,
    non_compositional: PathLike | None = None,
    device: DeviceName = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Comparison:
    """Train and score the JWE paper's ten models, and write its two tables and a chart.

    Each model's row of scores is saved on completion, and rows that `output` already holds are not
    trained again.

    Args:
        corpus: The text to train on, as for `train`.
        output: The local directory for tables.md, tables.json and chart.svg.
        sets: The names or paths of word-pair and analogy gold sets; None for the paper's three.
        swap_gradients: Add rows for JWE with an undivided gradient and for the baselines with a
            divided one, which is the opposite of the paper's choice.
        non_compositional: A file of words that CWE and MGE train without their characters.
        device: "cpu", "cuda", or "auto", which selects the CPU.
        threads: The thread count; None for all cores.
        progress: The listener for progress events.
        **settings: Overrides of the paper's settings for all rows, and options for reading text, as
            for `train`. `model`, `parts`, `parts_from` and `gradient` cannot be set.

    Returns:
        The scores of all rows, with the conditions that they share.

    Raises:
        SettingError: If an argument is invalid, `output` is a URL, or a set holds synonym classes.
        InputError: If the corpus, a gold set or the word list cannot be read.
        StoreError: If `output` cannot be written, or holds a comparison with other conditions.
        TrainingError: If training diverges, or no line of the corpus has two words.
    """
    if is_url(output):
        raise SettingError("output must be a local directory for a comparison, not a URL")
    read_options = ReadOptions.pop_from_kwargs(settings).disable_default_discovery()
    settings_by_label = build_variant_settings(settings, swap_gradients=swap_gradients)
    cwe_settings = settings_by_label["CWE"]
    user_tables = UserTables.from_files(cwe_settings, None, non_compositional)
    gold_sets = read_gold_sets(sets or _PAPER_GOLD_SETS)
    gold_set_digest = _compute_gold_set_digest(gold_sets)

    with open_run_context(
        output, _ARTIFACT_KIND, threads=threads, device=device, progress=progress
    ) as context:
        assert context.device and context.output_directory
        output_directory = context.output_directory
        if get_artifact_kind(output_directory):
            # The stored rows may be from an earlier release, with its normalisation.
            metadata = read_artifact(output_directory, _ARTIFACT_KIND).metadata
            normalisation = Normalisation.from_metadata({"script": "merge"} | metadata)
            read_options = replace(read_options, base_rules=TokenRules(normalisation))
        encoded_corpus = context.read_corpus(corpus, read_options)
        conditions = _build_conditions(encoded_corpus, cwe_settings, gold_set_digest, user_tables)
        comparison = Comparison(conditions, _load_completed_rows(output_directory, conditions))
        if comparison.rows:
            _write_reports(comparison, output_directory)
        for label, row_settings in settings_by_label.items():
            if label in comparison.rows:
                continue
            uses_tables = row_settings.model in _MODELS_WITH_NON_COMPOSITIONAL_LIST
            row_tables = user_tables if uses_tables else UserTables({}, [])
            model = run_training(
                encoded_corpus, row_settings, row_tables, None, context.device, context.progress
            )
            comparison.rows[label] = list(iter_cells(score_gold_sets(model, gold_sets)))
            del model  # Free its memory before the next row is trained.
            metadata = comparison.to_dict() | encoded_corpus.rules.normalisation.to_metadata()
            context.save_artifact(Artifact(metadata, {}))
            _write_reports(comparison, output_directory)
    return comparison

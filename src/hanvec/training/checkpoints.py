"""Saving the state of an unfinished run inside its output directory, and restoring it."""

import hashlib
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson

from hanvec.core.arrays import iter_slices, release_mapped_pages
from hanvec.core.errors import StoreError
from hanvec.core.warnings import warn_caller
from hanvec.storage.reader import Artifact, get_artifact_kind, read_artifact
from hanvec.storage.writer import CHECKPOINT_PREFIX, lock_output_directory
from hanvec.text.normalisation import Normalisation
from hanvec.training.engines.base import Weights

_ARTIFACT_KIND = "checkpoint"
# The number of hexadecimal digits of the configuration's digest in a checkpoint directory's name.
_DIGEST_LENGTH = 16
_MIN_DEFAULT_INTERVAL_SECONDS = 60.0
# The default interval is at least this multiple of the last save's duration. Saving then takes at
# most 2% of the run, however large the model or slow the disk.
_MIN_INTERVAL_PER_SAVE_DURATION = 50


@dataclass
class TrainingState:
    """The progress of a run. Every field but `epoch_losses` is a total for the current epoch."""

    epoch_losses: list[float] = field(default_factory=list)
    """The mean loss of each completed epoch."""
    batch_count: int = 0
    """The number of completed batches, which is also the index of the next batch."""
    loss_sum: float = 0.0
    prediction_count: float = 0.0
    token_count: int = 0
    elapsed_seconds: float = 0.0

    @property
    def epoch_index(self) -> int:
        """The index of the current epoch, which is also the number of completed epochs."""
        return len(self.epoch_losses)

    def to_dict(self) -> dict[str, Any]:
        """Return the state under the keys of the checkpoint format."""
        return {
            "losses": self.epoch_losses,
            "batch": self.batch_count,
            "loss": self.loss_sum,
            "predictions": self.prediction_count,
            "tokens": self.token_count,
            "seconds": self.elapsed_seconds,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Invert `to_dict`."""
        return cls(
            epoch_losses=fields["losses"],
            batch_count=fields["batch"],
            loss_sum=fields["loss"],
            prediction_count=fields["predictions"],
            token_count=fields["tokens"],
            elapsed_seconds=fields["seconds"],
        )


class CheckpointOptions(NamedTuple):
    """Where and how often a run saves checkpoints."""

    output_directory: Path
    resume: bool
    """Whether it is an error if `output_directory` holds only checkpoints of other runs."""
    interval_seconds: float | None
    """None for the default, which depends on how long saving takes."""


def compute_digest(value: object) -> str:
    """Return the SHA-256 of `value` as JSON. The order of dictionary keys is significant."""
    return hashlib.sha256(orjson.dumps(value)).hexdigest()


def _list_checkpoint_directories(output_directory: Path) -> list[Path]:
    return sorted(output_directory.glob(f"{CHECKPOINT_PREFIX}*"))


def read_checkpoint_normalisation(output_directory: Path) -> Normalisation | None:
    """Return the normalisation of the checkpoint in `output_directory`; None if it has none."""
    for directory in filter(get_artifact_kind, _list_checkpoint_directories(output_directory)):
        metadata = read_artifact(directory, _ARTIFACT_KIND).metadata
        return Normalisation.from_metadata(metadata["conditions"] | metadata)
    return None


def delete_checkpoints(output_directory: Path) -> None:
    """Delete the checkpoints of all runs in `output_directory`, ignoring errors."""
    for directory in _list_checkpoint_directories(output_directory):
        shutil.rmtree(directory, ignore_errors=True)


class Checkpoints:
    """Saves and restores the checkpoint of one run.

    `run_config` holds every value that the run's weights depend on. The checkpoint's directory is
    named by its digest, so a run never overwrites the checkpoint of a different run.
    """

    def __init__(
        self, options: CheckpointOptions, run_config: dict[str, Any], normalisation: Normalisation
    ) -> None:
        self._normalisation = normalisation
        self._options = options
        self._run_config = run_config
        digest = compute_digest(dict(sorted(run_config.items())))[:_DIGEST_LENGTH]
        self._directory = options.output_directory / f"{CHECKPOINT_PREFIX}{digest}"
        self._interval_start_time = time.monotonic()
        self._last_save_seconds = 0.0

    def restore_weights(self, weights: Weights) -> TrainingState | None:
        """Copy the run's checkpoint into `weights` and return its state, or None if it has none.

        Raises StoreError if the checkpoint is corrupt, or if `options.resume` is set and only a
        different run has a checkpoint.
        """
        if not get_artifact_kind(self._directory):
            if self._options.resume:
                self._check_no_other_run()
            return None
        checkpoint = read_artifact(self._directory, _ARTIFACT_KIND, verify=True)
        for name, matrix in weights.to_arrays().items():
            stored_matrix = checkpoint.arrays[name]
            for span in iter_slices(len(matrix)):
                np.copyto(matrix[span], stored_matrix[span])
                release_mapped_pages(stored_matrix)
        return TrainingState.from_dict(checkpoint.metadata["position"])

    def _check_no_other_run(self) -> None:
        """Raise StoreError, naming the differences, if the output directory has any checkpoint."""
        output_directory = self._options.output_directory
        for directory in filter(get_artifact_kind, _list_checkpoint_directories(output_directory)):
            stored_config = read_artifact(directory, _ARTIFACT_KIND).metadata["conditions"]
            changed_names = [
                name for name, value in self._run_config.items() if stored_config.get(name) != value
            ]
            raise StoreError(
                f"the checkpoint in {output_directory} differs from this run in its "
                f"{' and '.join(changed_names)}; use the original values, or restart without resume"
            )

    def is_due(self) -> bool:
        """Return whether the checkpoint interval has elapsed since the last save."""
        interval_seconds = self._options.interval_seconds
        if interval_seconds is None:
            interval_seconds = max(
                _MIN_DEFAULT_INTERVAL_SECONDS,
                _MIN_INTERVAL_PER_SAVE_DURATION * self._last_save_seconds,
            )
        return time.monotonic() - self._interval_start_time >= interval_seconds

    def save(self, state: TrainingState, weights: Weights) -> None:
        """Replace the run's checkpoint atomically with `state` and `weights`.

        A write error is only a warning, because a full disk may have space when the run finishes.
        """
        start_time = time.monotonic()
        metadata = {
            "conditions": self._run_config,
            "position": state.to_dict(),
            **self._normalisation.to_metadata(),
        }
        try:
            with lock_output_directory(self._directory, _ARTIFACT_KIND) as writer:
                writer.write(Artifact(metadata, weights.to_arrays()))
        except StoreError as error:
            warn_caller(f"no checkpoint was saved: {error}")
        self._interval_start_time = time.monotonic()
        self._last_save_seconds = self._interval_start_time - start_time

"""The resources that an entry point opens once and shares among the steps of its run."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hanvec.core.paths import PathLike
from hanvec.core.progress import Progress
from hanvec.core.types import DeviceName
from hanvec.corpus.builder import read_corpus
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import CorpusInput
from hanvec.corpus.options import ReadOptions
from hanvec.parallel.connection import open_executor
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.reader import Artifact
from hanvec.storage.writer import ArtifactWriter, lock_output_directory

if TYPE_CHECKING:
    from hanvec.training.devices import Device


@dataclass(frozen=True)
class RunContext:
    """The output directory, executor, training device and progress listener of one run."""

    writer: ArtifactWriter | None
    """None if the result is not saved."""
    executor: LocalExecutor
    device: "Device | None"
    """None if the run trains no vectors."""
    progress: Progress

    @property
    def output_directory(self) -> Path | None:
        """The local directory for the result and for temporary files, if the result is saved."""
        return self.writer.path if self.writer else None

    def read_corpus(self, corpus: CorpusInput | Corpus, options: ReadOptions) -> Corpus:
        """Return `corpus` in encoded form, tokenising it on the executor unless it is prepared."""
        return read_corpus(corpus, options, self.executor, self.output_directory, self.progress)

    def save_artifact(self, artifact: Artifact) -> None:
        """Write `artifact` to the output directory, if the run has one."""
        if self.writer:
            self.writer.write(artifact)


@contextmanager
def open_run_context(
    output: PathLike | None,
    kind: str,
    *,
    threads: int | None = None,
    ray: str | None = None,
    device: DeviceName | None = None,
    progress: Progress | None = None,
) -> Iterator[RunContext]:
    """Acquire the resources of a run, so that a missing one is reported before any work is done.

    Args:
        output: The directory or URL to lock for the result, or None to save nothing.
        kind: The kind of artifact that the run writes, such as "model".
        threads: The thread count; None for all cores.
        ray: The address of a Ray cluster; None to run locally.
        device: The device to train on; None if the run trains no vectors.
        progress: The listener for progress events.

    Raises:
        StoreError: If `output` cannot be written, is locked, or holds another kind of artifact.
        SettingError: If `threads`, `ray` or `device` is invalid, or the device is unavailable.
        ClusterError: If the cluster cannot be reached.
    """
    with (
        nullcontext() if output is None else lock_output_directory(output, kind) as writer,
        open_executor(ray, threads) as executor,
    ):
        training_device = None
        if device is not None:
            # Imported here because it loads Numba, which `prepare` does not need.
            from hanvec.training.devices import select_device

            training_device = select_device(device, threads, None if ray is None else executor)
        yield RunContext(writer, executor, training_device, progress or Progress())

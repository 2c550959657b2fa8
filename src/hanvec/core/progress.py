"""The progress events of long-running functions. The library itself never prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outline:
    """The corpus statistics and the configuration of a training run."""

    forms: tuple[str, ...]
    """The text formats of the corpus: "raw", "segmented", "tagged" or "conllu"."""
    tokens: int
    """The token count of one epoch: occurrences of vocabulary words, before subsampling."""
    words: int
    """The number of words in the vocabulary."""
    characters: int
    """The number of characters in the vocabulary."""
    components: int
    """The number of components or radicals in the vocabulary."""
    model: str
    """The label of the architecture, such as "JWE+c+p1" or "CBOW"."""
    epochs: int
    """The epoch count of the run, including epochs that a checkpoint has completed."""
    threads: int
    """The training thread count. On a cluster, this is the count for each worker."""
    gpu: str | None
    """The name of the GPU, or None if the run trains on CPUs."""
    workers: int | None
    """The initial worker count on a cluster, or None if the run is local."""
    memory_bytes: int
    """The estimated peak use of host memory."""


@dataclass(frozen=True)
class Epoch:
    """The statistics of one completed training epoch."""

    number: int
    """The epoch number, starting from 1."""
    loss: float
    """The mean negative log-likelihood of one head's prediction, including its negative samples."""
    seconds: float
    """The wall-clock training time of the epoch."""


class Progress:
    """A listener for progress events. Subclass it, and pass an instance as `progress=`.

    The methods of this class do nothing, so override only the ones that you need. They are called
    synchronously, in the process that started the run, with positional arguments. All except
    `trained` are called on the calling thread: the one that called `train`, `prepare` or another
    entry point. An exception that a method raises aborts the run and propagates to the caller.
    """

    def read(self, tokens: int) -> None:
        """Called on the calling thread after each chunk of input has been encoded.

        Args:
            tokens: The token count of the chunk, including line ends. During `import_vectors`, it
                is the number of vectors in the chunk.
        """

    def outlined(self, outline: Outline) -> None:
        """Called on the calling thread once per training run, before the first training step.

        Args:
            outline: The corpus statistics and the configuration of the run.
        """

    def resumed(self, tokens: int) -> None:
        """Called on the calling thread after `outlined`, if the run resumes from a checkpoint.

        Args:
            tokens: The number of tokens trained on before the checkpoint, over all epochs.
        """

    def trained(self, tokens: int) -> None:
        """Called after each training step, or on a cluster after each worker's round of steps.

        A local run calls it concurrently from the training threads, so an override must be
        thread-safe. A run on a cluster calls it on the calling thread.

        Args:
            tokens: The number of corpus tokens trained on, counted before subsampling. It is
                negative when a worker failure discards progress that was already reported.
        """

    def exchanged(self, size: int) -> None:
        """Called on the calling thread after each worker's round of training on a cluster.

        Args:
            size: The number of bytes of weight deltas that the worker sent to the other workers.
        """

    def finished(self, epoch: Epoch) -> None:
        """Called on the calling thread at the end of each training epoch.

        Args:
            epoch: The number, loss and duration of the epoch.
        """

    def began(self, step: str, total: int | None = None) -> None:
        """Called on the calling thread at the start of a step other than reading and training.

        Args:
            step: A description for display, such as "finding neighbours".
            total: The number of tokens that the step will process, or None if it is unknown.
        """

    def advanced(self, tokens: int) -> None:
        """Called on the calling thread after each chunk of the step that `began` last reported.

        It is not called for a step whose `total` is None.

        Args:
            tokens: The token count of the chunk.
        """

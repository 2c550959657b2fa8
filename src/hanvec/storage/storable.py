"""Saving, loading and pickling of objects that are constructed from an `Artifact`."""

from typing import ClassVar, Self

from hanvec.core.paths import PathLike
from hanvec.storage.reader import Artifact, make_corruption_error, read_artifact
from hanvec.storage.writer import lock_output_directory


class Storable:
    """The base class of objects whose stored state is one `Artifact`.

    A subclass's constructor raises LookupError, TypeError or ValueError for an invalid artifact.
    """

    kind: ClassVar[str]
    """The kind that the manifest records, such as "model"."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact

    def __reduce__(self) -> tuple[type[Self], tuple[Artifact]]:
        """Pickle only the artifact, so that the object can be sent to worker processes."""
        return type(self), (self.artifact,)

    def save(self, path: PathLike) -> None:
        """Write this object to a directory, atomically replacing any artifact of the same kind.

        Args:
            path: The output directory or URL. Missing parent directories are created.

        Raises:
            StoreError: If `path` cannot be written, is locked by another run, or is neither empty
                nor an artifact of the same kind.
            SettingError: If `path` is a URL that cannot be accessed.
        """
        with lock_output_directory(path, self.kind) as writer:
            writer.write(self.artifact)

    @classmethod
    def load(cls, path: PathLike, *, verify: bool = False) -> Self:
        """Load an object that `save` wrote.

        Args:
            path: The directory or URL.
            verify: Whether to verify the checksum of every byte. By default, only the size and
                1 MB of samples of each array are verified.

        Returns:
            The object, with its arrays memory-mapped read-only.

        Raises:
            StoreError: If `path` is missing or corrupt, or has another kind or format version.
            SettingError: If `path` is a URL that cannot be accessed.
        """
        artifact = read_artifact(path, cls.kind, verify=verify)
        try:
            return cls(artifact)
        except (LookupError, TypeError, ValueError) as error:
            raise make_corruption_error(path, error) from error

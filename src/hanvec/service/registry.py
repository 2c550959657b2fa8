"""The models and thesauri that a server has loaded."""

from collections.abc import Mapping
from pathlib import Path

from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.service.served_thesaurus import ServedThesaurus
from hanvec.synonyms.expansion.weights import load_weights
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import SimilaritySource, require_source_type


def get_source_name(directory: Path) -> str:
    """Return the name by which requests select the source that is stored in `directory`."""
    return directory.resolve().name


class SourceRegistry:
    """The sources of a server by name. Each is warmed up, so that no request waits for compilation.

    Args:
        sources: The loaded sources by directory. Their names must be unique.
        review_path: A review file for every thesaurus, as in `ServedThesaurus`, or None.
        weights_path: A file of query expansion weights; None for the packaged weights.

    Raises:
        SettingError: If `review_path` is given and no source is a thesaurus.
        InputError: If a review file or the weights file is malformed.
    """

    def __init__(
        self,
        sources: Mapping[Path, SimilaritySource],
        review_path: PathLike | None,
        weights_path: PathLike | None = None,
    ) -> None:
        self.expansion_weights = load_weights(weights_path)
        self._sources: dict[str, SimilaritySource] = {}
        self._thesauri: dict[str, ServedThesaurus] = {}
        for directory, source in sources.items():
            name = get_source_name(directory)
            self._sources[name] = source
            if isinstance(source, Thesaurus):
                path = None if review_path is None else Path(review_path)
                self._thesauri[name] = ServedThesaurus(directory, source, path)
            else:
                source.warm_up()
        if review_path is not None:
            self.get_source_of_type(None, Thesaurus, f"the review file {review_path}")

    @property
    def names(self) -> list[str]:
        """The names of the sources, in the order of registration."""
        return list(self._sources)

    def get_source(self, name: str | None) -> SimilaritySource:
        """Return the source called `name`, or the first source if `name` is None.

        While a thesaurus's review file is malformed, it keeps its last valid verdicts, so that a
        typing error does not stop queries. Raises SettingError if no source has that name.
        """
        name = self.names[0] if name is None else name
        if name not in self._sources:
            raise SettingError(f"source must be one of {', '.join(self.names)}, not {name!r:.40}")
        if name in self._thesauri:
            return self._thesauri[name].get_last_valid_thesaurus()
        return self._sources[name]

    def _resolve_name(
        self, name: str | None, source_type: type[SimilaritySource], operation: str
    ) -> str:
        """Return `name`, or for None the name of the first `source_type`."""
        if name is not None:
            return name
        for source_name, source in self._sources.items():
            if isinstance(source, source_type):
                return source_name
        raise SettingError(
            f"{operation} requires a {source_type.kind}, but none of the served sources "
            f"({', '.join(self.names)}) is one; restart the server with a {source_type.kind}"
        )

    def get_source_of_type[Source: SimilaritySource](
        self, name: str | None, source_type: type[Source], operation: str
    ) -> Source:
        """Return the source called `name`, or the first `source_type` if `name` is None.

        Args:
            name: The name of a source, or None.
            source_type: The class that `operation` requires.
            operation: The subject of the error message, such as "/api/analogy".

        Raises:
            SettingError: If the named source is missing or has another type, or if `name` is None
                and no source has that type.
        """
        source = self.get_source(self._resolve_name(name, source_type, operation))
        return require_source_type(source, source_type, operation)

    def get_served_thesaurus(self, name: str | None, operation: str) -> ServedThesaurus:
        """Return the thesaurus that `get_source_of_type` selects, with its verdict store."""
        name = self._resolve_name(name, Thesaurus, operation)
        if name not in self._thesauri:
            self.get_source_of_type(name, Thesaurus, operation)  # raises the applicable error
        return self._thesauri[name]

"""The user's character decompositions and non-compositional words, which a model stores."""

from dataclasses import dataclass
from typing import Any, Self

from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.text.parts import read_parts_table
from hanvec.text.word_lists import read_words
from hanvec.training.models.settings import Settings
from hanvec.vectors.model import Model


@dataclass(frozen=True)
class UserTables:
    """The optional tables of a training run. A table that the user did not give is empty."""

    parts_by_character: dict[str, list[str]]
    """Decompositions that replace the packaged ones."""
    non_compositional_words: list[str]
    """Words that are trained without their characters, which do not indicate their meaning."""

    @classmethod
    def from_files(
        cls, settings: Settings, parts_table: PathLike | None, non_compositional: PathLike | None
    ) -> Self:
        """Read the tables from the paths `parts_table` and `non_compositional`, where not None.

        Raises SettingError if the model in `settings` cannot use a table, and InputError if a file
        cannot be read or parsed.
        """
        if parts_table is not None and settings.parts == "none":
            raise SettingError(
                f"parts_table requires a model with parts, and {settings.label} has parts='none'"
            )
        if non_compositional is not None and not settings.has_characters:
            raise SettingError(
                f"non_compositional requires a model with characters, not model={settings.model!r}"
            )
        return cls(
            {} if parts_table is None else read_parts_table(parts_table),
            [] if non_compositional is None else read_words(non_compositional),
        )

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """Return the tables that `model` was trained with; an imported model has none."""
        training_data = model.training_data
        if training_data is None:
            return cls({}, [])
        return cls(training_data.parts_table, training_data.non_compositional)

    def to_dict(self) -> dict[str, Any]:
        """Return the tables in the form that checkpoints and comparisons store a digest of."""
        return {
            "parts": dict(sorted(self.parts_by_character.items())),
            "non_compositional": self.non_compositional_words,
        }

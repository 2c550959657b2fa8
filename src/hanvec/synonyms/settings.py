"""The settings of a thesaurus: defaults, the paper preset and valid ranges."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from hanvec.core.errors import SettingError
from hanvec.core.types import ContextSource, Preset, SimilarityMeasure, ThesaurusMethod
from hanvec.core.validation import check_choice, select_overrides, validate_fields

_FIELD_RANGES = {
    "min_count": (1, 10**9),
    "top": (1, 1000),
    "char_weight": (0.01, 100.0),
    "radical_weight": (0.01, 100.0),
    "seed": (0, 2**63 - 1),
}
# The settings that only some methods support.
_METHODS_BY_SETTING = {
    "measure": ("lin", "char", "char-radical"),
    "classes": ("lin", "char", "char-radical"),
    "char_weight": ("char", "char-radical"),
    "radical_weight": ("char-radical",),
}
# Jin et al. include the words that occur more than 100 times.
_PAPER_MIN_COUNT = 101
_PAPER_PRESET: dict[str, Any] = {
    "method": "char-radical",
    "contexts": "dependency",
    "min_count": _PAPER_MIN_COUNT,
    "classes": ("NN", "VV", "VA"),
    "drop_relations": ("dep", "punct", "nummod"),
}
_SMALL_CORPUS_MIN_COUNT = 5
_LARGE_CORPUS_TOKEN_COUNT = 3e7
# Aliases and abbreviations are often rare, so the synonym method has a lower minimum count.
_SYNONYM_MIN_COUNT_DIVISOR = 3
_MAX_SYNONYM_MIN_COUNT = 20


def get_default_min_count(token_count: int) -> int:
    """Return the default `min_count` for a corpus of `token_count` tokens.

    It rises from 5 for a small corpus to the paper's 101 at 30 million tokens.
    """
    scaled_min_count = round(
        _PAPER_MIN_COUNT * float(token_count / _LARGE_CORPUS_TOKEN_COUNT) ** 0.7
    )
    return min(max(scaled_min_count, _SMALL_CORPUS_MIN_COUNT), _PAPER_MIN_COUNT)


@dataclass(frozen=True)
class ThesaurusSettings:
    """The validated settings of a thesaurus. The field names are keys of the stored manifest.

    `contexts` and `min_count` depend on the corpus, and may be None until `resolve_defaults`.
    """

    method: ThesaurusMethod = "synonym"
    contexts: ContextSource | None = None
    measure: SimilarityMeasure = "lin"
    min_count: int | None = None
    top: int = 50
    classes: Sequence[str] = ()
    drop_relations: Sequence[str] = ("punct",)
    char_weight: float = 2.5
    radical_weight: float = 1.2
    seed: int = 1

    def __post_init__(self) -> None:
        validate_fields(
            self, {"method": ThesaurusMethod, "measure": SimilarityMeasure}, _FIELD_RANGES
        )
        check_choice("contexts", self.contexts, ContextSource, optional=True)
        for field_name in ("classes", "drop_relations"):
            labels = getattr(self, field_name)
            if isinstance(labels, str):
                labels = labels.replace(",", " ").split()
            object.__setattr__(self, field_name, list(dict.fromkeys(labels)))

    @property
    def uses_vectors(self) -> bool:
        """Whether the method needs a trained model."""
        return self.method in ("synonym", "blend")

    @classmethod
    def from_preset(cls, preset: Preset | None = None, **keywords: Any) -> Self:
        """Return the defaults or `preset`, overridden by each of `keywords` that is not None.

        Raises SettingError if a keyword is unknown, invalid or incompatible with another setting.
        """
        check_choice("preset", preset, Preset, optional=True)
        overrides = select_overrides(cls, keywords)
        settings = cls(**(_PAPER_PRESET if preset else {}) | overrides)
        for name, methods in _METHODS_BY_SETTING.items():
            is_set = bool(settings.classes) if name == "classes" else name in overrides
            if is_set and settings.method not in methods:
                raise SettingError(
                    f"{name} requires method {' or '.join(methods)}, "
                    f"but method is {settings.method}"
                )
        if "drop_relations" in overrides:
            if settings.contexts == "window":
                raise SettingError(
                    "drop_relations requires dependency contexts, but contexts is window"
                )
            return replace(settings, contexts="dependency")
        return settings

    def resolve_defaults(
        self, token_count: int, *, is_parsed: bool = False, is_tagged: bool = False
    ) -> Self:
        """Return a copy with `contexts` and `min_count` set for a corpus of `token_count` tokens.

        Word classes come from the corpus's tags if `is_tagged`, and otherwise from a parser.
        Raises SettingError if they require a parser but `contexts` is "window".
        """
        requires_parser = bool(self.classes) and not is_tagged
        if requires_parser and self.contexts == "window":
            raise SettingError(
                f"classes={','.join(self.classes)} requires dependency contexts or tagged text "
                "such as 发展/vn, but contexts is window and the corpus has no tags"
            )
        min_count = get_default_min_count(token_count)
        if self.method == "synonym":
            min_count = max(round(min_count / _SYNONYM_MIN_COUNT_DIVISOR), _SMALL_CORPUS_MIN_COUNT)
            min_count = min(min_count, _MAX_SYNONYM_MIN_COUNT)
        return replace(
            self,
            contexts=self.contexts or ("dependency" if is_parsed or requires_parser else "window"),
            min_count=self.min_count or min_count,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the settings as they are stored in the manifest."""
        return asdict(self)

"""Training settings: their defaults, the JWE paper's values, and their valid ranges."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self, get_args

import numpy as np

from hanvec.core.errors import SettingError
from hanvec.core.types import (
    GradientMode,
    ModelName,
    PartKind,
    PartSource,
    Preset,
    ReadoutMode,
    TokenFilter,
)
from hanvec.core.validation import MAX_DIM, check_choice, select_overrides, validate_fields

_GENSIM_ALIASES = {"vector_size": "dim", "alpha": "lr"}

_FIELD_RANGES = {
    "dim": (1, MAX_DIM),
    "window": (1, 100),
    "negative": (1, 100),
    "share_negatives": (1, 32),
    "sample": (0.0, 1.0),
    "min_count": (1, 10**9),
    "epochs": (1, 10**4),
    "lr": (1e-6, 100.0),
    "word_gain": (0.0, 100.0),
    "seed": (0, 2**63 - 1),
}
_FIELD_CHOICES = {
    "model": ModelName,
    "parts": PartKind,
    "parts_from": PartSource,
    "gradient": GradientMode,
    "readout": ReadoutMode,
    "tokens": TokenFilter,
}
# The settings that only one model accepts.
_REQUIRED_MODEL_BY_FIELD = {
    "parts": "jwe",
    "parts_from": "jwe",
    "word_gain": "jwe",
    "char_positions": "cwe",
}

_PAPER_PRESET: dict[str, Any] = {"epochs": 100, "tokens": "han"}
_BASELINE_DEFAULTS: dict[str, dict[str, Any]] = {
    "cbow": {"parts": "none"},
    "skipgram": {"parts": "none"},
    "cwe": {"parts": "none"},
    "mge": {"parts": "radicals", "parts_from": "target"},
}
_TUNED_JWE_DEFAULTS: dict[str, Any] = {
    "parts_from": "target",
    "window": 8,
    "sample": None,
    "lr": 0.075,
    "word_gain": 3.0,
    "readout": "blend",
}
# Pairs of (corpus token count, default epochs), interpolated on log-log axes. On a small corpus,
# more epochs than these overfit.
_EPOCHS_BY_TOKEN_COUNT = [(1e4, 100), (1e5, 20), (1e7, 20), (1e9, 4), (1e10, 2)]
_DEFAULT_SAMPLE = 2e-5
# The default `sample` is raised until it corresponds to at least this many occurrences.
_MIN_SUBSAMPLING_THRESHOLD_COUNT = 100


@dataclass(frozen=True)
class Settings:
    """Every parameter that determines a model's vectors, except the corpus and the user's tables.

    The fields are the keywords of `hanvec.train`, which documents them, and are stored in the
    manifest. The field defaults are the JWE paper's; `from_preset` returns hanvec's. `sample` and
    `epochs` may be None until `resolve_defaults` derives them from the corpus size.

    Raises SettingError if a value is out of range or is not one of its choices.
    """

    model: ModelName = "jwe"
    parts: PartKind = "components"
    parts_from: PartSource = "both"
    char_positions: bool = False
    dim: int = 200
    window: int = 5
    negative: int = 10
    share_negatives: int = 4
    sample: float | None = 1e-4
    min_count: int = 5
    tokens: TokenFilter = "words"
    epochs: int | None = None
    lr: float = 0.025
    word_gain: float = 1.0
    gradient: GradientMode = "divided"
    readout: ReadoutMode = "plain"
    seed: int = 1

    def __post_init__(self) -> None:
        validate_fields(self, _FIELD_CHOICES, _FIELD_RANGES)

    @property
    def divides_gradient(self) -> bool:
        return self.gradient == "divided"

    @property
    def has_characters(self) -> bool:
        """Whether the model trains input rows for characters."""
        return self.model not in ("cbow", "skipgram")

    @property
    def label(self) -> str:
        """The model's name in the notation of the JWE paper, such as JWE+c+p3."""
        if self.model != "jwe":
            name = "skip-gram" if self.model == "skipgram" else self.model.upper()
            return f"{name}+P" if self.char_positions else name
        if self.parts == "none":
            return "JWE-n"
        source_number = get_args(PartSource).index(self.parts_from) + 1
        return f"JWE+{self.parts[0]}+p{source_number}"

    @classmethod
    def from_preset(cls, preset: Preset | None = None, **overrides: Any) -> Self:
        """Return the defaults of `preset` for the model in `overrides`, with `overrides` applied.

        Raises SettingError if `preset` or an override is invalid.
        """
        check_choice("preset", preset, Preset, optional=True)
        model: ModelName = overrides.get("model") or "jwe"
        check_choice("model", model, ModelName)
        if model == "jwe":
            model_defaults = {} if preset else _TUNED_JWE_DEFAULTS
        else:
            model_defaults = {"gradient": "undivided"} | _BASELINE_DEFAULTS[model]
        preset_defaults = _PAPER_PRESET if preset else {}
        return cls(model, **model_defaults, **preset_defaults).apply_overrides(**overrides)

    def apply_overrides(self, **overrides: Any) -> Self:
        """Return a copy with each override that is not None. gensim's names are accepted.

        Raises SettingError if an override is unknown, is invalid, or belongs to another model.
        """
        overrides = {
            _GENSIM_ALIASES.get(name, name): value
            for name, value in overrides.items()
            if value is not None
        }
        for name, value in select_overrides(self, overrides).items():
            required_model = _REQUIRED_MODEL_BY_FIELD.get(name, self.model)
            if required_model != self.model and value != getattr(self, name):
                raise SettingError(
                    f"{name}={value!r} requires model={required_model!r}, not {self.model!r}"
                )
        return replace(self, **overrides)

    def resolve_defaults(self, token_count: int) -> Self:
        """Return a copy in which `epochs` and `sample`, if None, are derived from `token_count`.

        A smaller corpus gets more epochs and a higher subsampling threshold.
        """
        log_token_counts, log_epochs = np.log(_EPOCHS_BY_TOKEN_COUNT).T
        interpolated_log_epochs = np.interp(np.log(token_count), log_token_counts, log_epochs)
        default_epochs = round(float(np.exp(interpolated_log_epochs)))
        min_sample = _MIN_SUBSAMPLING_THRESHOLD_COUNT / token_count
        default_sample = min(max(_DEFAULT_SAMPLE, min_sample), 1.0)
        return replace(
            self,
            epochs=self.epochs or default_epochs,
            sample=default_sample if self.sample is None else self.sample,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the settings by keyword, as manifests store them."""
        return asdict(self)

"""The model variants that the JWE paper compares, one for each row of its tables."""

from typing import Any

from hanvec.core.errors import SettingError
from hanvec.training.models.settings import Settings

_BASELINE_VARIANTS = [{"model": model} for model in ("cbow", "cwe", "mge")]
_PAPER_VARIANTS = [
    *_BASELINE_VARIANTS,
    *(
        {"parts": parts, "parts_from": source}
        for parts in ("components", "radicals")
        for source in ("context", "target", "both")
    ),
    {"parts": "none"},
]
# The paper divides JWE's gradient and not that of the baselines. These variants do the opposite.
_SWAPPED_GRADIENT_VARIANTS = [
    *(variant | {"gradient": "divided"} for variant in _BASELINE_VARIANTS),
    *({"parts": parts, "gradient": "undivided"} for parts in ("components", "none")),
]
_VARIANT_FIELDS = {"model", "parts", "parts_from", "gradient"}


def build_variant_settings(
    overrides: dict[str, Any], *, swap_gradients: bool
) -> dict[str, Settings]:
    """Return the paper's settings with `overrides` applied, for each variant by its row label.

    `swap_gradients` adds five variants with the other kind of gradient. Raises SettingError if an
    override is invalid, or is one of the settings that distinguish the variants.
    """
    if reserved_names := sorted(_VARIANT_FIELDS & overrides.keys()):
        raise SettingError(
            f"{', '.join(reserved_names)} cannot be set, because each row of the comparison "
            "has its own value"
        )
    variants = _PAPER_VARIANTS + (_SWAPPED_GRADIENT_VARIANTS if swap_gradients else [])
    settings_by_label = {}
    for variant in variants:
        settings = Settings.from_preset("paper", **variant, **overrides)
        label = f"{settings.label} {settings.gradient}" if "gradient" in variant else settings.label
        settings_by_label[label] = settings
    return settings_by_label


def select_shared_settings(settings: Settings) -> dict[str, Any]:
    """Return, by keyword, the values of `settings` that are the same in every variant."""
    return {
        name: value for name, value in settings.to_dict().items() if name not in _VARIANT_FIELDS
    }

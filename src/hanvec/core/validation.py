"""Validation of settings. Each error message names the setting, its value and the valid values."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, get_args

from hanvec.core.errors import SettingError

MAX_THREADS = 1024
MAX_DIM = 4096


def check_range(name: str, value: Any, minimum: float, maximum: float) -> None:
    """Raise SettingError unless `value`, of the setting `name`, is from `minimum` to `maximum`.

    Both bounds are inclusive. If `minimum` is an `int`, `value` must be an integer.
    """
    if isinstance(minimum, int):
        has_valid_type = isinstance(value, Integral)
        type_description = "an integer"
    else:
        has_valid_type = isinstance(value, Real)
        type_description = "a number"
    if not has_valid_type or isinstance(value, bool) or not minimum <= value <= maximum:
        raise SettingError(
            f"{name} must be {type_description} from {minimum:,} to {maximum:,}, not {value!r}"
        )


def check_choice(name: str, value: object, literal_type: object, *, optional: bool = False) -> None:
    """Raise SettingError unless `value`, of the setting `name`, is a member of `literal_type`.

    If `optional` is true, None is also valid.
    """
    if optional and value is None:
        return
    if value not in (choices := get_args(literal_type)):
        raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def resolve_thread_count(threads: int | None) -> int:
    """Return the setting `threads`, or for None the number of cores available to this process.

    The default respects CPU affinity and a container's CPU quota. Raises SettingError if `threads`
    is not an integer from 1 to `MAX_THREADS`.
    """
    if threads is None:
        from loky import cpu_count

        return int(cpu_count())
    check_range("threads", threads, 1, MAX_THREADS)
    return int(threads)


def validate_fields(
    settings: object, choices: Mapping[str, object], ranges: Mapping[str, tuple[float, float]]
) -> None:
    """Validate the fields of a frozen dataclass, and convert its numbers to built-in types.

    NumPy scalars are converted because they cannot be written to a manifest.

    Args:
        settings: The instance. A numeric field may be None, for a value that is resolved later.
        choices: The `Literal` type of each enumerated field.
        ranges: The inclusive bounds of each numeric field. Their type is the field's type.

    Raises:
        SettingError: If a value is not one of its choices, or is out of range.
    """
    for name, literal_type in choices.items():
        check_choice(name, getattr(settings, name), literal_type)
    for name, (minimum, maximum) in ranges.items():
        value = getattr(settings, name)
        if value is not None:
            check_range(name, value, minimum, maximum)
            object.__setattr__(settings, name, type(minimum)(value))


def select_overrides(settings_type: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the items of `keywords` that are not None.

    Raises:
        SettingError: If one of them is not a field of the dataclass `settings_type`.
    """
    overrides = {name: value for name, value in keywords.items() if value is not None}
    field_names = [field.name for field in fields(settings_type)]
    for name in overrides:
        if name not in field_names:
            raise SettingError(
                f"{name} is not a setting; the settings are {', '.join(field_names)}"
            )
    return overrides

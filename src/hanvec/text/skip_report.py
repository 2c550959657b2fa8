"""The account of input that is not read. Each part of an input is either read or recorded here."""

import logging
from dataclasses import dataclass, field
from typing import Literal, Self

from hanvec.core.errors import InputError
from hanvec.core.warnings import warn_caller

_MAX_LISTED_LOCATIONS = 20

Severity = Literal["invalid", "warning", "info"]
"""Whether skipped input is malformed, is valid text that the user may expect, or is neither."""


@dataclass
class _Entry:
    severity: Severity
    detail: str
    """For invalid input, the first defect. Otherwise, the remedy, if there is one."""
    unit: str = ""
    count: int = 0
    locations: list[str] = field(default_factory=list)
    """The first few locations."""


@dataclass
class SkipReport:
    """The amount of skipped input, by cause. A cause is a plural noun phrase."""

    skips_bad_lines: bool = False
    """If false, `reject` raises an error."""
    _entry_by_cause: dict[str, _Entry] = field(default_factory=dict)

    def _add_entry(self, cause: str, new_entry: _Entry) -> None:
        entry = self._entry_by_cause.setdefault(
            cause, _Entry(new_entry.severity, new_entry.detail, new_entry.unit)
        )
        if new_entry.severity == "warning":
            entry.severity = "warning"
        entry.count += new_entry.count
        for location in new_entry.locations:
            if len(entry.locations) <= _MAX_LISTED_LOCATIONS and location not in entry.locations:
                entry.locations.append(location)

    def reject(
        self,
        cause: str,
        location: str,
        defect: str,
        remedy: str,
        count: int = 1,
        unit: str = "line",
    ) -> None:
        """Record `count` malformed lines or other units, the first of which has `defect`.

        Raises InputError, with `location`, `defect` and `remedy`, unless `skips_bad_lines` is true.
        """
        if not self.skips_bad_lines:
            raise InputError(f"{location}: {defect}; {remedy}")
        self._add_entry(cause, _Entry("invalid", defect, unit, count, [location]))

    def record(
        self, cause: str, location: str, severity: Severity, remedy: str = "", count: int = 1
    ) -> None:
        """Record `count` files, values or rows at `location` that are skipped without an error."""
        self._add_entry(cause, _Entry(severity, remedy, count=count, locations=[location]))

    def merge(self, other: Self) -> None:
        """Add the entries of `other`, which covers later input."""
        for cause, entry in other._entry_by_cause.items():
            self._add_entry(cause, entry)

    def get_counts(self) -> dict[str, int]:
        """Return the count of each cause."""
        return {cause: entry.count for cause, entry in self._entry_by_cause.items()}

    def _format_entry(self, cause: str) -> str:
        entry = self._entry_by_cause[cause]
        if entry.severity == "invalid":
            noun = entry.unit if entry.count == 1 else f"{entry.unit}s"
            return (
                f"skipped {entry.count:,} bad {noun}; "
                f"the first was {entry.locations[0]}: {entry.detail}"
            )
        locations = entry.locations[:_MAX_LISTED_LOCATIONS]
        if len(entry.locations) > len(locations):
            locations.append("...")
        remedy = f"; {entry.detail}" if entry.detail else ""
        return f"skipped {cause}: {entry.count:,} ({', '.join(locations)}){remedy}"

    def format_summary(self) -> str:
        """Return all the entries in one line."""
        return "; ".join(map(self._format_entry, self._entry_by_cause))

    def emit_messages(self) -> None:
        """Log each entry, or warn of it if it may be text that the user expects in the corpus."""
        for cause, entry in self._entry_by_cause.items():
            if entry.severity == "info":
                logging.getLogger(__name__).info(self._format_entry(cause))
            else:
                warn_caller(self._format_entry(cause))

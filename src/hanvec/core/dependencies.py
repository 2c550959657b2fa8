"""The remedy that error messages give for a missing optional dependency."""


def format_install_hint(extra: str) -> str:
    """Return the instruction that installs `extra`. hanvec is installed from a clone, not PyPI."""
    return f"in hanvec's directory, run: pip install '.[{extra}]'"

"""One-line messages for failures of the environment, such as a full disk or a memory limit."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from hanvec.core.errors import HanvecError, StoreError, describe_error

# How the dynamic loader, the thread library, LLVM and loky report a failed allocation.
_OUT_OF_MEMORY_PATTERN = re.compile(
    r"failed to map segment|can(not|'t) (allocate memory|start new thread)|out of memory|bad_alloc"
    r"|worker process .* unexpectedly terminated",
    re.IGNORECASE,
)


class GuardedOutput:
    """A proxy for standard output that raises StoreError if a write fails."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Otherwise the interpreter flushes the buffer again on exit, and reports that too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has finished.
                sys.exit(1)
            raise StoreError(f"cannot write standard output: {describe_error(error)}") from error

    def write(self, text: str) -> int:
        with self._translate_errors():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._translate_errors():
            self._stream.flush()


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Return whether `error`, or an error that it wraps, is a failed allocation."""
    while error:
        is_errno = isinstance(error, OSError) and error.errno == errno.ENOMEM
        if isinstance(error, MemoryError) or is_errno or _OUT_OF_MEMORY_PATTERN.search(str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False


def describe_failure(error: Exception) -> str | None:
    """Return the message for `error`, or None if it is a bug, which needs its traceback."""
    if isinstance(error, HanvecError):
        return str(error)
    if _is_out_of_memory(error):
        return (
            f"out of memory ({describe_error(error):.200}); raise the memory limit, or reduce "
            "--dim, --threads or the size of the vocabulary"
        )
    if isinstance(error, OSError):
        return ": ".join(map(str, filter(None, [error.filename, describe_error(error)])))
    return None

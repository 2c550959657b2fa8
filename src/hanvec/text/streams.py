"""Adapters for byte streams that may not be seekable, such as pipes and HTTP responses."""

import io
from typing import IO, cast

from hanvec.core.errors import HanvecError, InputError, describe_error

HEAD_BYTES = 1 << 16


class SourceStream(io.RawIOBase):
    """A stream that needs only `source.read`, and raises InputError if that fails.

    A failed disk or connection is thereby distinguished from a corrupt archive.
    """

    def __init__(self, source: IO[bytes], display_name: str) -> None:
        self._source = source
        self._display_name = display_name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._source.read(len(buffer))
        except Exception as error:  # Each protocol has its own exception types.
            raise InputError(
                f"cannot read {self._display_name}: {describe_error(error)}"
            ) from error
        buffer[: len(data)] = data
        return len(data)


class PeekableStream(io.RawIOBase):
    """A decompressed stream that exposes its first bytes as `head` without consuming them."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self.read_error = ""
        """The message of the exception that ended the stream; empty if there was none."""
        self.head = b""
        while data := self._read_source(HEAD_BYTES - len(self.head)):
            self.head += data
        self._unread_head = io.BytesIO(self.head)

    def _read_source(self, max_bytes: int) -> bytes:
        """Read up to `max_bytes`, treating a decompression error as the end of the stream.

        The lines before a corrupt region can then be read and counted before it is reported.
        """
        if self.read_error:
            return b""
        try:
            return cast(io.BufferedReader, self._source).read1(max_bytes)
        except (HanvecError, MemoryError):
            raise
        except Exception as error:  # Each decompressor raises its own exception types.
            self.read_error = describe_error(error)
            return b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._unread_head.read(len(buffer)) or self._read_source(len(buffer))
        buffer[: len(data)] = data
        return len(data)

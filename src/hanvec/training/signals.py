"""Deferring SIGINT (Ctrl-C) and SIGTERM until the weights can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_DEFERRED_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def defer_signals(enabled: bool = True) -> Iterator[list[int]]:
    """Record the first SIGINT or SIGTERM in the yielded list, and raise it again on exit.

    A second signal is handled immediately. Nothing is deferred if `enabled` is false, or outside
    the main thread.
    """
    pending_signals: list[int] = []
    if not enabled or threading.current_thread() is not threading.main_thread():
        yield pending_signals
        return
    # An ignored signal stays ignored. None is a non-Python handler, which cannot be restored.
    original_handlers = {
        signal_number: signal.getsignal(signal_number)
        for signal_number in _DEFERRED_SIGNALS
        if signal.getsignal(signal_number) not in (None, signal.SIG_IGN)
    }

    def restore_handlers() -> None:
        for signal_number, handler in original_handlers.items():
            signal.signal(signal_number, handler)

    def record_signal(signal_number: int, _frame: FrameType | None) -> None:
        pending_signals.append(signal_number)
        restore_handlers()

    for signal_number in original_handlers:
        signal.signal(signal_number, record_signal)
    try:
        yield pending_signals
    finally:
        restore_handlers()
    for pending_signal in pending_signals:
        signal.raise_signal(pending_signal)

"""The decorators that compile hanvec's kernels with Numba."""

import logging
from collections.abc import Callable
from typing import Any, cast

from numba import njit
from numba.core import event

from hanvec.numeric.kernel_cache import enable_caching

# `_nrt=False` disables Numba's runtime. Kernels then cannot allocate arrays, and update no
# reference counts, for which threads would contend.
_COMMON_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_INLINE_OPTIONS = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _CompileLogger(event.Listener):
    """Logs each compilation of a hanvec function. Loading from the cache triggers no event."""

    def on_start(self, compile_event: Any) -> None:
        if compile_event.data["dispatcher"].py_func.__module__.startswith("hanvec."):
            logging.getLogger(__name__).info("compiling   for this machine; later runs skip this")

    def on_end(self, compile_event: Any) -> None:
        pass


event.register("numba:compile", _CompileLogger())


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile `function` on its first call, and cache the machine code on disk.

    `options` are passed to `numba.njit`. A change to the module of `function`, or to any hanvec
    module that it imports directly or indirectly, invalidates the cache.
    """
    dispatcher = njit(**_COMMON_OPTIONS, **options)(function)
    enable_caching(dispatcher, function)
    return cast(Function, dispatcher)


def reduction_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` as a `kernel` whose sums may be reordered, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Inline `function` into the kernels that call it, so that its values stay in registers.

    The result cannot be called from Python.
    """
    return cast(Function, njit(**_INLINE_OPTIONS, **_COMMON_OPTIONS)(function))

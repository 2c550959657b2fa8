"""The memory that this process can still allocate."""

from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP_LIMIT_PATH = Path("/sys/fs/cgroup/memory.max")
# LLVM aborts the process if an allocation fails while it compiles a kernel.
_COMPILER_RESERVE_BYTES = 1 << 28


def get_available_bytes() -> int:
    """Return the free memory, or less under `ulimit -v` or a container's limit."""
    process = psutil.Process()
    usage = process.memory_info()
    limits = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS"):
        address_limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_limit != psutil.RLIM_INFINITY:
            limits.append(address_limit - usage.vms - _COMPILER_RESERVE_BYTES)
    # The file is missing outside a container, and contains "max" if there is no limit.
    with suppress(OSError, ValueError):
        limits.append(int(_CGROUP_LIMIT_PATH.read_text()) - (usage.rss - usage.shared))
    return max(0, int(min(limits)))

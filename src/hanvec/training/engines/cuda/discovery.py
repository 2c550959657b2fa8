"""Detection of a usable GPU. PyTorch is imported only if an NVIDIA driver is installed."""

import ctypes
import os
import subprocess

from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import SettingError

_MIN_COMPUTE_CAPABILITY = (8, 0)
_MIN_TRITON_VERSION = (3, 6)
INTERPRETER_NAME = "Triton's interpreter"
_INSTALL_HINT = format_install_hint("cuda")


def _make_requirement_error(requirement: str) -> SettingError:
    return SettingError(f"device='cuda' requires {requirement}")


def _format_version(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def find_gpu() -> str:
    """Return the name of the GPU to train on, or `INTERPRETER_NAME` if TRITON_INTERPRET=1.

    Raises SettingError, naming the missing requirement, if the CUDA engine cannot run.
    """
    is_interpreted = os.environ.get("TRITON_INTERPRET") == "1"
    try:
        if not is_interpreted:
            ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise _make_requirement_error(
            "Linux, an NVIDIA GPU and its driver, but libcuda.so.1 was not found"
        ) from error
    try:
        import torch
        import triton
    except ImportError as error:
        raise _make_requirement_error(f"PyTorch and Triton; {_INSTALL_HINT}") from error
    if tuple(map(int, triton.__version__.split(".")[:2])) < _MIN_TRITON_VERSION:
        raise _make_requirement_error(
            f"Triton {_format_version(_MIN_TRITON_VERSION)} or later, not {triton.__version__}; "
            f"{_INSTALL_HINT}"
        )
    if is_interpreted:
        return INTERPRETER_NAME
    if not (torch.version.cuda and torch.cuda.is_available()):
        raise _make_requirement_error(f"a GPU, but PyTorch {torch.__version__} detects none")
    gpu_name: str = torch.cuda.get_device_name()
    capability = torch.cuda.get_device_capability()
    if capability < _MIN_COMPUTE_CAPABILITY:
        raise _make_requirement_error(
            f"compute capability {_format_version(_MIN_COMPUTE_CAPABILITY)} or later, "
            f"but the {gpu_name} has {_format_version(capability)}"
        )
    try:
        triton.runtime.driver.active.get_current_target()
    except (RuntimeError, subprocess.CalledProcessError) as error:
        raise _make_requirement_error(
            "a C compiler and Python's header files, to build Triton's launcher"
        ) from error
    return gpu_name

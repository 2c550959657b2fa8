"""Markers for tests that need an optional dependency, an external program or a GPU.

Without a GPU, importing this module enables Triton's interpreter, so that the CUDA kernels run on
the CPU. It must therefore be imported before Triton.
"""

import os
from importlib.util import find_spec

import pytest

import hanvec
from hanvec.training.engines.cuda.discovery import INTERPRETER_NAME, find_gpu

# CI installs every dependency and sets this variable, so that a missing one fails its tests.
SKIPS_ARE_DISABLED = bool(os.environ.get("HANVEC_TEST_ALL"))

try:
    HAS_GPU = find_gpu() != INTERPRETER_NAME
except hanvec.HanvecError:
    HAS_GPU = False
    os.environ["TRITON_INTERPRET"] = "1"


def skip_unless(is_available, dependency):
    """Return a marker that skips a test unless `is_available` or HANVEC_TEST_ALL is set.

    `dependency` names the missing requirement in the skip reason.
    """
    should_skip = not (is_available or SKIPS_ARE_DISABLED)
    return pytest.mark.skipif(should_skip, reason=f"requires {dependency}")


requires_triton = skip_unless(find_spec("triton"), "Triton")

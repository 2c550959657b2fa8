"""Weight matrices on the GPU, each with a host copy that is synchronised only on request."""

import numpy as np
import torch

from hanvec.training.engines.cuda.kernel_config import get_row_stride
from hanvec.training.models.plan import Plan


def estimate_weight_bytes(plan: Plan, dim: int) -> int:
    """Return the size of the input and output matrices, on the GPU or on the host."""
    return np.float32().nbytes * get_row_stride(dim) * (plan.word_count + plan.input_row_count)


class MirroredMatrix:
    """A zero-initialised float32 matrix that exists both on `device` and on the host.

    `device_tensor` has padded rows. `host_array` is a view with shape (`row_count`, `dim`).
    """

    def __init__(self, row_count: int, dim: int, device: torch.device) -> None:
        self._host_tensor = torch.zeros((row_count, get_row_stride(dim)))
        self.host_array = self._host_tensor.numpy()[:, :dim]
        self.device_tensor = torch.zeros_like(self._host_tensor, device=device)

    def copy_to_host(self) -> None:
        self._host_tensor.copy_(self.device_tensor)

    def copy_to_device(self) -> None:
        self.device_tensor.copy_(self._host_tensor)

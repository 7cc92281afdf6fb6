"""`fluid.core` is `base.core`, with the names that only 1.x had there."""

from .. import _C, device
from ..base.core import *  # noqa: F403

CUDAPinnedPlace = device.CUDAPinnedPlace
get_cuda_device_count = device.cuda.device_count
Tensor = VarBase = _C.Tensor
LoDTensorArray = list
EnforceNotMet = Exception  # each failure of an op has one of Python's own types


def is_compiled_with_npu() -> bool:
    """False: umiak has no path for Ascend's devices."""
    return False


def _set_eager_deletion_mode(threshold: float, fraction: float, fast_mode: bool) -> None:
    """A hint for when to free memory. Every run releases each value after its last use."""

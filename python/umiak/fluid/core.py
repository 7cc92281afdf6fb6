"""`fluid.core` is `base.core`, with the names that only 1.x had there."""

from .._C import Tensor
from ..base.core import *  # noqa: F403
from ..device import CUDAPinnedPlace, Place
from ..device.cuda import device_count as get_cuda_device_count

VarBase = Tensor
LoDTensorArray = list
EnforceNotMet = Exception  # each failure of an op has one of Python's own types

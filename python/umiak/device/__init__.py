"""Places, and what this build can use."""

from . import cuda
from .counts import counters
from .cuda import device_count, empty_cache, is_available
from .places import (
    CPUPlace,
    CUDAPinnedPlace,
    CUDAPlace,
    CustomPlace,
    IPUPlace,
    Place,
    PlaceLike,
    XPUPlace,
    as_place,
    device_guard,
    get_device,
    set_device,
    synchronize,
)
from .places import device_guard as device
from .support import (
    get_all_custom_device_type,
    get_all_device_type,
    get_available_custom_device,
    get_available_device,
    get_cudnn_version,
    is_bf16_supported,
    is_compiled_with_cinn,
    is_compiled_with_cuda,
    is_compiled_with_custom_device,
    is_compiled_with_distribute,
    is_compiled_with_ipu,
    is_compiled_with_rocm,
    is_compiled_with_xpu,
)

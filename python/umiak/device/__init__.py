"""Places, and what this build can use."""

import atexit as _atexit
import os as _os
import sys as _sys

from .. import _C
from . import cuda
from .counts import counters
from .cuda import device_count, is_available
from .memory import (
    empty_cache,
    get_device_capability,
    get_device_name,
    get_device_properties,
    max_memory_allocated,
    max_memory_reserved,
    memory_allocated,
    memory_reserved,
    reset_max_memory_allocated,
    reset_max_memory_reserved,
    reset_peak_memory_stats,
)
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
from .streams import Event, Stream, current_stream, set_stream, stream_guard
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

_C.set_package_path(b":".join(_os.fsencode(path) for path in _sys.path if _os.path.isabs(path)))
_atexit.register(_C.finish_devices)

"""Mixed precision.

On the CPU, as in Paddle, none of this has any effect: half types are slower there than float32.
`cast_on_cpu()`, or the environment variable `UMIAK_AMP=1`, makes it act as on an accelerator.
"""

from .casting import (
    auto_cast,
    autocast,
    cast_on_cpu,
    get_autocast_cpu_dtype,
    get_autocast_dtype,
    get_autocast_gpu_dtype,
    is_autocast_enabled,
    is_bfloat16_supported,
    is_float16_supported,
)
from .decoration import decorate
from .grad_scaler import GradScaler

__all__ = [
    "GradScaler",
    "auto_cast",
    "autocast",
    "cast_on_cpu",
    "decorate",
    "get_autocast_cpu_dtype",
    "get_autocast_dtype",
    "get_autocast_gpu_dtype",
    "is_autocast_enabled",
    "is_bfloat16_supported",
    "is_float16_supported",
]

"""umiak: a small, fast tensor and deep-learning framework with PaddlePaddle's API."""

import os as _os
import typing as _typing

import numpy as _numpy  # it loads a tenth slower from deep in a chain of imports

from . import _namespace  # first, since it equips the modules that follow

# isort: split
from . import version
from ._alias import install_as_paddle
from ._C import Size
from .autograd import enable_grad, grad, is_grad_enabled, no_grad, set_grad_enabled
from .device import (
    CPUPlace,
    CUDAPinnedPlace,
    CUDAPlace,
    CustomPlace,
    IPUPlace,
    XPUPlace,
    get_cudnn_version,
    get_device,
    is_compiled_with_cinn,
    is_compiled_with_cuda,
    is_compiled_with_custom_device,
    is_compiled_with_distribute,
    is_compiled_with_ipu,
    is_compiled_with_rocm,
    is_compiled_with_xpu,
    set_device,
)
from .framework.dtypes import (
    bfloat16,
    complex64,
    complex128,
    dtype,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from .framework.dtypes import bool_ as bool
from .framework.flags import disable_signal_handler, get_flags, set_flags
from .framework.parameter import ParamAttr, create_parameter
from .framework.program import disable_static, enable_static, in_dynamic_mode
from .framework.program import legacy_data as data
from .tensor import *

# Clients compare it, so it is the version of the Paddle API. umiak's own is version.umiak.
__version__ = version.full_version

_namespace.defer(
    __name__,
    [
        "amp",
        "base",
        "callbacks",
        "compat",
        "dataset",
        "distributed",
        "fluid",
        "geometric",
        "hapi",
        "inference",
        "io",
        "jit",
        "linalg",
        "metric",
        "nn",
        "optimizer",
        "pir_utils",
        "profiler",
        "ragged",
        "reader",
        "regularizer",
        "runtime",
        "static",
        "text",
        "vision",
    ],
    DataParallel="distributed",
    LazyGuard="framework.parameter",
    Model="hapi",
    adaptive_avg_pool1d="nn.functional",
    autocast="amp",
    batch="io.readers",
    conv1d="nn.functional",
    conv2d="nn.functional",
    conv3d="nn.functional",
    flops="hapi",
    get_autocast_cpu_dtype="amp",
    get_autocast_dtype="amp",
    get_autocast_gpu_dtype="amp",
    group_norm="nn.functional",
    is_autocast_enabled="amp",
    layer_norm="nn.functional",
    load="framework.io",
    save="framework.io",
    summary="hapi",
)

if _os.environ.get("UMIAK_DEVICE"):
    set_device(_os.environ["UMIAK_DEVICE"])

if _os.environ.get("UMIAK_ERA"):
    from ._eras import choose as _choose_era

    _choose_era(_os.environ["UMIAK_ERA"])

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...

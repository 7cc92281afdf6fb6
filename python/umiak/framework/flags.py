"""Paddle's global flags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .. import _C

RETAIN_ALL = "FLAGS_retain_grad_for_all_tensor"

# These only tune Paddle's own allocator, kernels and logs. umiak is deterministic regardless.
_HINTS: dict[str, Any] = {
    "FLAGS_allocator_strategy": "auto_growth",
    "FLAGS_benchmark": False,
    "FLAGS_call_stack_level": 1,
    "FLAGS_check_nan_inf_level": 0,
    "FLAGS_conv_workspace_size_limit": 512,
    "FLAGS_cpu_deterministic": False,
    "FLAGS_cudnn_batchnorm_spatial_persistent": False,
    "FLAGS_cudnn_deterministic": False,
    "FLAGS_cudnn_exhaustive_search": False,
    "FLAGS_eager_delete_scope": True,
    "FLAGS_eager_delete_tensor_gb": 0.0,
    "FLAGS_embedding_deterministic": 0,
    "FLAGS_enable_cublas_tensor_op_math": False,
    "FLAGS_enable_parallel_graph": False,
    "FLAGS_enable_pir_api": False,
    "FLAGS_enable_pir_in_executor": False,
    "FLAGS_fast_eager_deletion_mode": True,
    "FLAGS_fraction_of_cpu_memory_to_use": 1.0,
    "FLAGS_fraction_of_gpu_memory_to_use": 0.92,
    "FLAGS_fuse_parameter_groups_size": 3,
    "FLAGS_fuse_parameter_memory_size": -1.0,
    "FLAGS_gpu_memory_limit_mb": 0,
    "FLAGS_initial_cpu_memory_in_mb": 500,
    "FLAGS_initial_gpu_memory_in_mb": 0,
    "FLAGS_inner_op_parallelism": 0,
    "FLAGS_max_inplace_grad_add": 0,
    "FLAGS_memory_fraction_of_eager_deletion": 1.0,
    "FLAGS_new_executor_serial_run": False,
    "FLAGS_paddle_num_threads": 1,
    "FLAGS_sort_sum_gradient": False,
    "FLAGS_sync_nccl_allreduce": True,
    "FLAGS_use_autotune": False,
    "FLAGS_use_cinn": False,
    "FLAGS_use_mkldnn": False,
    "FLAGS_use_onednn": False,
    "FLAGS_use_pinned_memory": True,
    "FLAGS_use_shm_cache": False,
    "FLAGS_use_system_allocator": False,
}

# These would change what a script sees, so they can only keep the value that describes umiak.
_FIXED: dict[str, Any] = {"FLAGS_check_nan_inf": False, "FLAGS_use_stride_kernel": True}

_values: dict[str, Any] = {RETAIN_ALL: False, **_HINTS, **_FIXED}


def _check_known(names: Iterable[str]) -> None:
    for name in names:
        if name not in _values:
            raise ValueError(f"umiak lacks the flag {name}")


def set_flags(flags: Mapping[str, Any]) -> None:
    """Sets flags by name, as in `{"FLAGS_retain_grad_for_all_tensor": True}`."""
    if not isinstance(flags, Mapping):
        raise TypeError(f"set_flags takes a dict, not {type(flags).__name__}")
    _check_known(flags)
    for name, value in _FIXED.items():
        if flags.get(name, value) != value:
            raise NotImplementedError(f"in umiak {name} is always {value}")
    _values.update(flags)
    _C.retain_all_grads(_values[RETAIN_ALL])


def get_flags(flags: str | Iterable[str]) -> dict[str, Any]:
    """The values of one flag or several, by name."""
    names = [flags] if isinstance(flags, str) else list(flags)
    _check_known(names)
    return {name: _values[name] for name in names}


def disable_signal_handler() -> None:
    """Leaves signals to Python and to other libraries, as umiak always does."""

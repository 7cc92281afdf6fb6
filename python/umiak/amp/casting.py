"""Casting each op's operands by its class."""

from __future__ import annotations

import contextlib
import os
import threading
import warnings
from collections.abc import Iterable, Iterator

from .. import _C
from ..device import PlaceLike, as_place
from ..framework import dtypes

_HALF, _FLOAT32, _WIDEST = range(3)  # the C library's um_cast_rule

# umiak's op for each of Paddle's operators that has another name, less any "_v2".
_OP_NAMES = {
    **dict.fromkeys(["conv2d", "conv3d", "depthwise_conv2d"], "conv"),
    **dict.fromkeys(["conv2d_transpose", "conv3d_transpose"], "conv_transpose"),
    **dict.fromkeys(["pool2d", "pool3d"], "avg_pool max_pool"),
    **dict.fromkeys(["max_pool2d_with_index", "max_pool3d_with_index"], "max_pool"),
    **dict.fromkeys(["matmul", "mul", "fused_gemm_epilogue"], "matmul linear"),
    **dict.fromkeys(["flash_attn", "fused_attention"], "attention"),
    **dict.fromkeys(["softmax_with_cross_entropy", "cross_entropy_with_softmax"], "cross_entropy"),
    **{f"{mode}_interp": "interpolate" for mode in ("nearest", "linear", "bilinear", "bicubic")},
    **{f"reduce_{name}": name for name in ("sum", "mean", "prod", "max", "min")},
    "trilinear_interp": "interpolate",
    "elementwise_add": "add",
    "elementwise_sub": "subtract",
    "elementwise_mul": "multiply",
    "elementwise_div": "divide",
    "elementwise_pow": "pow",
    "elementwise_max": "maximum",
    "elementwise_min": "minimum",
    "instance_norm": "group_norm",
    "lookup_table": "embedding",
    "pnorm": "p_norm",
    "sync_batch_norm": "batch_norm",
}

_on_cpu = os.environ.get("UMIAK_AMP", "0") not in ("", "0")


class _State(threading.local):
    dtype: str | None = None  # of the innermost auto_cast that is in effect
    last_dtype = "float16"


state = _State()


def cast_on_cpu(enabled: bool = True) -> bool:
    """Gives mixed precision its effect on the CPU, to try its numerics. Returns what it was."""
    global _on_cpu
    before, _on_cpu = _on_cpu, bool(enabled)
    return before


def is_float16_supported(device: PlaceLike = None) -> bool:
    """Whether `auto_cast` casts to float16 on that device."""
    return _on_cpu or not as_place(device).is_cpu_place()


def is_bfloat16_supported(device: PlaceLike = None) -> bool:
    """Whether `auto_cast` casts to bfloat16 on that device."""
    return is_float16_supported(device)


def takes_effect(feature: str, stacklevel: int) -> bool:
    """Whether mixed precision is on for the current place. Warns if it is not."""
    is_on = is_float16_supported()
    if not is_on:
        message = f"{feature} has no effect on the CPU, as in Paddle; UMIAK_AMP=1 gives it one"
        warnings.warn(message, stacklevel=stacklevel + 1)
    return is_on


def half_type(function: str, dtype: dtypes.DTypeLike) -> dtypes.dtype:
    for half in (dtypes.float16, dtypes.bfloat16):
        if dtype is half or str(dtype).lower() == dtypes.name_of(half):
            return half
    raise ValueError(f"{function}: the dtype must be 'float16' or 'bfloat16', not {dtype!r}")


def _overrides(names: Iterable[str], rule: int) -> Iterator[tuple[str, int]]:
    for name in names:
        plain = name.removesuffix("_v2")
        found = [op for op in _OP_NAMES.get(plain, plain).split() if hasattr(_C.ops, op)]
        if not found:
            message = f"auto_cast: {name!r} is not one op in umiak, so its parts keep their rules"
            warnings.warn(message, stacklevel=4)
        yield from ((op, rule) for op in found)


@contextlib.contextmanager
def auto_cast(
    enable: bool = True,
    custom_white_list: Iterable[str] | None = None,
    custom_black_list: Iterable[str] | None = None,
    level: str = "O1",
    dtype: dtypes.DTypeLike = "float16",
    use_promote: bool = True,
) -> Iterator[None]:
    """Inside the block, products and convolutions run in the half type `dtype`.

    At level "OD" all else runs in float32. At "O1" only ops that need its range do, and the rest
    take their widest operand's dtype. At "O2" nearly all do that, or without `use_promote` run in
    half. "O0" casts nothing. The lists name Paddle's operators to run in half and in float32.
    """
    level, half = level.upper(), half_type("auto_cast", dtype)
    if level not in ("O0", "OD", "O1", "O2"):
        raise ValueError(f"auto_cast: the level must be 'O0', 'OD', 'O1' or 'O2', not {level!r}")
    white, black = set(custom_white_list or ()), set(custom_black_list or ())
    if white & black:
        raise ValueError(f"auto_cast: {sorted(white & black)} are in both lists")
    policy, before = None, state.dtype
    if enable and level != "O0" and takes_effect("auto_cast", 3):
        others = _FLOAT32 if level == "OD" else _WIDEST if level == "O1" or use_promote else _HALF
        overrides = (*_overrides(white, _HALF), *_overrides(black, _FLOAT32))
        policy = _C.autocast_new(half, others if level == "O2" else _FLOAT32, others, overrides)
        state.last_dtype = dtypes.name_of(half)
    state.dtype = None if policy is None else state.last_dtype
    outer_policy = _C.autocast_use(policy)
    try:
        yield
    finally:
        _C.autocast_use(outer_policy)
        state.dtype = before


def autocast(
    device_type: str | None,
    dtype: dtypes.DTypeLike = "float16",
    enabled: bool = True,
    cache_enabled: bool = True,
) -> contextlib.AbstractContextManager[None]:
    """`auto_cast` at level "O1", with PyTorch's arguments."""
    return auto_cast(enabled, dtype=dtype)


def is_autocast_enabled(device_type: str | None = None) -> bool:
    """Whether this thread's ops are being cast."""
    return state.dtype is not None


def get_autocast_dtype(device_type: str | None = None) -> str:
    """The half type that ops are being cast to; "float16" if they are not."""
    return state.dtype or "float16"


get_autocast_cpu_dtype = get_autocast_gpu_dtype = get_autocast_dtype

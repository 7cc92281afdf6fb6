"""Paddle's global flags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .. import _C

_RETAIN_ALL = "FLAGS_retain_grad_for_all_tensor"

# The others only tune Paddle's own allocator and kernels, and change no result.
_values: dict[str, Any] = {
    _RETAIN_ALL: False,
    "FLAGS_allocator_strategy": "auto_growth",
    "FLAGS_cudnn_deterministic": False,
    "FLAGS_cudnn_exhaustive_search": False,
    "FLAGS_eager_delete_tensor_gb": 0.0,
    "FLAGS_fraction_of_gpu_memory_to_use": 0.92,
    "FLAGS_use_mkldnn": False,
}


def _check_known(names: Iterable[str]) -> None:
    for name in names:
        if name not in _values:
            raise ValueError(f"umiak lacks the flag {name}")


def set_flags(flags: Mapping[str, Any]) -> None:
    """Sets flags by name, as in `{"FLAGS_retain_grad_for_all_tensor": True}`."""
    if not isinstance(flags, Mapping):
        raise TypeError(f"set_flags takes a dict, not {type(flags).__name__}")
    _check_known(flags)
    _values.update(flags)
    _C.retain_all_grads(_values[_RETAIN_ALL])


def get_flags(flags: str | Iterable[str]) -> dict[str, Any]:
    """The values of one flag or several, by name."""
    names = [flags] if isinstance(flags, str) else list(flags)
    _check_known(names)
    return {name: _values[name] for name in names}

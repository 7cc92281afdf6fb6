"""What this build can use, for scripts that choose their device by asking."""

from __future__ import annotations

from .. import _C
from .cuda import get_device_capability, is_available


def _devices(*kinds: str) -> list[str]:
    return [f"{kind}:{number}" for kind in kinds for number in range(_C.device_count(kind))]


def is_compiled_with_cuda() -> bool:
    """Whether a CUDA device can be used."""
    return _C.device_count("gpu") > 0


def is_compiled_with_rocm() -> bool:
    """Whether a ROCm device can be used."""
    return False


def is_compiled_with_xpu() -> bool:
    """Whether an XPU can be used."""
    return False


def get_all_custom_device_type() -> list[str]:
    """The names of the plug-in devices."""
    return ["opencl"] if _C.device_count("opencl") else []


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Whether a plug-in device of that name can be used."""
    return device_type == "opencl" and bool(get_all_custom_device_type())


def get_available_device() -> list[str]:
    """The names that `set_device` takes."""
    return ["cpu", *_devices("gpu", "opencl")]


def get_all_device_type() -> list[str]:
    """The kinds of device that can be used."""
    return [kind for kind in ("cpu", "gpu", "opencl") if _C.device_count(kind)]


def get_available_custom_device() -> list[str]:
    """The names of the plug-in devices that `set_device` takes."""
    return _devices("opencl")


def is_compiled_with_ipu() -> bool:
    """Whether an IPU can be used."""
    return False


def is_compiled_with_cinn() -> bool:
    """Whether Paddle's compiler CINN can be used."""
    return False


def is_compiled_with_distribute() -> bool:
    """Whether several ranks can train together."""
    return False


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether an accelerator computes in bfloat16. Before Ampere, a card emulates it."""
    if not is_available():
        return False
    return including_emulation or get_device_capability()[0] >= 8


def get_cudnn_version() -> int | None:
    """cuDNN's version, or None without it or without a card."""
    return (is_compiled_with_cuda() and _C.cudnn_version()) or None

"""What this build can use, for scripts that choose their device by asking."""

from __future__ import annotations


def is_compiled_with_cuda() -> bool:
    """Whether a CUDA device can be used."""
    return False


def is_compiled_with_rocm() -> bool:
    """Whether a ROCm device can be used."""
    return False


def is_compiled_with_xpu() -> bool:
    """Whether an XPU can be used."""
    return False


def get_all_custom_device_type() -> list[str]:
    """The names of the plug-in devices."""
    return []


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Whether a plug-in device of that name can be used."""
    return device_type in get_all_custom_device_type()


def get_available_device() -> list[str]:
    """The names that `set_device` takes."""
    return ["cpu"]


def get_all_device_type() -> list[str]:
    """The kinds of device that can be used."""
    return ["cpu"]


def get_available_custom_device() -> list[str]:
    """The names of the plug-in devices that `set_device` takes."""
    return []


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
    """Whether an accelerator computes in bfloat16."""
    return False


def get_cudnn_version() -> int | None:
    """cuDNN's version, or None without it."""
    return None

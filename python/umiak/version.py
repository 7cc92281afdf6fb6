"""umiak's own version, and that of the Paddle API which it follows.

As in a CPU build of Paddle, a library that is absent has the version "False".
"""

from __future__ import annotations

from . import _C

umiak: str = _C.version
full_version = "3.3.1"
major, minor, patch = full_version.split(".")
rc = "0"
is_tagged = istaged = True
commit = f"umiak-{umiak}"
with_mkl = "OFF"
nccl_version = "0"
cuda_version = cudnn_version = cinn_version = "False"
xpu_xre_version = xpu_xccl_version = xpu_xhpc_version = "False"
tensorrt_version = "None"
hip = hip_version = None


class _CallableText(str):
    def __call__(self) -> str:
        if not _C.device_count("gpu"):
            return str(self)
        return "{}.{}".format(*divmod(_C.cuda_version() // 10, 100))


cuda = _CallableText(cuda_version)  # Paddle 3.3 lets it be read or called


def cuda_archs() -> list[int]:
    """The CUDA architectures of this machine's cards, for which kernels are compiled."""
    cards = (_C.device_properties(f"gpu:{number}") for number in range(_C.device_count("gpu")))
    return sorted({10 * card[1] + card[2] for card in cards})


def cudnn() -> str:
    """The version of cuDNN."""
    number = _C.device_count("gpu") and _C.cudnn_version()
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}" if number else cudnn_version


def nccl() -> str:
    """The version of NCCL, or "0"."""
    return nccl_version


def tensorrt() -> str:
    """The version of TensorRT, or "None"."""
    return tensorrt_version


def cinn() -> str:
    """The version of Paddle's compiler."""
    return cinn_version


def mkl() -> str:
    """Whether the build uses MKL: "ON" or "OFF"."""
    return with_mkl


def xpu_xre() -> str:
    """The version of the XPU runtime."""
    return xpu_xre_version


def xpu_xccl() -> str:
    """The version of the XPU communication library."""
    return xpu_xccl_version


def xpu_xhpc() -> str:
    """The version of the XPU kernel library."""
    return xpu_xhpc_version


xpu = xpu_xhpc


def show() -> None:
    """Prints the versions, one a line."""
    for name in ("umiak", "full_version", "major", "minor", "patch", "rc", "cuda", "cudnn", "nccl"):
        value = globals()[name]
        print(f"{name}: {value() if callable(value) else value}")

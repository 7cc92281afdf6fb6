"""The initializers as functions, which fill a tensor in place and return it."""

from __future__ import annotations

from .._C import Tensor
from ..tensor.creation import eye
from . import initializer
from .initializer import calculate_gain as calculate_gain


def _fill(tensor: Tensor, how: initializer.Initializer) -> Tensor:
    how(tensor)
    return tensor


def constant_(tensor: Tensor, val: float) -> Tensor:
    """One value everywhere."""
    return _fill(tensor, initializer.Constant(val))


def zeros_(tensor: Tensor) -> Tensor:
    """Zeros."""
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Ones."""
    return constant_(tensor, 1)


class _Eye(initializer.Initializer):
    def values(self, like: Tensor) -> Tensor:
        if like.ndim != 2:
            raise AssertionError(f"eye_ needs a matrix, not the shape {like.shape}")
        return eye(like.shape[0], like.shape[1], like.dtype)


def eye_(tensor: Tensor) -> Tensor:
    """The identity matrix."""
    return _fill(tensor, _Eye())


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """As `initializer.Dirac`."""
    return _fill(tensor, initializer.Dirac(groups))


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0) -> Tensor:
    """Uniform in [a, b)."""
    return _fill(tensor, initializer.Uniform(a, b))


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    """Normal."""
    return _fill(tensor, initializer.Normal(mean, std))


def trunc_normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0
) -> Tensor:
    """Normal, but only the values in [a, b]."""
    return _fill(tensor, initializer.TruncatedNormal(mean, std, a, b))


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """As `initializer.XavierUniform`."""
    return _fill(tensor, initializer.XavierUniform(fan_in, fan_out, gain))


def xavier_normal_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """As `initializer.XavierNormal`."""
    return _fill(tensor, initializer.XavierNormal(fan_in, fan_out, gain))


def kaiming_uniform_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """As `initializer.KaimingUniform`, with the slope `a`."""
    return _fill(tensor, initializer.KaimingUniform(None, a, nonlinearity, mode))


def kaiming_normal_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """As `initializer.KaimingNormal`, with the slope `a`."""
    return _fill(tensor, initializer.KaimingNormal(None, a, nonlinearity, mode))


def orthogonal_(tensor: Tensor, gain: float = 1) -> Tensor:
    """As `initializer.Orthogonal`."""
    return _fill(tensor, initializer.Orthogonal(gain))

"""Activations as layers."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor
from ...framework.dtypes import get_default_dtype
from ..functional import activation as F
from ..initializer import Constant
from ._applies import AppliesToX, alias
from .layers import list_options

__all__ = [
    "CELU",
    "ELU",
    "GELU",
    "GLU",
    "SELU",
    "Hardshrink",
    "Hardsigmoid",
    "Hardswish",
    "Hardtanh",
    "LeakyReLU",
    "LogSigmoid",
    "LogSoftmax",
    "Maxout",
    "Mish",
    "PReLU",
    "RReLU",
    "ReLU",
    "ReLU6",
    "SiLU",
    "Sigmoid",
    "Silu",
    "Softmax",
    "Softmax2D",
    "Softplus",
    "Softshrink",
    "Softsign",
    "Swish",
    "Tanh",
    "Tanhshrink",
    "ThresholdedReLU",
]


class _Activation(AppliesToX):
    _prefix = "_"


class _Plain(_Activation):
    def __init__(self, name: str | None = None) -> None:
        super().__init__(locals())


class ReLU(_Plain, function=F.relu):
    """max(x, 0)."""


class ReLU6(_Plain, function=F.relu6):
    """x within [0, 6]."""


class Sigmoid(_Plain, function=F.sigmoid):
    """1 / (1 + exp(-x))."""

    _prefix = ""


class LogSigmoid(_Plain, function=F.log_sigmoid):
    """The logarithm of Sigmoid."""


class Hardsigmoid(_Plain, function=F.hardsigmoid):
    """x / 6 + 1 / 2, within [0, 1]."""

    _prefix = ""


class Tanh(_Plain, function=F.tanh):
    """The hyperbolic tangent."""


class Tanhshrink(_Plain, function=F.tanhshrink):
    """x - tanh(x)."""


class Swish(_Plain, function=F.swish):
    """x * sigmoid(x)."""


class Hardswish(_Plain, function=F.hardswish):
    """x * relu6(x + 3) / 6."""


class Mish(_Plain, function=F.mish):
    """x * tanh(softplus(x))."""


class Softsign(_Plain, function=F.softsign):
    """x / (1 + |x|)."""


class Silu(_Activation, function=F.silu):
    """x * sigmoid(x)."""

    def __init__(self, inplace: bool = False, name: str | None = None) -> None:
        super().__init__(locals())


class GELU(_Activation, function=F.gelu):
    """x times the normal distribution's mass below x, or an estimate of that by tanh."""

    def __init__(self, approximate: bool | str = False, name: str | None = None) -> None:
        super().__init__(locals())


class LeakyReLU(_Activation, function=F.leaky_relu):
    """x, times a slope where it is negative."""

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__(locals())


class ELU(_Activation, function=F.elu):
    """x where it is positive, and else alpha * (exp(x) - 1)."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(locals())


class CELU(_Activation, function=F.celu):
    """x where it is positive, and else alpha * (exp(x / alpha) - 1)."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(locals())


class SELU(_Activation, function=F.selu):
    """ELU, times a scale."""

    def __init__(
        self, scale: float = F.SELU_SCALE, alpha: float = F.SELU_ALPHA, name: str | None = None
    ) -> None:
        super().__init__(locals())


class Softplus(_Activation, function=F.softplus):
    """log(1 + exp(beta * x)) / beta, or x where beta * x is above the threshold."""

    def __init__(self, beta: float = 1, threshold: float = 20, name: str | None = None) -> None:
        super().__init__(locals())


class Hardtanh(_Activation, function=F.hardtanh):
    """x within [min, max]."""

    def __init__(self, min: float = -1.0, max: float = 1.0, name: str | None = None) -> None:
        super().__init__(locals())


class Hardshrink(_Activation, function=F.hardshrink):
    """0 where |x| is below the threshold, and else x."""

    lambd = alias("_threshold")

    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(locals())


class Softshrink(_Activation, function=F.softshrink):
    """x moved towards 0 by the threshold, but not past it."""

    lambd = alias("_threshold")

    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(locals())


class ThresholdedReLU(_Activation, function=F.thresholded_relu):
    """x where it is above the threshold, and else `value`."""

    def __init__(self, threshold: float = 1.0, value: float = 0.0, name: str | None = None) -> None:
        super().__init__(locals())


class Maxout(_Activation, function=F.maxout):
    """The largest of each run of `groups` channels."""

    def __init__(self, groups: int, axis: int = 1, name: str | None = None) -> None:
        super().__init__(locals())


class GLU(_Activation, function=F.glu):
    """The first half of an axis, times the sigmoid of the second."""

    dim = alias("_axis")

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(locals())


class Softmax(_Activation, function=F.softmax):
    """exp(x) over its sum along an axis."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(locals())


class LogSoftmax(_Activation, function=F.log_softmax):
    """The logarithm of Softmax."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(locals())


class Softmax2D(_Plain, function=F.softmax):
    """Softmax over the channels of images in CHW or NCHW."""

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim not in (3, 4):
            raise ValueError(f"(InvalidArgument) Softmax2D: the shape {x.shape} is not an image's")
        return self._call(x, axis=-3)


class RReLU(_Activation, function=F.rrelu):
    """LeakyReLU with a random slope for each element while training, and else with their mean."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, name: str | None = None) -> None:
        super().__init__(locals())

    def forward(self, x: Tensor) -> Tensor:
        return self._call(x, training=self.training)


class PReLU(_Activation, function=F.prelu):
    """LeakyReLU with slopes that are learned: one, or one for each channel."""

    def __init__(
        self,
        num_parameters: int = 1,
        init: float = 0.25,
        weight_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__({"data_format": data_format, "name": name})
        self._num_parameters, self._init, self._weight_attr = num_parameters, init, weight_attr
        self._weight = self.create_parameter(
            [num_parameters], weight_attr, get_default_dtype(), default_initializer=Constant(init)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self._call(x, self._weight)

    def extra_repr(self) -> str:
        return list_options(num_parameters=self._weight.size, init=self._init, **self._options())


SiLU = Silu

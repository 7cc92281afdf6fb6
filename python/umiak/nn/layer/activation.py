"""Activations as layers."""

from __future__ import annotations

from typing import Any, Callable, ClassVar

from ..._C import Tensor
from ...framework.dtypes import get_default_dtype
from ..functional import activation as F
from ..initializer import Constant
from .layers import Layer, list_options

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


class _Activation(Layer):
    """Calls the class's function with the layer's options, each of which is kept as `_<option>`."""

    _function: ClassVar[Callable[..., Tensor]]
    _options: tuple[str, ...] = ("name",)

    def __init_subclass__(cls, function: Callable[..., Tensor] | None = None) -> None:
        super().__init_subclass__()
        if function is not None:
            cls._function = function

    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._name = name

    def _keep(self, **options: Any) -> None:
        self._options = (*options, "name")
        for option, value in options.items():
            setattr(self, f"_{option}", value)

    def _arguments(self) -> dict[str, Any]:
        return {option: getattr(self, f"_{option}") for option in self._options}

    def forward(self, x: Tensor) -> Tensor:
        return type(self)._function(x, **self._arguments())

    def extra_repr(self) -> str:
        return list_options(**self._arguments())


class ReLU(_Activation, function=F.relu):
    """max(x, 0)."""


class ReLU6(_Activation, function=F.relu6):
    """x within [0, 6]."""


class Sigmoid(_Activation, function=F.sigmoid):
    """1 / (1 + exp(-x))."""


class LogSigmoid(_Activation, function=F.log_sigmoid):
    """The logarithm of Sigmoid."""


class Hardsigmoid(_Activation, function=F.hardsigmoid):
    """x / 6 + 1 / 2, within [0, 1]."""


class Tanh(_Activation, function=F.tanh):
    """The hyperbolic tangent."""


class Tanhshrink(_Activation, function=F.tanhshrink):
    """x - tanh(x)."""


class Swish(_Activation, function=F.swish):
    """x * sigmoid(x)."""


class Hardswish(_Activation, function=F.hardswish):
    """x * relu6(x + 3) / 6."""


class Mish(_Activation, function=F.mish):
    """x * tanh(softplus(x))."""


class Softsign(_Activation, function=F.softsign):
    """x / (1 + |x|)."""


class Silu(_Activation, function=F.silu):
    """x * sigmoid(x)."""

    def __init__(self, inplace: bool = False, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(inplace=inplace)


class GELU(_Activation, function=F.gelu):
    """x times the normal distribution's mass below x, or an estimate of that by tanh."""

    def __init__(self, approximate: bool | str = False, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(approximate=approximate)


class LeakyReLU(_Activation, function=F.leaky_relu):
    """x, times a slope where it is negative."""

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(negative_slope=negative_slope)


class ELU(_Activation, function=F.elu):
    """x where it is positive, and else alpha * (exp(x) - 1)."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(alpha=alpha)


class CELU(_Activation, function=F.celu):
    """x where it is positive, and else alpha * (exp(x / alpha) - 1)."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(alpha=alpha)


class SELU(_Activation, function=F.selu):
    """ELU, times a scale."""

    def __init__(
        self, scale: float = F.SELU_SCALE, alpha: float = F.SELU_ALPHA, name: str | None = None
    ) -> None:
        super().__init__(name)
        self._keep(scale=scale, alpha=alpha)


class Softplus(_Activation, function=F.softplus):
    """log(1 + exp(beta * x)) / beta, or x where beta * x is above the threshold."""

    def __init__(self, beta: float = 1, threshold: float = 20, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(beta=beta, threshold=threshold)


class Hardtanh(_Activation, function=F.hardtanh):
    """x within [min, max]."""

    def __init__(self, min: float = -1.0, max: float = 1.0, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(min=min, max=max)


class Hardshrink(_Activation, function=F.hardshrink):
    """0 where |x| is below the threshold, and else x."""

    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(threshold=threshold)


class Softshrink(_Activation, function=F.softshrink):
    """x moved towards 0 by the threshold, but not past it."""

    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(threshold=threshold)


class ThresholdedReLU(_Activation, function=F.thresholded_relu):
    """x where it is above the threshold, and else `value`."""

    def __init__(self, threshold: float = 1.0, value: float = 0.0, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(threshold=threshold, value=value)


class Maxout(_Activation, function=F.maxout):
    """The largest of each run of `groups` channels."""

    def __init__(self, groups: int, axis: int = 1, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(groups=groups, axis=axis)


class GLU(_Activation, function=F.glu):
    """The first half of an axis, times the sigmoid of the second."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(axis=axis)


class Softmax(_Activation, function=F.softmax):
    """exp(x) over its sum along an axis."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(axis=axis)


class LogSoftmax(_Activation, function=F.log_softmax):
    """The logarithm of Softmax."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(axis=axis)


class Softmax2D(_Activation):
    """Softmax over the channels of images in CHW or NCHW."""

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim not in (3, 4):
            raise ValueError(f"(InvalidArgument) Softmax2D: the shape {x.shape} is not an image's")
        return F.softmax(x, -3, **self._arguments())


class RReLU(_Activation):
    """LeakyReLU with a random slope for each element while training, and else with their mean."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, name: str | None = None) -> None:
        super().__init__(name)
        self._keep(lower=lower, upper=upper)

    def forward(self, x: Tensor) -> Tensor:
        return F.rrelu(x, training=self.training, **self._arguments())


class PReLU(_Activation):
    """LeakyReLU with slopes that are learned: one, or one for each channel."""

    def __init__(
        self,
        num_parameters: int = 1,
        init: float = 0.25,
        weight_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self._keep(data_format=data_format)
        self._init = init
        self._weight = self.create_parameter(
            [num_parameters], weight_attr, get_default_dtype(), default_initializer=Constant(init)
        )

    def forward(self, x: Tensor) -> Tensor:
        return F.prelu(x, self._weight, **self._arguments())

    def extra_repr(self) -> str:
        return list_options(num_parameters=self._weight.size, init=self._init, **self._arguments())

"""Activations as layers."""

from __future__ import annotations

from ..._C import Tensor
from .. import functional
from .layers import Layer, list_options


class _Activation(Layer):
    def __init__(self, name: str | None = None) -> None:
        super().__init__()
        self._name = name

    def extra_repr(self) -> str:
        return list_options(name=self._name)


class ReLU(_Activation):
    """max(x, 0)."""

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x, self._name)


class Sigmoid(_Activation):
    """1 / (1 + exp(-x))."""

    def forward(self, x: Tensor) -> Tensor:
        return functional.sigmoid(x, self._name)


class Tanh(_Activation):
    """The hyperbolic tangent."""

    def forward(self, x: Tensor) -> Tensor:
        return functional.tanh(x, self._name)


class _AlongAxis(_Activation):
    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(name)
        self._axis = axis

    def extra_repr(self) -> str:
        return list_options(axis=self._axis, name=self._name)


class Softmax(_AlongAxis):
    """exp(x) over its sum along an axis."""

    def forward(self, x: Tensor) -> Tensor:
        return functional.softmax(x, self._axis, name=self._name)


class LogSoftmax(_AlongAxis):
    """The logarithm of Softmax."""

    def forward(self, x: Tensor) -> Tensor:
        return functional.log_softmax(x, self._axis, name=self._name)

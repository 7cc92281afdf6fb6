"""Linear maps, tables and dropout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...nn import functional
from ...nn.functional.common import padding_row
from ...nn.layer.layers import Layer
from ...static._logits import softmax_of
from ...static._parts import make_weight
from ...static.dense import check_table, fan_in
from ...tensor.math import activate
from ..layers.dropping import dropout_mode, dropped
from ._name_scope import takes_name_scope

__all__ = ["FC", "BilinearTensorProduct", "Dropout", "Embedding", "Linear"]


def _affine(layer: Linear | FC, input: Tensor) -> Tensor:
    total = functional.linear(input, layer.weight, layer.bias)
    result = activate(total, layer._act)
    return softmax_of(total, result) if layer._act == "softmax" else result


class Linear(Layer):
    """input @ weight + bias, and the activation named by `act`."""

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self.weight = make_weight(self.full_name(), [input_dim, output_dim], dtype, param_attr)
        self.bias = self.create_parameter([output_dim], bias_attr, dtype, True)
        self._act = act

    def forward(self, input: Tensor) -> Tensor:
        return _affine(self, input)


class FC(Layer):
    """Paddle 1.6's `layers.fc` of one input, whose first call makes the parameters.

    `is_test` is a hint.
    """

    @takes_name_scope()
    def __init__(
        self,
        size: int,
        num_flatten_dims: int = 1,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        is_test: bool = False,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self._size, self._num_flatten_dims, self._act = size, num_flatten_dims, act
        self._param_attr, self._bias_attr = param_attr, bias_attr

    def forward(self, input: Tensor) -> Tensor:
        if not self._parameters:
            shape = [fan_in(input, self._num_flatten_dims), self._size]
            self.weight = make_weight(self.full_name(), shape, self._dtype, self._param_attr)
            self.bias = self.create_parameter([self._size], self._bias_attr, self._dtype, True)
        return _affine(self, ops.flatten(input, (self._num_flatten_dims, -1)))


class BilinearTensorProduct(Layer):
    """`x[n] @ weight[k] @ y[n] + bias[k]`, and the activation named by `act`."""

    def __init__(
        self,
        input1_dim: int,
        input2_dim: int,
        output_dim: int,
        name: str | None = None,
        act: str | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        shape = [output_dim, input1_dim, input2_dim]
        self.weight = make_weight(self.full_name(), shape, dtype, param_attr)
        self.bias = self.create_parameter([1, output_dim], bias_attr, dtype, True)
        self._name, self._act = name, act

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return activate(functional.bilinear(x, y, self.weight, self.bias, self._name), self._act)


class Embedding(Layer):
    """The rows of a table that the ids name.

    With a name scope, as in Paddle 1.6, they take the place of the ids' last dim if that is 1.
    """

    _name_scope: str | None = None

    @takes_name_scope()
    def __init__(
        self,
        size: Sequence[int],
        is_sparse: bool = False,
        is_distributed: bool = False,
        padding_idx: int | None = None,
        param_attr: Any = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        check_table(size, is_distributed)
        self._size, self._is_sparse = size, is_sparse
        self._padding_idx = padding_row(padding_idx, size[0])
        self.weight = make_weight(self.full_name(), size, dtype, param_attr)

    def forward(self, input: Tensor) -> Tensor:
        ids = input if self._name_scope is None else ops.squeeze(input, -1)
        return ops.embedding(ids, self.weight, self._padding_idx, self._is_sparse)


class Dropout(Layer):
    """`layers.dropout` as a layer."""

    def __init__(
        self,
        p: float = 0.5,
        seed: int | None = None,
        dropout_implementation: str = "downgrade_in_infer",
        is_test: bool = False,
    ) -> None:
        super().__init__()
        if not isinstance(p, (int, float)) or not 0 <= p <= 1:
            raise AssertionError(f"Dropout: p is a number from 0 to 1, not {p!r}")
        self._dropout_prob, self._seed = p, seed
        self._mode = dropout_mode(dropout_implementation)
        self.training = not is_test

    def forward(self, input: Tensor) -> Tensor:
        return dropped(input, self._dropout_prob, self.training, self._seed, self._mode)

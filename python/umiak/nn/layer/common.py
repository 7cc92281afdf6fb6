"""Linear maps and tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor
from ...autograd import no_grad
from ...device import PlaceLike
from ...framework.dtypes import DTypeLike, get_default_dtype
from ...framework.parameter import Parameter
from ...tensor import flatten
from ...tensor.views import unflatten
from ..functional.common import bilinear, embedding, linear, padding_row
from ._applies import AppliesToInput
from .layers import Layer, list_options

__all__ = ["Bilinear", "Embedding", "Flatten", "Identity", "Linear", "Unflatten"]


class Identity(Layer):
    """Returns its input. It takes any arguments, so that it can stand in for any layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Linear(Layer):
    """x @ weight + bias, with a weight of shape [in_features, out_features]."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self.weight = self.create_parameter([in_features, out_features], weight_attr)
        self.bias = self.create_parameter([out_features], bias_attr, is_bias=True)
        self._weight_attr, self._bias_attr, self.name = weight_attr, bias_attr, name

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias, self.name)

    def extra_repr(self) -> str:
        rows, columns = self.weight.shape
        return list_options(
            in_features=rows, out_features=columns, dtype=self._dtype, name=self.name
        )


class Bilinear(Layer):
    """x1 @ weight[k] @ x2 + bias[k], for each row of the inputs and each output k."""

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self.weight = self.create_parameter([out_features, in1_features, in2_features], weight_attr)
        self.bias = self.create_parameter([1, out_features], bias_attr, is_bias=True)
        self._weight_attr, self._bias_attr, self._name = weight_attr, bias_attr, name

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return bilinear(x1, x2, self.weight, self.bias, self._name)

    def extra_repr(self) -> str:
        outputs, first, second = self.weight.shape
        sizes = list_options(in1_features=first, in2_features=second, out_features=outputs)
        return f"{sizes}, {list_options(dtype=self._dtype, name=self._name)}"


class Embedding(Layer):
    """A table with a row for each id. `functional.embedding` explains the options."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: Any = 2.0,
        *,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: PlaceLike = None,
        dtype: DTypeLike = None,
        weight_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        if isinstance(max_norm, bool):  # Paddle 2 has `sparse` and `weight_attr` in these places
            sparse, max_norm = max_norm, None
            if not isinstance(norm_type, float):
                weight_attr, norm_type = norm_type, 2.0
        if min(num_embeddings, embedding_dim) <= 0:
            raise ValueError(f"Embedding: a table cannot be {num_embeddings} by {embedding_dim}")
        padding = padding_row(padding_idx, num_embeddings)
        self._num_embeddings, self._embedding_dim = shape = [num_embeddings, embedding_dim]
        self._padding_idx, self._max_norm, self._norm_type = padding_idx, max_norm, norm_type
        self._sparse, self._scale_grad_by_freq = sparse, scale_grad_by_freq
        self._weight_attr, self._name = weight_attr, name
        if _weight is None:
            self.weight = self.create_parameter(shape, weight_attr, self._dtype, device=device)
            if padding >= 0 and self.weight._value_index is None:
                with no_grad():
                    self.weight[padding] = 0
        elif _weight.shape == shape:
            self.weight = Parameter(_weight)
        else:
            raise ValueError(f"Embedding: the weight is {_weight.shape}, not {shape}")
        if _freeze:
            self.weight.trainable = False

    @property
    def padding_idx(self) -> int | None:
        """The id that reads as zeros."""
        return self._padding_idx

    def forward(self, x: Tensor) -> Tensor:
        rows = (self._padding_idx, self._max_norm, self._norm_type)
        gradient = (self._sparse, self._scale_grad_by_freq)
        return embedding(x, self.weight, *rows, *gradient, self._name)

    def extra_repr(self) -> str:
        rows, columns = self.weight.shape
        options = list_options(
            padding_idx=self._padding_idx,
            sparse=self._sparse,
            scale_grad_by_freq=self._scale_grad_by_freq,
            name=self._name,
        )
        return f"{rows}, {columns}, {options}"


class Flatten(AppliesToInput, function=flatten):
    """Merges the axes from `start_axis` to `stop_axis`."""

    _shown = ()

    def __init__(self, start_axis: int = 1, stop_axis: int = -1) -> None:
        super().__init__(locals())


class Unflatten(AppliesToInput, function=unflatten):
    """Splits an axis into several."""

    def __init__(self, axis: int, shape: Sequence[int] | Tensor, name: str | None = None) -> None:
        super().__init__(locals())

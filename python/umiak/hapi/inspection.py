"""Reports on a network, made by watching one forward pass."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from .. import nn
from .._C import Tensor
from ..autograd import no_grad
from ..framework.program import Program, building
from ..nn.layer.layers import Layer
from ..static.input import InputSpec
from ..tensor.creation import zeros
from ..utils.structure import flatten

_Observer = Callable[[Any, Any, Any], None]


def _watch(
    net: Layer, layers: Iterable[Layer], observe: _Observer, inputs: Callable[[], Sequence[Any]]
) -> None:
    """Runs the network once, as for evaluation, and leaves it and the default program as before."""
    is_static = any(parameter._value_index is not None for parameter in net.parameters())
    with contextlib.ExitStack() as undo, building(Program() if is_static else None), no_grad():
        for layer in net.sublayers(include_self=True):
            undo.callback(setattr, layer, "training", layer.training)
        for layer in layers:
            undo.callback(layer.register_forward_post_hook(observe).remove)
        net.eval()
        net(*inputs())


def _blank_inputs(size: Any, dtype: Any) -> Any:
    """A tensor for a shape or a spec, and a list for a list of those."""
    if isinstance(size, InputSpec):
        size, dtype = size.shape, dtype or size.dtype
    dims: list[Any] = [size] if isinstance(size, numbers.Integral) else list(size)
    dtypes = dtype if isinstance(dtype, (list, tuple)) else [dtype] * max(len(dims), 1)
    if any(isinstance(dim, (list, tuple, InputSpec)) for dim in dims):
        if len(dtypes) != len(dims):
            raise ValueError(f"there are {len(dims)} inputs, but {len(dtypes)} dtypes")
        return list(map(_blank_inputs, dims, dtypes))
    shape = [1 if dim in (None, -1) else dim for dim in dims]
    if any(dim <= 0 for dim in shape):
        raise ValueError(f"an input's dims must be positive, None or -1, not {size}")
    return zeros(shape, dtypes[0])


def _shapes(value: Any) -> Any:
    if isinstance(value, (list, tuple, Mapping)):
        return list(map(_shapes, value.values() if isinstance(value, Mapping) else value))
    return list(value.shape) if isinstance(value, Tensor) else []


def _count(tensors: Iterable[Any]) -> int:
    return sum(abs(item.size) for item in tensors if isinstance(item, Tensor))


def _print_table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The columns after the first three are counts, and are aligned to the right."""
    cells = [heads, *([f"{c:,}" if isinstance(c, int) else str(c) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = [
        "   ".join(
            format(cell, f"{'<' if i < 3 else '>'}{widths[i]}") for i, cell in enumerate(row)
        )
        for row in cells
    ]
    rule = "-" * len(lines[0])
    print(rule, lines[0], rule, *lines[1:], rule, sep="\n")


def summary(
    net: Layer, input_size: Any = None, dtypes: Any = None, input: Any = None
) -> dict[str, int]:
    """Prints each layer's shapes, and returns the counts "total_params" and "trainable_params".

    `input_size` is a shape or an InputSpec, or a list with one for each argument. Or `input` is
    the network's one argument.
    """
    if input_size is None and input is None:
        raise ValueError("summary needs input_size or input")
    if isinstance(input_size, list):  # of arguments, so a bare number is the shape of one
        input_size = [(size,) if isinstance(size, int) else size for size in input_size]
    rows: list[list[Any]] = []
    activations = []

    def observe(layer: Layer, inputs: Any, output: Any) -> None:
        own = _count(layer.parameters(include_sublayers=False))
        rows.append([f"{type(layer).__name__}-{len(rows) + 1}", *_shapes([inputs, output]), own])
        activations.append(_count(flatten(output)))

    def arguments() -> list[Any]:
        made = [input] if input is not None else _blank_inputs(input_size, dtypes)
        return made if isinstance(made, list) else [made]

    layers = [layer for layer in net.sublayers() if not isinstance(layer, nn.Sequential)]
    _watch(net, layers or [net], observe, arguments)
    total = _count(net.parameters())
    trainable = _count(p for p in net.parameters() if not p.stop_gradient)
    _print_table(["Layer (type)", "Input Shape", "Output Shape", "Param #"], rows)
    print(f"Total params: {total:,}\nTrainable params: {trainable:,}")
    print(f"Non-trainable params: {total - trainable:,}")
    print(
        f"In float32: parameters {total / 2**18:.2f} MB, outputs {sum(activations) / 2**18:.2f} MB"
    )
    return {"total_params": total, "trainable_params": trainable}


def _cost(layer: Any, x: Tensor, y: Tensor) -> int:
    """Paddle's count, in which a multiply-add is one, and a layer that it does not know is free."""
    kinds = (kind for kind in type(layer).__mro__ if getattr(nn, kind.__name__, None) is kind)
    name = next(kinds).__name__
    if name.startswith("Conv"):
        is_transposed = name.endswith("Transpose")
        channels = layer.weight.shape[1] * layer._groups if is_transposed else len(layer.weight)
        return y.size * (layer.weight.size // channels + (layer.bias is not None))
    if name.startswith("AdaptiveAvgPool"):
        return y.size * (math.prod(a // b for a, b in zip(x.shape, y.shape)) + 1)
    if name == "Linear":
        return y.size * layer.weight.shape[0]
    if name.startswith("BatchNorm"):
        return 2 * y.size
    return y.size if name.startswith(("AvgPool", "LeakyReLU")) else 0


def _custom_cost(counter: _Observer, layer: Any, inputs: Any, output: Any) -> int:
    with building(None):
        layer.total_ops = zeros([1], "int64")
        try:
            counter(layer, inputs, output)
            return int(layer.total_ops)
        finally:
            del layer.total_ops


def flops(
    net: Layer,
    input_size: Sequence[int],
    custom_ops: Mapping[type, _Observer] | None = None,
    print_detail: bool = False,
) -> int:
    """The multiply-adds of one pass, in convolutions, linear layers, batch norms and mean pools.

    `custom_ops` maps a class to `f(layer, inputs, output)`, which adds to `layer.total_ops`.
    """
    if not isinstance(net, Layer):
        raise TypeError(f"flops counts a Layer, not a {type(net).__name__}")
    counters = custom_ops or {}
    rows: list[list[Any]] = []

    def observe(layer: Layer, inputs: Any, output: Any) -> None:
        x, y = flatten(inputs or None)[0], flatten(output)[0]
        counter = counters.get(type(layer))
        cost = _custom_cost(counter, layer, inputs, output) if counter else _cost(layer, x, y)
        rows.append([layer.full_name(), _shapes(x), _shapes(y), _count(layer.parameters()), cost])

    everything = net.sublayers(include_self=True)
    counted = [layer for layer in everything if type(layer) in counters or not layer.sublayers()]
    _watch(net, counted, observe, lambda: [_blank_inputs(input_size, None)])
    if print_detail:
        _print_table(["Layer Name", "Input Shape", "Output Shape", "Params", "Flops"], rows)
    total = sum(row[-1] for row in rows)
    print(f"Total Flops: {total}     Total Params: {_count(net.parameters())}")
    return total

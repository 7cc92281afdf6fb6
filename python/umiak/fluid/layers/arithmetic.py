"""Arithmetic and logic on matching elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable, Protocol

from ... import ragged, tensor
from ..._C import Tensor, ops
from ...autograd import as_list
from ...framework.dtypes import INTEGRAL, float64
from ...tensor._arguments import Operand, dims_of, documented, need_tensor, need_tensors
from ...tensor._shapes import converted, counting, invalid, shapes_agree
from ...tensor.math import activate
from .._results import put

__all__ = [
    "add_position_encoding",
    "addcmul",
    "clamp",
    "clip",
    "elementwise_add",
    "elementwise_div",
    "elementwise_equal",
    "elementwise_floordiv",
    "elementwise_max",
    "elementwise_min",
    "elementwise_mod",
    "elementwise_mul",
    "elementwise_pow",
    "elementwise_sub",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "scale",
    "sum",
    "sums",
]

_Combine = Callable[[Tensor, Tensor], Tensor]


class _Elementwise(Protocol):
    def __call__(
        self, x: Tensor, y: Tensor, axis: int = -1, act: str | None = None, name: str | None = None
    ) -> Tensor: ...


class _Logical(Protocol):
    def __call__(
        self, x: Tensor, y: Tensor, out: Tensor | None = None, name: str | None = None
    ) -> Tensor: ...


def _starting_at(function: str, part: Tensor, whole: Tensor, axis: int) -> Tensor:
    """`part` with as many trailing 1s as make its first dim meet this axis of `whole`."""
    room = whole.ndim - axis
    if axis >= 0 and room >= part.ndim:
        return ops.unsqueeze(part, [-1] * (room - part.ndim)) if room > part.ndim else part
    if axis >= 0 and room >= 0 and set(part.shape[room:]) == {1}:
        return ops.squeeze(part, list(range(room, part.ndim)))
    if axis >= 0 and part.ndim == whole.ndim:  # there is just one way to line these up
        return part
    raise invalid(function, f"axis {axis} does not line up {part.shape} with {whole.shape}")


def _elementwise(suffix: str, combine: _Combine, doc: str) -> _Elementwise:
    function_name = f"elementwise_{suffix}"

    def function(
        x: Tensor, y: Tensor, axis: int = -1, act: str | None = None, name: str | None = None
    ) -> Tensor:
        need_tensors(function_name, x, y)
        if axis != -1 and y.ndim <= x.ndim:
            y = _starting_at(function_name, y, x, axis)
        elif axis != -1:
            x = _starting_at(function_name, x, y, axis)
        return put(activate(combine(x, y), act), name)

    lining_up = "The operand with fewer dims starts at `axis` of the other, or at -1 ends with it."
    return documented(function, function_name, f"{doc}\n\n{lining_up}")


def _by_kind(for_integers: _Combine, for_floats: _Combine) -> _Combine:
    def combine(x: Tensor, y: Tensor) -> Tensor:
        return (for_integers if x.dtype in INTEGRAL and y.dtype in INTEGRAL else for_floats)(x, y)

    return combine


def _truncated_remainder(x: Tensor, y: Tensor) -> Tensor:
    return x - ops.trunc_divide(x, y) * y


elementwise_add = _elementwise("add", ops.add, "x + y.")
elementwise_sub = _elementwise("sub", ops.subtract, "x - y.")
elementwise_mul = _elementwise("mul", ops.multiply, "x * y.")
elementwise_pow = _elementwise("pow", ops.pow, "x to the power y.")
elementwise_max = _elementwise("max", ops.maximum, "The larger of x and y.")
elementwise_min = _elementwise("min", ops.minimum, "The smaller of x and y.")
elementwise_floordiv = _elementwise("floordiv", ops.trunc_divide, "x / y, rounded towards zero.")
elementwise_div = _elementwise(
    "div", _by_kind(ops.trunc_divide, ops.divide), "x / y. Integers are rounded towards zero."
)
elementwise_mod = _elementwise(
    "mod",
    _by_kind(_truncated_remainder, ops.remainder),
    "The remainder of x / y, with the sign of x for integers, and of y for floats.",
)


def elementwise_equal(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Whether x equals y, element by element."""
    return put(ops.equal(x, y), name)


def _logical(op_name: str, doc: str) -> _Logical:
    op = getattr(ops, op_name)

    def function(
        x: Tensor, y: Tensor, out: Tensor | None = None, name: str | None = None
    ) -> Tensor:
        return put(op(x, y), name, out)

    return documented(function, op_name, doc)


logical_and = _logical("logical_and", "Whether both x and y hold.")
logical_or = _logical("logical_or", "Whether x or y holds.")
logical_xor = _logical("logical_xor", "Whether just one of x and y holds.")


def logical_not(x: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Whether x does not hold."""
    return put(ops.logical_not(x), name, out)


def sums(input: Tensor | Sequence[Tensor], out: Tensor | None = None) -> Tensor:
    """The sum of some tensors of one shape."""
    terms = [need_tensor("sums", term) for term in as_list(input)]
    if not all(shapes_agree(term.shape or [1], terms[0].shape or [1]) for term in terms):
        raise invalid("sums", f"one shape is needed, not {[list(x.shape) for x in terms]}")
    return put(tensor.add_n(terms), None, out)


def sum(x: Tensor | Sequence[Tensor]) -> Tensor:
    """The sum of some tensors of one shape. `reduce_sum` adds up the elements of one."""
    return sums(x)


def scale(
    x: Tensor,
    scale: Operand = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """x * scale + bias, or (x + bias) * scale, in x's dtype; then the activation `act`."""
    factor = scale.detach() if isinstance(scale, Tensor) else scale
    return tensor.scale(x, factor, bias, bias_after_scale, act, name)


def addcmul(
    input: Tensor,
    tensor1: Tensor,
    tensor2: Tensor,
    value: float = 1.0,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """input + value * tensor1 * tensor2, in the input's dtype."""
    return put(converted(input + ops.multiply(tensor1, tensor2) * value, input.dtype), name, out)


def add_position_encoding(
    input: Tensor, alpha: float, beta: float, name: str | None = None
) -> Tensor:
    """alpha * input + beta * the sines, and then the cosines, of each step's position.

    The input is [batch, time, width], or a ragged batch of [rows, width].
    """
    function = "add_position_encoding"
    if need_tensor(function, input).ndim not in (2, 3) or input.shape[-1] % 2:
        raise invalid(function, f"2 or 3 dims and an even width are needed, not {input.shape}")
    steps = ragged.positions(input) if input.ndim == 2 else counting(dims_of(input)[1])
    half = input.shape[-1] // 2
    # The periods grow to 10000, which is also what a single one is.
    periods = ops.pow(1e4, ops.linspace(int(half == 1), 1, half, float64))
    angles = steps[:, None] / periods
    waves = ops.cast(ops.concat(ops.sin(angles), ops.cos(angles), 1), input.dtype)
    return put(input * alpha + waves * beta, name)


def clamp(
    input: Tensor,
    min: float | Tensor | None = None,
    max: float | Tensor | None = None,
    output: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The input within [min, max]. One of the bounds may be left out; neither gets a gradient."""
    if min is None and max is None:
        raise invalid("clamp", "min or max is needed")
    low, high = (bound.detach() if isinstance(bound, Tensor) else bound for bound in (min, max))
    return put(converted(tensor.clip(input, low, high), input.dtype), name, output)


def clip(x: Tensor, min: float, max: float, name: str | None = None) -> Tensor:
    """x within [min, max]."""
    return clamp(x, min, max, name=name)

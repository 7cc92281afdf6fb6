"""Steps of a program that call Python."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..autograd import as_list
from ..autograd.hooks import register_hook
from ..autograd.py_layer import PyLayer
from ..framework import dtypes, program
from ..tensor._arguments import deliver, need_tensor
from ..tensor.interop import real_tensor
from .loop import need_predicate


def _as_tensors(returned: Any) -> list[Any]:
    items = returned if isinstance(returned, (list, tuple)) else [returned]
    return [x if x is None or isinstance(x, Tensor) else real_tensor(x) for x in items]


def _copies(tensors: Sequence[Tensor]) -> list[Tensor]:
    """A function may write to its arguments, but a program's values must not change."""
    return [ops.clone(tensor.detach()) for tensor in tensors]


def _as_layer(func: Any, backward_func: Any, passed: list[bool]) -> type[PyLayer]:
    class Function(PyLayer):
        @staticmethod
        def forward(ctx: Any, *inputs: Tensor) -> list[Tensor]:
            results = _as_tensors(func(*_copies(inputs)))
            ctx.save_for_backward(*itertools.compress([*inputs, *results], passed))
            return results

        @staticmethod
        def backward(ctx: Any, *grads: Tensor) -> list[Tensor]:
            return _as_tensors(backward_func(*_copies(ctx.saved_tensor()), *grads))

    return Function


def py_func(
    func: Callable[..., Any],
    x: Tensor | Sequence[Tensor] | None,
    out: Tensor | Sequence[Tensor] | None,
    backward_func: Callable[..., Any] | None = None,
    skip_vars_in_backward_input: Tensor | Sequence[Tensor] | None = None,
) -> Any:
    """Makes the variables `out` the results of `func(*x)`, which a run calls with real tensors.

    `out` comes from `create_var`, and `func` may return arrays. Without `out`, every run calls it.
    `backward_func` gets x, out and out's gradients, less the skipped ones, and gives x's gradients.
    """
    if program.in_dynamic_mode():
        raise RuntimeError("py_func needs static mode; in eager mode, use autograd.PyLayer")
    if not callable(func) or not (backward_func is None or callable(backward_func)):
        raise TypeError("py_func: func and backward_func must be callable")
    inputs, targets = ([need_tensor("py_func", v) for v in as_list(given)] for given in (x, out))
    skipped = set(map(id, as_list(skip_vars_in_backward_input)))
    if not skipped <= set(map(id, inputs + targets)):
        raise ValueError("py_func: a skipped variable is neither in x nor in out")
    layer = _as_layer(func, backward_func, [id(v) not in skipped for v in inputs + targets])
    has_results, declared = bool(targets), [target.dtype for target in targets]

    def call(*values: Tensor) -> list[Tensor]:
        if backward_func is not None and has_results:
            results = layer.apply(*values)
        else:
            returned = func(*_copies(values))
            results = _as_tensors(returned) if has_results else []
        if len(results) != len(declared) or any(result is None for result in results):
            raise ValueError(f"(InvalidArgument) py_func: func must give {len(declared)} results")
        return [result.astype(dtype) for result, dtype in zip(results, declared)]

    handle = program.default_main_program()._handle
    for target, result in zip(
        targets, _C.program_call(handle, program.as_callback(call), inputs, targets)
    ):
        if backward_func is None:
            result.stop_gradient = True
        deliver(result, None, target)
    return out


def _first_elements(value: Tensor, count: int) -> list[Any]:
    return ops.flatten(value.detach(), (0, -1))[: None if count < 0 else count].tolist()


def _in_every_run(call: Callable[..., list[Tensor]], tensors: list[Tensor]) -> None:
    """Calls it now if the tensors are real."""
    symbolic = [tensor for tensor in tensors if tensor._value_index is not None]
    if symbolic:
        handle = (program.mode.building or program.program_of(symbolic[0]))._handle
        _C.program_call(handle, program.as_callback(call), tensors, [])
    else:
        with program.building(None):
            call(*tensors)


def Assert(
    cond: Tensor,
    data: Sequence[Tensor] | None = None,
    summarize: int = 20,
    name: str | None = None,
) -> None:
    """Fails each run in which `cond` is false, and quotes `summarize` elements of each of `data`.

    A negative count means all.
    """
    need_predicate("Assert", cond)
    if not isinstance(data, (list, tuple, type(None))) or not isinstance(summarize, int):
        raise TypeError("Assert: data must be a list of tensors, and summarize an integer")
    shown = [need_tensor("Assert", tensor) for tensor in data or ()]
    title, names = name or cond.name, [tensor.name for tensor in shown]

    def call(holds: Tensor, *values: Tensor) -> list[Tensor]:
        if not holds:
            quotes = (f"; {n} = {_first_elements(x, summarize)}" for n, x in zip(names, values))
            raise ValueError(f"(InvalidArgument) Assert: '{title}' is false{''.join(quotes)}")
        return []

    _in_every_run(call, [cond, *shown])


def Print(
    input: Tensor,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_layout: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
) -> Tensor:
    """A copy of the input. Each of the first `first_n` runs prints `summarize` of its elements.

    A negative count means all. `print_phase` is "forward", "backward" for the gradient, or "both".
    """
    phase, name = print_phase.lower(), need_tensor("Print", input).name
    if phase not in ("forward", "backward", "both"):
        raise ValueError(f"Print: the phase is 'forward', 'backward' or 'both', not {phase!r}")

    def printer(title: str) -> Callable[[Tensor], None]:
        calls = itertools.count()

        def show(value: Tensor) -> None:
            if 0 < first_n <= next(calls):
                return
            fields = {
                "message": message or None,
                "lod": value.lod() if print_tensor_lod else None,
                "shape": value.shape if print_tensor_shape else None,
                "layout": "NCHW" if print_tensor_layout else None,
                "dtype": dtypes.name_of(value.dtype) if print_tensor_type else None,
                "data": _first_elements(value, summarize),
            }
            lines = [f"  - {key}: {field}" for key, field in fields.items() if field is not None]
            print(*[f"Variable: {title}"] * print_tensor_name, *lines, sep="\n")

        return show

    show_value, show_gradient = printer(name), printer(f"{name}@GRAD")

    def call(value: Tensor) -> list[Tensor]:
        if phase != "backward":
            show_value(value)
        if phase != "forward" and not value.stop_gradient:
            register_hook(value, show_gradient)
        return []

    result = ops.clone(input)
    _in_every_run(call, [result])
    return result

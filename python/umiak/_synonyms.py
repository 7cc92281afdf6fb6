"""The other names that Paddle 3.3 accepts for parameters, and other orders: PyTorch's.

They are added as a package exports its names, so umiak's own calls do not pay for them.
"""

from __future__ import annotations

import functools
from types import FunctionType
from typing import Any, Callable, NamedTuple

from ._C import Relay
from .tensor._arguments import axis_index, need_tensor

# A parameter has these synonyms, except those that are parameters of the same function.
_SYNONYMS = {
    "arr": ("input",),
    "axis": ("dim", "dims", "dimension"),
    "axis0": ("dim0",),
    "axis1": ("dim1",),
    "axis2": ("dim2",),
    "dilations": ("dilation",),
    "dtype": ("type",),
    "epsilon": ("eps",),
    "kernel_sizes": ("kernel_size",),
    "label": ("target",),
    "num": ("steps",),
    "num_columns": ("m",),
    "num_or_indices": ("indices_or_sections", "indices", "sections"),
    "num_rows": ("n",),
    "output_sizes": ("output_size",),
    "p": ("ord",),
    "paddings": ("padding",),
    "place": ("device",),
    "repeat_times": ("dims",),
    "return_mask": ("return_indices",),
    "shape": ("size", "sizes"),
    "shape_or_dtype": ("size", "dtype"),
    "sorted_sequence": ("boundaries",),
    "start_axis": ("start_dim",),
    "stop": ("end",),
    "stop_axis": ("end_dim",),
    "strides": ("stride",),
    "sublayers": ("modules",),
    "test_x": ("test_elements",),
    "threshold": ("lambd",),
    "value": ("source", "values"),
    "values": ("input",),
    "x": ("input", "tensors", "obj", "elements", "x1", "A"),
    "y": ("other", "exponent", "mat2", "vec2", "tensor", "x2", "B"),
}

# PyTorch's functions of these names mean something else, so Paddle refuses its keywords.
_REFUSING = {"max", "min", "sort", "split", "Unfold"}


class _Order(NamedTuple):
    """Another order of positional arguments, which shows in the type of one of them."""

    names: tuple[str, ...]
    position: int
    kind: type | None


_SAME_ORDER = _Order((), 0, None)
_INDEXED = _Order(("x", "axis", "index", "value"), 1, int)
_POOLED = ("norm_type", "kernel_size", "stride", "ceil_mode")
_OTHER_ORDERS = {
    **dict.fromkeys(["index_add", "index_add_", "index_select"], _INDEXED),
    **dict.fromkeys(["lp_pool1d", "lp_pool2d"], _Order(("x", *_POOLED), 4, bool)),
    **dict.fromkeys(
        ["LPPool1D.__init__", "LPPool2D.__init__"], _Order(("self", *_POOLED), 4, bool)
    ),
    "sum": _Order(("x", "axis", "keepdim", "dtype"), 2, bool),
    "transpose": _Order(("x", "axis0", "axis1"), 1, int),
}


def _swap_as_permutation(*args: Any, **keywords: Any) -> dict[str, Any]:
    if "axis0" not in keywords or "axis1" not in keywords:
        return keywords
    rank = need_tensor("transpose", args[0] if args else keywords.get("x")).ndim
    a, b = (axis_index("transpose", keywords.pop(key), rank) for key in ("axis0", "axis1"))
    return {"perm": [{a: b, b: a}.get(axis, axis) for axis in range(rank)], **keywords}


def _gather_elements(*args: Any, **keywords: Any) -> dict[str, Any]:
    """`gather` takes elements, not slices, when its axis and index are the other way round."""
    if isinstance(keywords.get("axis"), int) and getattr(keywords.get("index"), "ndim", 0) > 1:
        keywords["index"], keywords["axis"] = keywords["axis"], keywords["index"]
    return keywords


# What else changes when a call is written in PyTorch's way.
_ADJUSTMENTS: dict[str, Callable[..., dict[str, Any]]] = {
    "gather": _gather_elements,
    "median": lambda *args, **keywords: {"mode": "min", **keywords},
    "transpose": _swap_as_permutation,
}

_Function = Callable[..., Any]


def _parameters(function: Any) -> tuple[str, ...]:
    """As `inspect.signature` would give them, at a small part of its cost."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = function.__code__
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


@functools.cache
def _meanings(parameters: tuple[str, ...]) -> dict[str, str]:
    """The parameter that each synonym stands for: the first, if two share it."""
    pairs = [(other, name) for name in reversed(parameters) for other in _SYNONYMS.get(name, ())]
    return {other: name for other, name in pairs if other not in parameters}


def _call_translated(
    function: _Function, meanings: dict[str, str], order: _Order, /, *args: Any, **given: Any
) -> Any:
    title, pairs = function.__qualname__, list(given.items())
    if order.position < len(args) <= len(order.names) and type(args[order.position]) is order.kind:
        pairs, args = [*zip(order.names, args), *pairs], ()
    keywords = {}
    for key, value in pairs:
        name = meanings.get(key, key)
        if name in keywords:
            raise ValueError(f"{title}: '{name}' is given twice, the second time as '{key}'")
        keywords[name] = value
    if title in _ADJUSTMENTS:
        keywords = _ADJUSTMENTS[title](*args, **keywords)
    return function(*args, **keywords)


_relays: dict[_Function, _Function] = {}


def _with_synonyms(function: _Function, module: str) -> _Function:
    """The function as `module` exports it. A second export of it is the same object."""
    if function in _relays:
        return _relays[function]
    order = _OTHER_ORDERS.get(function.__qualname__, _SAME_ORDER)
    meanings = _meanings(_parameters(function) + order.names)
    if not meanings and order is _SAME_ORDER:
        return function
    translator = functools.partial(_call_translated, function, meanings, order)
    relay = Relay(function, translator, meanings, order.position, order.kind)
    # The module is where pickle will look for it. Its other attributes are the function's.
    vars(relay).update(__wrapped__=function, __module__=module, __doc__=function.__doc__)
    _relays[function] = _relays[relay] = relay
    return relay


def _wrap_method(kind: type, name: str) -> None:
    owner = next((base for base in kind.__mro__ if name in vars(base)), None)
    if owner is not None and isinstance(vars(owner)[name], FunctionType):
        setattr(owner, name, _with_synonyms(vars(owner)[name], owner.__module__))


def accept_synonyms(package: dict[str, Any]) -> None:
    """Gives the synonyms to the public functions and layers among a package's globals."""
    for name, value in package.items():
        if name[0] == "_" or name in _REFUSING:
            continue
        if isinstance(value, FunctionType):
            package[name] = _with_synonyms(value, package["__name__"])
        elif isinstance(value, type):
            for method in ("__init__", "forward"):
                _wrap_method(value, method)

"""The other names that Paddle 3.3 accepts for parameters, most of them PyTorch's.

They are added as a package exports its names, so umiak's own calls do not pay for them.
"""

from __future__ import annotations

import functools
from types import FunctionType
from typing import Any, Callable

# A parameter has these synonyms, except those that are parameters of the same function.
_SYNONYMS = {
    "arr": ("input",),
    "axis": ("dim", "dims", "dimension"),
    "axis1": ("dim1",),
    "axis2": ("dim2",),
    "dilations": ("dilation",),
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
    "value": ("source",),
    "values": ("input",),
    "x": ("input", "tensors", "obj", "elements", "x1", "A"),
    "y": ("other", "exponent", "mat2", "vec2", "x2", "B"),
}

# PyTorch's functions of these names mean something else, so Paddle refuses its keywords.
_REFUSING = {"max", "min", "sort", "split", "Unfold"}

# Defaults that become PyTorch's too when a synonym is used.
_OTHER_DEFAULTS = {"median": {"mode": "min"}}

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


def _translate(function: _Function, meanings: dict[str, str], given: dict[str, Any]) -> Any:
    keywords = {key: value for key, value in given.items() if key not in meanings}
    for key in given:
        if key in meanings:
            if meanings[key] in keywords:
                raise ValueError(
                    f"{function.__qualname__}: '{key}' is another name for '{meanings[key]}', "
                    "which is given already"
                )
            keywords[meanings[key]] = given[key]
    return {**_OTHER_DEFAULTS.get(function.__name__, {}), **keywords}


_wrappers: dict[_Function, _Function] = {}


def with_synonyms(function: _Function, module: str) -> _Function:
    """The function as `module` exports it. A second export of it is the same object."""
    if function in _wrappers:
        return _wrappers[function]
    meanings = _meanings(_parameters(function))
    if not meanings:
        return function

    def call(*args: Any, **keywords: Any) -> Any:
        if not keywords:
            return function(*args)
        for key in keywords:
            if key in meanings:
                return function(*args, **_translate(function, meanings, keywords))
        return function(*args, **keywords)

    functools.update_wrapper(call, function).__module__ = module  # where pickle will look for it
    _wrappers[function] = _wrappers[call] = call
    return call


def accept_synonyms(package: dict[str, Any]) -> None:
    """Gives the synonyms to the public functions and constructors among a package's globals."""
    for name, value in package.items():
        if name[0] == "_" or name in _REFUSING:
            continue
        if isinstance(value, FunctionType):
            package[name] = with_synonyms(value, package["__name__"])
        elif isinstance(value, type):
            owner: Any = next(base for base in value.__mro__ if "__init__" in vars(base))
            if isinstance(owner.__init__, FunctionType):
                owner.__init__ = with_synonyms(owner.__init__, owner.__module__)

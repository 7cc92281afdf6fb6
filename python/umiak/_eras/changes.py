"""What Paddle's releases changed under names that they kept, and how each change is undone."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys

from .. import _C, nn, version
from .._C import Tensor
from ..framework import flags
from . import functions as old
from . import names, predates
from .callers import Function, for_users
from .layers import adapt_layer
from .tensors import adapt_tensor

_WITH_FUNCTIONS = ["", ".tensor", ".linalg", ".metric", ".nn.functional", ".static", ".static.nn"]

_VIEWS = """as_complex as_real broadcast_to chunk diagonal expand expand_as imag moveaxis real slice
    split strided_slice t transpose unbind unstack vsplit"""

# The first release that had a change, the functions or classes that it changed, and what undoes it.
_CHANGES: list[tuple[tuple[int, int], str, Function]] = [
    ((3, 0), "BatchNorm", old.in_training),
    ((3, 0), "GroupNorm", old.with_frozen_parameters),
    ((3, 0), "TruncatedNormal", old.within_two_deviations),
    ((3, 0), "astype cast", old.always_copied),
    ((3, 0), "binary_cross_entropy_with_logits", old.weighing_both_sides),
    ((3, 0), "cross_entropy", old.mean_of_counted_rows),
    ((3, 0), "cumsum", old.in_own_dtype),
    ((3, 0), "divide", old.truncated),
    ((3, 0), "matrix_rank shape", old.in_int32),
    ((3, 0), "nanquantile quantile", old.in_float64),
    ((3, 0), "nonzero where", old.as_columns),
    ((3, 0), "norm", old.over_elements),
    ((3, 0), "round", old.halves_away_from_zero),
    ((3, 0), "uniform", old.from_minus_one),
    ((3, 0), "uniform_", old.filled_from_minus_one),
    ((3, 0), "vsplit", old.by_sizes),
    ((2, 6), "floor_divide", old.truncated),
    ((2, 6), _VIEWS, old.copied),
]


@functools.cache
def _undoers() -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for release, changed, undo in _CHANGES:
        for name in changed.split() if predates(*release) else ():
            found.setdefault(name, []).append(undo)
    return found


def _as_before(name: str, function: Function) -> Function:
    for undo in _undoers().get(name, ()):
        function = functools.partial(undo, function)
    return function


@functools.cache  # so that a function with several homes stays one object
def _adapted(name: str, function: Function) -> Function:
    before = _as_before(name, function)
    if predates(2, 5):
        before = functools.partial(old.widened, before)
    return function if before is function else for_users(function, before)


def _adapt_functions() -> None:
    modules = [importlib.import_module(f"umiak{module}") for module in _WITH_FUNCTIONS]
    for owner in (*modules, Tensor):
        for name, member in list(vars(owner).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(owner, name, _adapted(name, member))


def _adapt_classes() -> None:
    for kind in (nn.BatchNorm, nn.GroupNorm, nn.initializer.TruncatedNormal):
        construct = kind.__init__
        kind.__init__ = for_users(construct, _as_before(kind.__name__, construct))  # type: ignore[method-assign]
    for loss in (nn.BCEWithLogitsLoss, nn.CrossEntropyLoss):
        loss._function = _as_before(loss._function.__name__, loss._function)
    if predates(2, 5):
        nn.Layer.__call__ = _adapted("__call__", nn.Layer.__call__)  # type: ignore[method-assign]


def _adapt_property(name: str, as_before: Function) -> None:
    today = vars(Tensor)[name]
    read = for_users(today.__get__, as_before)
    setattr(Tensor, name, property(read, today.__set__, doc=today.__doc__))


def undo_those_after(release: str) -> None:
    """Adapts the package to the era that was just chosen."""
    version.full_version = vars(sys.modules["umiak"])["__version__"] = release
    version.major, version.minor, version.patch = release.split(".")
    if predates(3, 0):
        _C.allow_updated_leaves(True)
        adapt_tensor()
        _adapt_functions()
        _adapt_classes()
    if predates(2, 6):
        _adapt_property("T", lambda tensor: tensor.T.clone())
    if predates(2, 5):
        names.restore()
    if predates(2, 4):
        flags.set_flags({flags.RETAIN_ALL: True})
    if predates(2, 1):
        adapt_layer()
    if predates(2, 1) and not predates(2, 0):
        _adapt_property("grad", lambda tensor: tensor.gradient())

"""Jacobians and Hessians, computed a row at a time as they are read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from .grad_mode import enable_grad
from .gradients import differentiate


class Jacobian:
    """The derivative of each element of `ys` by each of `xs`. Index it, or use it as a Tensor.

    Both are 0-d or 1-d, after a leading batch dim if `is_batched`.
    """

    def __init__(self, ys: Tensor, xs: Tensor, is_batched: bool = False) -> None:
        first = self._axis = int(is_batched)
        for tensor in (ys, xs):
            if not first <= tensor.ndim <= first + 1:
                raise ValueError(
                    f"jacobian: {first} or {first + 1} dims are needed, not {tensor.shape}"
                )
        self._ys, self._xs = ys, xs
        self._rows: dict[int | None, Tensor] = {}
        self.shape = xs.shape[:first] + ys.shape[first:] + xs.shape[first:]

    @enable_grad()
    def _row(self, index: int | None) -> Tensor:
        if index not in self._rows:
            ys = self._ys if index is None else self._ys[..., index]
            (row,) = differentiate(ys, self._xs, None, None, True, True)
            self._rows[index] = ops.full_like(self._xs, 0, self._xs.dtype) if row is None else row
        return self._rows[index]

    def __getitem__(self, index: Any) -> Tensor:
        axis, parts = self._axis, index if isinstance(index, tuple) else (index,)
        if self._ys.ndim == axis:
            return self._row(None)[parts]
        if not all(isinstance(part, (int, slice)) for part in parts):
            return self[()][parts]
        parts += (slice(None),) * (axis + 1 - len(parts))
        rows, before, after = range(self.shape[axis])[parts[axis]], parts[:axis], parts[axis + 1 :]
        if isinstance(rows, int):
            return self._row(rows)[(*before, *after)]
        if not rows:
            return ops.full(0, self.shape, self._xs.dtype)[parts]
        return ops.stack(*map(self._row, rows), axis)[(*before, slice(None), *after)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self[()], name)


def _operator(name: str) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        first, *rest = (x[()] if isinstance(x, Jacobian) else x for x in operands)
        return getattr(first, name)(*rest)

    return method


for _name in "add sub mul truediv floordiv mod pow matmul".split():  # noqa: SIM905
    setattr(Jacobian, f"__{_name}__", _operator(f"__{_name}__"))
    setattr(Jacobian, f"__r{_name}__", _operator(f"__r{_name}__"))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg"):
    setattr(Jacobian, f"__{_name}__", _operator(f"__{_name}__"))


class Hessian(Jacobian):
    """The Jacobian of a gradient."""


def _each(tensors: Tensor | Sequence[Tensor], function: Callable[[Tensor], Any]) -> Any:
    return tuple(map(function, tensors)) if isinstance(tensors, Sequence) else function(tensors)


def _is_batched(function: str, batch_axis: int | None) -> bool:
    if batch_axis not in (None, 0):
        raise ValueError(f"{function}: batch_axis must be None or 0, not {batch_axis}")
    return batch_axis is not None


def jacobian(
    ys: Tensor | Sequence[Tensor], xs: Tensor | Sequence[Tensor], batch_axis: int | None = None
) -> Any:
    """A Jacobian. If `ys` is a list, a tuple with one for each; within that, likewise for `xs`."""
    is_batched = _is_batched("jacobian", batch_axis)
    return _each(ys, lambda y: _each(xs, lambda x: Jacobian(y, x, is_batched)))


@enable_grad()
def hessian(ys: Tensor, xs: Tensor | Sequence[Tensor], batch_axis: int | None = None) -> Any:
    """The Hessian of one number, or of one for each sample; for a list `xs`, a tuple of tuples."""
    is_batched = _is_batched("hessian", batch_axis)
    if any(dim != 1 for dim in ys.shape[is_batched:]):
        raise ValueError(
            f"hessian: ys must be one number for each sample, not the shape {ys.shape}"
        )
    ys = ops.reshape(ys, [-1] * is_batched)
    slopes = _each(xs, lambda x: Jacobian(ys, x, is_batched)[()])
    return _each(slopes, lambda slope: _each(xs, lambda x: Hessian(slope, x, is_batched)))

"""Ops whose forward and backward passes are Python functions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..framework.program import as_callback, in_dynamic_mode
from .grad_mode import no_grad


class PyLayerContext:
    """What `forward` leaves for `backward`. It takes any attribute."""

    container: tuple[Any, ...] = ()
    not_inplace_tensors: tuple[Tensor, ...] = ()
    non_differentiable: tuple[Tensor, ...] = ()
    materialize_grads = True

    def save_for_backward(self, *tensors: Any) -> None:
        """Keeps tensors for as long as the tape does, with their history."""
        self.container = tensors

    def saved_tensor(self) -> tuple[Any, ...]:
        """What `save_for_backward` was given."""
        return self.container

    saved_tensors = property(saved_tensor)

    def mark_not_inplace(self, *args: Tensor) -> None:
        """Leaves the history of these inputs alone, though `forward` writes and returns them."""
        self.not_inplace_tensors = args

    def mark_non_differentiable(self, *args: Tensor) -> None:
        """Makes these outputs stop gradients. `backward` still takes an argument for each."""
        self.non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        """Whether `backward` gets zeros, rather than None, for an output that nothing used."""
        self.materialize_grads = value


def _holds_tensors(item: object) -> bool:
    if isinstance(item, (list, tuple)):
        return any(isinstance(part, Tensor) for part in item)
    return isinstance(item, Tensor)


def _tensors_in(items: Iterable[Any]) -> list[Tensor]:
    """The items that are tensors, and the tensors of those that are lists."""
    parts = (item if isinstance(item, (list, tuple)) else [item] for item in items)
    return [tensor for part in parts for tensor in part if isinstance(tensor, Tensor)]


def _refilled(items: Iterable[Any], kind: type, supply: Iterable[Any]) -> list[Any]:
    """The items, with the supply in place of each `kind` among them or in their lists."""
    values = iter(supply)

    def refill(item: Any) -> Any:
        return next(values) if isinstance(item, kind) else item

    def refill_list(item: Any) -> Any:
        if not any(isinstance(part, kind) for part in item):
            return item
        return getattr(item, "_make", type(item))(map(refill, item))

    return [refill_list(x) if isinstance(x, (list, tuple)) else refill(x) for x in items]


class _Gap:
    """Where a tensor was. The tape holds this record, so the record must not hold the tensor."""

    def __init__(self, tensor: Tensor) -> None:
        self.shape, self.dtype = tensor.shape, tensor.dtype


def _without_tensors(items: Sequence[Any]) -> list[Any]:
    return _refilled(items, Tensor, map(_Gap, _tensors_in(items)))


class _Backward:
    """Calls a layer's `backward` in the layout of its `forward`."""

    def __init__(
        self, layer: type[PyLayer], ctx: PyLayerContext, inputs: list[Any], results: list[Any]
    ) -> None:
        self._layer, self._ctx = layer, ctx
        self._sizes = [None if isinstance(x, Tensor) else len(_tensors_in([x])) for x in inputs]
        self._gaps = list(map(_Gap, _tensors_in(results)))
        self._results = _refilled(results, Tensor, self._gaps)
        self._saved = _without_tensors(ctx.container)

    def _flat(self, returned: Any) -> list[Any]:
        grads = list(returned) if isinstance(returned, (list, tuple)) else [returned]
        if len(self._sizes) == 1 and self._sizes[0] is not None and isinstance(returned, list):
            grads = grads if grads and isinstance(grads[0], (list, tuple)) else [grads]
        name = f"(InvalidArgument) {self._layer.__name__}.backward"
        if len(grads) != len(self._sizes):
            raise ValueError(f"{name} gives {len(grads)} gradients for {len(self._sizes)} inputs")
        flat = []
        for size, grad in zip(self._sizes, grads):
            if size is None or grad is None:
                flat += [grad] * (size or 1)
            elif isinstance(grad, (list, tuple)) and len(grad) == size:
                flat += grad
            else:
                raise ValueError(f"{name} must give a list of {size} for a list of {size} inputs")
        if not all(grad is None or isinstance(grad, Tensor) for grad in flat):
            raise ValueError(f"{name} must give Tensors and Nones")
        return flat

    def __call__(self, *tensors: Any) -> list[Any]:
        grads: Sequence[Any] = tensors[: len(self._gaps)]
        if self._ctx.materialize_grads:
            grads = [
                ops.full(0, gap.shape, gap.dtype) if grad is None else grad
                for grad, gap in zip(grads, self._gaps)
            ]
        self._ctx.container = tuple(_refilled(self._saved, _Gap, tensors[len(self._gaps) :]))
        try:
            returned = self._layer.backward(self._ctx, *_refilled(self._results, _Gap, grads))
        finally:
            self._ctx.container = ()
        return self._flat(returned)


def _is_among(tensor: Tensor, others: Iterable[Any]) -> bool:
    return any(tensor is other for other in others)


def _final(ctx: PyLayerContext, result: Tensor, output: Tensor, written: list[Tensor]) -> Tensor:
    if _is_among(result, ctx.non_differentiable):
        return output.detach()
    if not _is_among(result, written) or _is_among(result, ctx.not_inplace_tensors):
        return output
    if result.is_leaf and not result.stop_gradient and not output.stop_gradient:
        raise ValueError(
            "(InvalidArgument) PyLayer: a leaf that has a gradient was written in place"
        )
    if not output.stop_gradient:
        result._become(output)
    return result


class PyLayer:
    """An op with a gradient of your own. Give a subclass two static methods, and call `apply`.

    `forward(ctx, *args, **kwargs)` runs without recording. `backward(ctx, *grads)` gets a gradient
    for each tensor that `forward` returned, and gives one, or None, for each that it was given.
    A list of tensors counts as one, and has a list of gradients.
    """

    @staticmethod
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("a PyLayer needs a static method `forward`")

    @staticmethod
    def backward(ctx: Any, *args: Any) -> Any:
        raise NotImplementedError("a PyLayer needs a static method `backward`")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Runs `forward`, and puts `backward` on the tape."""
        given = list(filter(_holds_tensors, (*args, *kwargs.values())))
        inputs = _tensors_in(given)
        if not in_dynamic_mode() or any(x._value_index is not None for x in inputs):
            raise NotImplementedError(
                f"{cls.__name__}: a PyLayer needs eager mode; in a program, use static.py_func"
            )
        ctx, versions = PyLayerContext(), [x.inplace_version for x in inputs]
        with no_grad():
            returned = cls.forward(ctx, *args, **kwargs)
        items = list(returned) if isinstance(returned, (list, tuple)) else [returned]
        results = _tensors_in(items)
        if not results:
            raise ValueError(f"(InvalidArgument) {cls.__name__}.forward gives no Tensor")
        backward = _Backward(cls, ctx, given, list(filter(_holds_tensors, items)))
        saved, ctx.container = _tensors_in(ctx.container), ()
        outputs = _C.apply_custom(as_callback(backward), inputs, results, saved)
        written = [x for x, version in zip(inputs, versions) if x.inplace_version != version]
        outputs = [_final(ctx, *pair, written) for pair in zip(results, outputs)]
        ctx.non_differentiable = ctx.not_inplace_tensors = ()
        items = _refilled(items, Tensor, outputs)
        if not isinstance(returned, (list, tuple)):
            return items[0]
        return getattr(returned, "_make", type(returned))(items)


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a `backward` that is not to be recorded, even by a walk that creates a graph."""
    return no_grad(backward)


Function = PyLayer

"""Asking for gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import _C
from .._C import Tensor


def as_list(tensors: Any) -> list[Any]:
    """One item, several or None, as a list."""
    if tensors is None:
        return []
    return list(tensors) if isinstance(tensors, (list, tuple, set)) else [tensors]


def differentiate(
    targets: Any, inputs: Any, seeds: Any, constants: Any, retain_graph: bool, create_graph: bool
) -> list[Tensor | None]:
    """The gradient of the targets for each input; None where there is none."""
    targets, inputs = as_list(targets), as_list(inputs)
    if not targets or not inputs or not all(isinstance(t, Tensor) for t in targets + inputs):
        raise TypeError("gradients need one or more output Tensors and input Tensors")
    seeds = as_list(seeds) or [None] * len(targets)
    wanted = [not tensor.stop_gradient for tensor in inputs]
    asked = [tensor for tensor, wants in zip(inputs, wanted) if wants]
    found = iter(
        _C.gradients(targets, seeds, asked, as_list(constants), retain_graph, create_graph)
    )
    return [next(found) if wants else None for wants in wanted]


def _refuse_dump(path: str | None) -> None:
    if path is not None:
        raise NotImplementedError("umiak lacks dump_backward_graph_path")


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Tensor | Sequence[Tensor] | None = None,
    *,
    dump_backward_graph_path: str | None = None,
) -> list[Tensor | None]:
    """The gradient of the outputs' sum for each input, leaving `.grad` alone.

    With `create_graph` the results can be differentiated in turn.
    """
    _refuse_dump(dump_backward_graph_path)
    if not only_inputs:
        raise NotImplementedError("grad: only_inputs=False is not supported, as in Paddle")
    retains = create_graph if retain_graph is None else retain_graph
    grads = differentiate(outputs, inputs, grad_outputs, no_grad_vars, retains, create_graph)
    unused = [index for index, found in enumerate(grads) if found is None]
    if unused and not allow_unused:
        raise ValueError(
            f"(InvalidArgument) grad: no gradient reaches input {unused[0]}; "
            "pass allow_unused=True to get None for it"
        )
    return grads


def backward(
    tensors: Tensor | Sequence[Tensor],
    grad_tensors: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool = False,
    *,
    dump_backward_graph_path: str | None = None,
) -> None:
    """Adds the gradient of the tensors' sum to each leaf behind them, in one pass."""
    _refuse_dump(dump_backward_graph_path)
    roots = as_list(tensors)
    if not roots or not all(isinstance(root, Tensor) for root in roots):
        raise TypeError("backward needs one or more Tensors")
    _C.backward(roots, as_list(grad_tensors) or [None] * len(roots), retain_graph)

"""All parameters as one vector, and back."""

from __future__ import annotations

from collections.abc import Iterable

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...tensor._arguments import deliver
from ...tensor.manipulation import concat


def parameters_to_vector(parameters: Iterable[Tensor], name: str | None = None) -> Tensor:
    """A copy of the parameters' elements, end to end. It is a leaf that wants a gradient."""
    with no_grad():
        vector = concat([ops.reshape(parameter, [parameter.size]) for parameter in parameters])
    vector.stop_gradient = False
    return deliver(vector, name)


def vector_to_parameters(
    vec: Tensor, parameters: Iterable[Tensor], name: str | None = None
) -> None:
    """Copies the start of a vector into the parameters, in order."""
    targets, start = list(parameters), 0
    needed = sum(target.size for target in targets)
    if vec.ndim != 1:
        raise AssertionError(f"vector_to_parameters needs a vector, not the shape {vec.shape}")
    if 0 <= vec.size < needed:
        raise ValueError(f"the parameters have {needed} elements, and the vector only {vec.size}")
    with no_grad():
        for target in targets:
            target._write(ops.reshape(vec[start : start + target.size], target.shape))
            start += target.size

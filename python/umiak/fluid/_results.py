"""How a layer of 1.x hands over its result: as a copy, in a given variable, or as a constant."""

from __future__ import annotations

from .._C import Tensor, ops
from ..autograd import no_grad
from ..tensor._arguments import deliver, need_tensor
from ._conventions import at_least_1d


def _is_optimizer_write(out: Tensor, result: Tensor) -> bool:
    if out._value_index is None or not out.block.program._is_optimizing:
        return False
    return vars(out).get("_name") in out.block._stored and out.shape == result.shape


def put(result: Tensor, name: str | None = None, out: Tensor | None = None) -> Tensor:
    """Names a new result, or makes it the value of the variable `out`, whatever shape that had."""
    result = at_least_1d(result)
    if out is not None and _is_optimizer_write(need_tensor("out", out), result):
        ops.store_state(out, result)
        return out
    if out is None or out._value_index is not None:
        return deliver(result, name, out)
    if out.persistable and out.shape == result.shape:  # a parameter stays what its layer holds
        with no_grad():
            out._write(result)
    else:
        out._become(result)
    return out


def copied(view: Tensor, name: str | None = None) -> Tensor:
    """No result of 1.x is a view, so a later write to it or to its source shows in only one."""
    return put(ops.clone(view), name)


def constant(result: Tensor) -> Tensor:
    """The result, which passes no gradient on until its `stop_gradient` is cleared."""
    result.stop_gradient = True
    return result

"""The three collectives that the others stand on. Each works on a private, row-major copy of its
tensor, and hands the result to a function. Cards use NCCL, and all else goes through the host."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable
from typing import Any

from .. import _C
from .._C import Tensor, ops
from ..autograd import no_grad
from . import _mpi
from ._tasks import Task, buffer_of, collective
from .groups import Group
from .objects import gathered

Deliver = Callable[[Tensor], object]


class ReduceOp:
    """How the ranks' elements combine."""

    SUM, MAX, MIN, PROD, AVG = range(5)


_OPS = ("SUM", "MAX", "MIN", "PROD", "AVG")
_REDUCE, _BROADCAST, _GATHER = range(3)  # as in src/gpu/nccl.h
_WIDER = {"bool": "int32", "int8": "int32", "int16": "int32"}
_WIDER.update(float16="float32", bfloat16="float32")
_MPI_TYPES = {
    "uint8": "UINT8_T",
    "int32": "INT32_T",
    "int64": "INT64_T",
    "float32": "FLOAT",
    "float64": "DOUBLE",
    "complex64": "C_FLOAT_COMPLEX",
    "complex128": "C_DOUBLE_COMPLEX",
}


def dtype_name(x: Tensor) -> str:
    return str(x.dtype).rpartition(".")[2]


def described(x: Tensor) -> str:
    if not isinstance(x, Tensor):
        raise TypeError(f"ranks exchange Tensors, not {type(x).__name__}")
    if x._value_index is not None:
        raise NotImplementedError("umiak lacks collectives in static programs")
    return f"{dtype_name(x)} {list(x.shape)}"


def staged(x: Tensor, device: str = "cpu") -> Tensor:
    copy = ops.clone(x.detach().to_dense().reshape([x._size]))
    return _C.to_device(copy, device).reshape(x.shape)


def _nccl(group: Group, x: Tensor) -> object:
    """A communicator, if every rank has NCCL and a card of its own."""
    device = _C.device_of(x)
    if not device.startswith("gpu") or group.nranks == 1 or x._size == 0 or x.is_complex():
        return None
    if device not in group._cards:
        try:
            own = _C.nccl_id()
        except RuntimeError:
            own = None
        card = socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES"), device
        cards, ids = zip(*gathered((card, own), group, "a collective on a GPU"))
        suits = all(ids) and len(set(cards)) == group.nranks
        joined = _C.nccl_join(device, ids[0], group.nranks, group.rank) if suits else None
        group._cards[device] = joined
    return group._cards[device]


def _transfer(
    group: Group,
    doing: str,
    waits: bool,
    x: Tensor,
    by_nccl: tuple[int, int],
    by_mpi: Callable[[Any, Any], Any],
    deliver: Deliver,
    is_private: bool = False,
) -> Task:
    cards, home = _nccl(group, x), _C.device_of(x)
    buffer = (_C.to_device if is_private else staged)(x, home if cards else "cpu")

    def start(communicator: Any) -> list[Any]:
        if not cards:
            return [by_mpi(communicator, buffer_of(buffer))]
        _C.nccl_run(cards, by_nccl[0], buffer, by_nccl[1])
        return []

    def finish() -> None:
        with no_grad():
            deliver(_C.to_device(buffer, home))

    return collective(group, doing + " by NCCL" * bool(cards), waits, start, finish)


def reduced(
    group: Group,
    doing: str,
    waits: bool,
    x: Tensor,
    op: int,
    deliver: Deliver,
    is_private: bool = False,
) -> Task:
    """A private x is row-major and of no further use, so it needs no copy."""
    if op not in range(len(_OPS)):
        raise ValueError(f"{doing}: {op!r} is no ReduceOp")
    doing = f"{doing}, the {_OPS[op]} of {described(x)}"
    if x.is_complex() and op in (ReduceOp.MAX, ReduceOp.MIN):
        raise TypeError(f"{doing}: complex numbers have no order")
    wide = x.detach().astype(_WIDER.get(dtype_name(x), x.dtype))
    averages, op = op == ReduceOp.AVG, ReduceOp.SUM if op == ReduceOp.AVG else op

    def by_mpi(communicator: Any, buffer: Any) -> Any:
        mpi = _mpi.job().mpi
        typed = buffer, getattr(mpi, _MPI_TYPES[dtype_name(wide)])
        return communicator.Iallreduce(mpi.IN_PLACE, typed, getattr(mpi, _OPS[op]))

    def narrow(total: Tensor) -> object:
        if averages:
            total = (ops.trunc_divide if total.is_integer() else ops.divide)(total, group.nranks)
        return deliver(total.astype(x.dtype))

    return _transfer(group, doing, waits, wide, (_REDUCE, op), by_mpi, narrow, is_private)


def broadcast_from(
    group: Group, doing: str, waits: bool, x: Tensor, src: int, deliver: Deliver
) -> Task:
    doing, root = f"{doing} of {described(x)} from {src}", group._place_of(src)
    by_nccl = _BROADCAST, root
    return _transfer(group, doing, waits, x, by_nccl, lambda c, b: c.Ibcast(b, root), deliver)


def stacked(group: Group, doing: str, waits: bool, x: Tensor, deliver: Deliver) -> Task:
    """The result has each rank's tensor along a new first axis."""

    def by_mpi(communicator: Any, buffer: Any) -> Any:
        return communicator.Iallgather(_mpi.job().mpi.IN_PLACE, buffer)

    doing = f"{doing} of {described(x)}"
    room = x.detach().to_dense().unsqueeze(0).expand([group.nranks, *x.shape])
    return _transfer(group, doing, waits, room, (_GATHER, group.rank), by_mpi, deliver)

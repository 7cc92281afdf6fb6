"""Paddle's collectives. Ranks are the job's own, in a group too, and a process outside the group
does nothing. Without `sync_op` a call returns at once, and its task's `wait` gives the results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from .. import _C
from .._C import Tensor, ops
from ..autograd import no_grad
from . import _mpi
from ._tasks import COLLECTIVE_TAG, Task, buffer_of, collective, message
from ._transfers import ReduceOp, broadcast_from, described, reduced, stacked, staged
from .groups import Group, get_group


def _among(group: Group | None) -> Group | None:
    group = group or get_group()
    return group if group.is_member() else None


def _writing(task: Task, *targets: Tensor) -> Task:
    task.targets = targets
    return task


def _write(target: Tensor, value: Tensor) -> None:
    with no_grad():
        target._write(_C.to_device(value, _C.device_of(target)))


def _fill(results: list[Tensor], values: Sequence[Tensor]) -> None:
    """An empty list is given the values, and tensors that are there already take them."""
    if not results:
        results.extend(map(ops.clone, values))
    elif len(results) != len(values):
        raise ValueError(f"the list has {len(results)} tensors, for {len(values)} ranks")
    else:
        for result, value in zip(results, values):
            _write(result, value)


def _one_for_each(tensors: Sequence[Tensor] | None, group: Group, caller: str) -> Sequence[Tensor]:
    if len(tensors or ()) != group.nranks:
        raise ValueError(f"{caller}: {len(tensors or ())} tensors for {group.nranks} ranks")
    return tensors or ()


def all_reduce(
    tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task | None:
    """Overwrites the tensor with the combination of all the ranks'."""
    if not (group := _among(group)):
        return None
    write = functools.partial(_write, tensor)
    return _writing(reduced(group, "all_reduce", sync_op, tensor, op, write), tensor)


def reduce(
    tensor: Tensor,
    dst: int,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task | None:
    """As `all_reduce`, but only the rank `dst` has its tensor overwritten."""
    if not (group := _among(group)):
        return None
    receives = group._place_of(dst) == group.rank

    def write(total: Tensor) -> None:
        if receives:
            _write(tensor, total)

    return _writing(reduced(group, f"reduce to {dst}", sync_op, tensor, op, write), tensor)


def reduce_scatter(
    tensor: Tensor,
    tensor_list: Sequence[Tensor],
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task | None:
    """Overwrites the tensor with the combination of the lists' items for this rank."""
    if not (group := _among(group)):
        return None
    parts, own = ops.stack(*_one_for_each(tensor_list, group, "reduce_scatter"), 0), group.rank
    task = reduced(group, "reduce_scatter", sync_op, parts, op, lambda x: _write(tensor, x[own]))
    return _writing(task, tensor)


def broadcast(
    tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True
) -> Task | None:
    """Overwrites the tensor with that of the rank `src`."""
    if not (group := _among(group)):
        return None
    write = functools.partial(_write, tensor)
    return _writing(broadcast_from(group, "broadcast", sync_op, tensor, src, write), tensor)


def all_gather(
    tensor_list: list[Tensor], tensor: Tensor, group: Group | None = None, sync_op: bool = True
) -> Task | None:
    """Fills the list with each rank's tensor. They must have one shape."""
    if not (group := _among(group)):
        return None
    task = stacked(group, "all_gather", sync_op, tensor, lambda x: _fill(tensor_list, x.unbind()))
    return _writing(task, tensor, *tensor_list)


def _exchange(
    group: Group,
    doing: str,
    waits: bool,
    outgoing: dict[int, Tensor],
    incoming: dict[int, Tensor],
    deliver: Callable[[list[Tensor]], object],
) -> Task:
    """Both are by place in the group. `incoming` only shows what to expect."""
    sent = {place: staged(x) for place, x in outgoing.items()}
    received = {place: staged(x) for place, x in incoming.items()}
    if group.rank in sent:
        received[group.rank] = sent.pop(group.rank)

    def start(c: Any) -> list[Any]:
        others = [place for place in received if place != group.rank]
        requests = [c.Irecv(buffer_of(received[at]), at, COLLECTIVE_TAG) for at in others]
        return requests + [c.Isend(buffer_of(x), at, COLLECTIVE_TAG) for at, x in sent.items()]

    def finish() -> None:
        deliver([_C.to_device(received[at], _C.device_of(x)) for at, x in incoming.items()])

    return collective(group, doing, waits, start, finish)


def _alike(tensors: Sequence[Tensor], caller: str) -> str:
    if len(kinds := set(map(described, tensors))) > 1:
        raise ValueError(f"{caller} takes tensors of one kind, not {' and '.join(sorted(kinds))}")
    return f"{caller} of {kinds.pop()}"


def scatter(
    tensor: Tensor,
    tensor_list: Sequence[Tensor] | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task | None:
    """Overwrites the tensor with this rank's item of the list of the rank `src`."""
    if not (group := _among(group)):
        return None
    root = group._place_of(src)
    parts = _one_for_each(tensor_list, group, "scatter") if root == group.rank else ()
    doing = f"{_alike([tensor, *parts], 'scatter')} from {src}"
    outgoing, incoming = dict(enumerate(parts)), {root: tensor}
    task = _exchange(group, doing, sync_op, outgoing, incoming, lambda x: _write(tensor, *x))
    return _writing(task, tensor)


def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task | None:
    """As `all_gather`, but only the rank `dst` has its list filled."""
    if not (group := _among(group)):
        return None
    root, doing = group._place_of(dst), f"gather of {described(tensor)} to {dst}"
    results = gather_list if root == group.rank else []
    if results is None:
        raise ValueError("gather: the rank that receives needs a gather_list")
    incoming = dict.fromkeys(range(group.nranks if root == group.rank else 0), tensor)
    fill = functools.partial(_fill, results)
    return _writing(
        _exchange(group, doing, sync_op, {root: tensor}, incoming, fill), tensor, *results
    )


def alltoall(
    out_tensor_list: list[Tensor],
    in_tensor_list: Sequence[Tensor],
    group: Group | None = None,
    sync_op: bool = True,
) -> Task | None:
    """Sends each rank its item of the second list, and fills the first with what they send."""
    if not (group := _among(group)):
        return None
    parts = dict(enumerate(_one_for_each(in_tensor_list, group, "alltoall")))
    fill = functools.partial(_fill, out_tensor_list)
    task = _exchange(group, _alike(in_tensor_list, "alltoall"), sync_op, parts, parts, fill)
    return _writing(task, *out_tensor_list)


def barrier(group: Group | None = None) -> None:
    """Waits for the other ranks."""
    if group := _among(group):
        collective(group, "barrier", True)


def isend(tensor: Tensor, dst: int, group: Group | None = None) -> Task | None:
    """Starts sending the tensor as it is now. Messages to a rank keep their order."""
    if not (group := _among(group)):
        return None
    doing = f"a message of {described(tensor)}"
    return _writing(message(group, dst, staged(tensor), doing, None), tensor)


def irecv(tensor: Tensor, src: int | None = None, group: Group | None = None) -> Task | None:
    """Starts receiving a tensor of this shape and dtype from the rank `src`."""
    if src is None:
        raise ValueError("irecv needs the rank to receive from")
    if not (group := _among(group)):
        return None
    doing, room = f"a message of {described(tensor)}", staged(tensor)
    return _writing(message(group, src, room, doing, lambda: _write(tensor, room)), tensor)


def _finished_if(sync_op: bool, task: Task | None) -> Task | None:
    if sync_op and task:
        task.wait()
    return task


def send(
    tensor: Tensor, dst: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task | None:
    """Sends the tensor to the rank `dst`. A large one waits until that receives it."""
    return _finished_if(sync_op, isend(tensor, dst, group))


def recv(
    tensor: Tensor, src: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task | None:
    """Overwrites the tensor with what the rank `src` sends."""
    return _finished_if(sync_op, irecv(tensor, src, group))


def wait(tensor: Tensor, group: Group | None = None, use_calc_stream: bool = True) -> None:
    """Finishes the tasks that were given this tensor."""
    for task in list(_mpi.current.unfinished if _mpi.current else ()):
        if any(tensor is target for target in task.targets):
            task.wait()

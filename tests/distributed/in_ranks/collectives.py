import os
import time
from datetime import timedelta

import numpy as np
import paddle
import paddle.distributed as dist
import pytest
from checking import run_checks, same

CORES = len(os.sched_getaffinity(0))
dist.init_parallel_env()
RANK, COUNT = dist.get_rank(), dist.get_world_size()
LAST = COUNT - 1


def of_rank(rank=RANK):
    return np.arange(6.0, dtype="float32").reshape(2, 3) % 2 + rank + 1


def own(rank=RANK):
    """Not row-major."""
    return paddle.to_tensor(of_rank(rank).T.copy()).t()


ALL = np.stack([of_rank(rank) for rank in range(COUNT)])


def check_cores_are_shared_out():
    assert paddle.runtime.num_threads() * COUNT <= max(CORES, COUNT)


def check_reductions():
    functions = {"SUM": np.sum, "MAX": np.max, "MIN": np.min, "PROD": np.prod, "AVG": np.mean}
    for dtype in "float32", "float64", "float16", "bfloat16", "int64", "int32", "int8", "uint8":
        for name, function in functions.items():
            x, expected = own().astype(dtype), function(ALL, 0)
            dist.all_reduce(x, getattr(dist.ReduceOp, name))
            same(x.astype("float64"), np.trunc(expected) if "int" in dtype else expected)
    flags, z = paddle.to_tensor([RANK == LAST, False]), paddle.to_tensor(1j + RANK)
    for x in flags, z, paddle.zeros([0, 2]):
        dist.all_reduce(x)
    assert (flags.tolist(), z.item()) == ([True, False], COUNT * (1j + LAST / 2))
    dist.reduce(x := own(), LAST)
    same(x, ALL.sum(0) if RANK == LAST else of_rank())
    dist.reduce_scatter(x, [own() * rank for rank in range(COUNT)])
    same(x, ALL.sum(0) * RANK)


def check_copies():
    dist.broadcast(x := own(), LAST)
    same(x, of_rank(LAST))
    for results in [], [own() for _ in range(COUNT)]:
        dist.all_gather(results, own())
        same(paddle.stack(results), ALL)
    dist.scatter(x, [own(rank) for rank in range(COUNT)] if RANK == LAST else None, LAST)
    same(x, of_rank())
    dist.gather(own(), results := [], LAST)
    assert len(results) == COUNT * (RANK == LAST)
    dist.alltoall(results := [], [own() * rank for rank in range(COUNT)])
    same(paddle.stack(results), ALL * RANK)


def check_objects():
    dist.all_gather_object(names := [], "x" * RANK)
    dist.broadcast_object_list(told := [{"from": RANK}], LAST)
    dist.scatter_object_list(dealt := [], names, 0)
    assert (names[LAST], told, dealt) == ("x" * LAST, [{"from": LAST}], ["x" * RANK])


def check_tasks_finish_in_any_order():
    x, y = own(), paddle.full([1 << 18], RANK + 1.0)
    first = dist.all_reduce(x, sync_op=False)
    dist.broadcast(y, LAST, sync_op=False)
    dist.wait(y)
    first.wait()
    assert first.is_completed()
    same(x, ALL.sum(0))
    same(y, COUNT)


def check_messages():
    if COUNT == 1:
        with pytest.raises(ValueError, match="to itself"):
            dist.send(own(), 0)
        return
    large, received = paddle.full([1 << 20], float(RANK)), paddle.empty([1 << 20])
    sending = dist.isend(large, (RANK + 1) % COUNT)
    large.fill_(-1)
    dist.recv(received, (RANK - 1) % COUNT)
    sending.wait()
    same(received, (RANK - 1) % COUNT)


def check_groups():
    ends = dist.new_group([LAST, 0])
    dist.all_reduce(x := own(), group=ends)
    same(x, ALL[ends.ranks].sum(0) if ends.is_member() else of_rank())
    dist.broadcast(x := own(), LAST, ends)
    same(x, of_rank(LAST if ends.is_member() else RANK))
    assert dist.get_rank(ends) == {LAST: min(LAST, 1), 0: 0}.get(RANK, -1)
    assert dist.get_group(ends.id) is ends
    with pytest.raises(ValueError, match=f"rank {COUNT} is not in the group"):
        dist.broadcast(x, COUNT)


def check_ranks_that_disagree_are_told_how():
    if COUNT == 1:
        return
    with pytest.raises(RuntimeError, match=r"(?=.*float32 \[1\])(?=.*float32 \[2\])"):
        dist.all_reduce(paddle.ones([1 + (RANK > 0)]))
    with pytest.raises(RuntimeError, match=r"(?=.*barrier)(?=.*broadcast)"):
        dist.broadcast(own(), 0) if RANK else dist.barrier()
    impatient = dist.new_group([0, 1], timeout=timedelta(seconds=0.1))
    time.sleep(0.5 * RANK)
    if RANK == 0:
        with pytest.raises(TimeoutError, match="barrier took over"):
            dist.barrier(impatient)
    else:
        dist.barrier(impatient)
    dist.barrier()


run_checks(globals())

"""Training in several processes, on one machine or many, over MPI."""

from .. import _namespace
from ._transfers import ReduceOp
from .collectives import (
    all_gather,
    all_reduce,
    alltoall,
    barrier,
    broadcast,
    gather,
    irecv,
    isend,
    recv,
    reduce,
    reduce_scatter,
    scatter,
    send,
    wait,
)
from .groups import (
    Group,
    ParallelEnv,
    destroy_process_group,
    get_backend,
    get_group,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_available,
    is_initialized,
    new_group,
)
from .objects import all_gather_object, broadcast_object_list, scatter_object_list
from .parallel import DataParallel

_namespace.defer(__name__, ["fleet", "launch"], spawn="_spawning")

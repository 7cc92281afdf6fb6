"""Paddle's ways to tune and place a program. umiak plans each run itself, so they are hints."""

from __future__ import annotations

import contextlib
import enum
import os
from collections.abc import Iterator, Sequence

from ..autograd import as_list
from ..device import CPUPlace, CUDAPlace, PlaceLike, as_place, device_count
from ..framework.program import Program


class BuildStrategy:
    """Switches for Paddle's graph passes, none of which changes a result. It takes any."""

    ReduceStrategy = enum.IntEnum("ReduceStrategy", ["AllReduce", "Reduce"], start=0)

    GradientScaleStrategy = enum.IntEnum("GradientScaleStrategy", ["CoeffNumDevice"], start=0)

    gradient_scale_strategy = GradientScaleStrategy.CoeffNumDevice
    num_trainers, trainer_id = 1, 0
    enable_sequential_execution, remove_unnecessary_lock = False, True
    reduce_strategy = ReduceStrategy.AllReduce
    debug_graphviz_path = ""
    enable_inplace = True
    memory_optimize: bool | None = None
    build_cinn_pass = enable_addto = enable_auto_fusion = sync_batch_norm = False
    fuse_all_optimizer_ops = fuse_bn_act_ops = fuse_elewise_add_act_ops = False
    fuse_all_reduce_ops = fuse_bn_add_act_ops = fuse_broadcast_ops = True
    fuse_gemm_epilogue = fuse_relu_depthwise_conv = False


class ExecutionStrategy:
    """Settings for Paddle 2's executor, none of which changes a result. It takes any."""

    num_threads = 0
    allow_op_delay = use_experimental_executor = use_thread_barrier = False
    num_iteration_per_drop_scope = 100
    num_iteration_per_run = 1


class CompiledProgram:
    """A program with a strategy. An Executor runs it as it would the program."""

    def __init__(
        self, program_or_graph: Program, build_strategy: BuildStrategy | None = None
    ) -> None:
        if not isinstance(program_or_graph, Program):
            raise TypeError(f"a Program is needed, not {type(program_or_graph).__name__}")
        self._program = program_or_graph
        self._build_strategy = build_strategy
        self._places = 1

    def with_data_parallel(
        self,
        loss_name: str | None = None,
        build_strategy: BuildStrategy | None = None,
        exec_strategy: ExecutionStrategy | None = None,
        share_vars_from: CompiledProgram | None = None,
        places: Sequence[PlaceLike] | None = None,
    ) -> CompiledProgram:
        """Returns the program, whose runs now take a batch for each place from a reader.

        A single feed is not split, since threads share each op's work.
        """
        if loss_name is not None:
            self._program.global_block().var(loss_name)
        self._places = len([as_place(place) for place in as_list(places) or cpu_places()])
        self._build_strategy = build_strategy or self._build_strategy
        return self


@contextlib.contextmanager
def name_scope(prefix: str | None = None) -> Iterator[None]:
    """Groups ops in Paddle's drawings of a program. It changes no variable's name."""
    yield


@contextlib.contextmanager
def device_guard(device: str | None = None) -> Iterator[None]:
    """Asks for the block's ops to run on a device. The CPU stands in for any."""
    if (device or "cpu").split(":")[0] not in ("cpu", "gpu", "xpu"):
        raise ValueError(f"device_guard: the device must be 'cpu', 'gpu' or 'xpu', not {device!r}")
    yield


def cpu_places(device_count: int | None = None) -> list[CPUPlace]:
    """That many CPU places; by default as many as the environment variable CPU_NUM says, or one."""
    count = int(os.environ.get("CPU_NUM", "1")) if device_count is None else device_count
    return [CPUPlace()] * count


def cuda_places(device_ids: Sequence[int] | None = None) -> list[CUDAPlace]:
    """The places of GPUs. By default, of those in FLAGS_selected_gpus, or else of all."""
    named = os.environ.get("FLAGS_selected_gpus", "")  # noqa: SIM112, since the name is Paddle's
    selected = [int(number) for number in named.split(",") if number]
    return list(map(CUDAPlace, device_ids or selected or range(device_count("gpu") or 1)))

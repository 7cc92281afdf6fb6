"""Data parallelism: each rank trains the same layer on its own share of the batch."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from .._C import Tensor
from ..nn.layer.layers import Layer
from ._reducer import Reducer
from ._transfers import described
from .collectives import broadcast
from .groups import (  # noqa: F401 (scripts import these from here)
    Group,
    ParallelEnv,
    get_group,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_initialized,
)
from .objects import gathered

parallel_helper = SimpleNamespace(_is_parallel_ctx_initialized=is_initialized)


def _check_alike(layer: Layer, group: Group) -> None:
    own = [
        f"{name}: {described(x)}" + ", frozen" * x.stop_gradient
        for name, x in layer.state_dict().items()
    ]
    first, *others = gathered(own, group, "DataParallel")
    for rank, theirs in zip(group.ranks[1:], others):
        for a, b in itertools.zip_longest(first, theirs, fillvalue="nothing"):
            if a != b:
                raise ValueError(
                    f"DataParallel: the ranks' models differ. Where rank {group.ranks[0]} has {a}, "
                    f"rank {rank} has {b}"
                )


def copy_from_first_rank(tensors: Iterable[Tensor], group: Group) -> None:
    for tensor in tensors:
        broadcast(tensor, group.ranks[0], group)


class DataParallel(Layer):
    """A layer whose gradients are averaged over the ranks. Its state is that of the inner layer.

    Every rank starts from the first one's state. Gradients travel in buckets of `comm_buffer_size`
    megabytes. Parameters that some ranks did not use are always found.
    """

    def __init__(
        self,
        layers: Layer,
        strategy: object = None,
        comm_buffer_size: float = 25,
        last_comm_buffer_size: float = 1,
        find_unused_parameters: bool = False,
        group: Group | None = None,
    ) -> None:
        group = group or get_group()
        super().__init__(f"{layers.full_name()}_data_parallel")
        self._layers = layers
        self.find_unused_parameters = find_unused_parameters
        self._averages, self._reducer = True, None
        if group.nranks > 1 and group.is_member():
            _check_alike(layers, group)
            copy_from_first_rank(layers.state_dict().values(), group)
            limits = comm_buffer_size, last_comm_buffer_size
            self._reducer = Reducer(layers.parameters(), group._twin(), *limits)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._reducer:
            self._reducer.watch(self._averages)
        return self._layers(*inputs, **kwargs)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Gradients of forward passes in this block add up locally, until one outside it."""
        before, self._averages = self._averages, False
        try:
            yield
        finally:
            self._averages = before

    def scale_loss(self, loss: Tensor) -> Tensor:
        """The loss as it is, since gradients are averaged rather than added."""
        return loss

    def apply_collective_grads(self) -> None:
        """Nothing: the backward pass has averaged the gradients."""

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.state_dict(*args, **kwargs)

    def set_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.set_state_dict(*args, **kwargs)

    set_dict = load_dict = set_state_dict

"""The random generator. There is one, and its state is a seed and a count of the ops it served."""

from __future__ import annotations

import operator
import os
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import _C
from ..device import PlaceLike, as_place
from .dtypes import int64
from .program import default_main_program, default_startup_program


class GeneratorState(NamedTuple):
    """All that is needed to repeat the draws that follow."""

    seed: int
    calls: int

    def current_seed(self) -> int:
        """The seed that the generator was last restarted with."""
        return self.seed

    def __reduce__(self) -> Any:
        """It is saved as a dict, since a checkpoint holds only plain data."""
        return OrderedDict, (), None, None, iter(self._asdict().items())


class Generator:
    """A handle on the generator."""

    def __init__(self, device: PlaceLike = None) -> None:
        as_place(device)

    def get_state(self) -> GeneratorState:
        """The present state."""
        return GeneratorState(*_C.rng_state())

    def set_state(self, state: Sequence[int] | Mapping[str, int]) -> None:
        """Goes on from a state that `get_state` gave, or that was loaded from a checkpoint."""
        pair = GeneratorState(**state) if isinstance(state, Mapping) else state
        seed, calls = map(operator.index, pair)
        _C.rng_state(seed, calls)

    def manual_seed(self, seed: int) -> Generator:
        """Restarts from a seed."""
        _C.seed(operator.index(seed))
        return self

    def seed(self) -> int:
        """Restarts from an unpredictable seed, and returns it."""
        return self.manual_seed(int.from_bytes(os.urandom(8), "little")).initial_seed()

    def initial_seed(self) -> int:
        """The seed that it was last restarted with."""
        return self.get_state().seed

    def random(self) -> int:
        """64 random bits."""
        low, high = _C.ops.randint([2], int64, 0, 2**32).tolist()
        return high << 32 | low


def seed(seed: int) -> Generator:
    """Restarts the generator, and returns it."""
    return Generator().manual_seed(seed)


manual_seed = seed


def get_rng_state(device: PlaceLike = None) -> list[GeneratorState]:
    """The state of each of the device's generators: there is one, for all devices."""
    return [Generator(device).get_state()]


def set_rng_state(state_list: Sequence[Sequence[int]], device: PlaceLike = None) -> None:
    """Restores what `get_rng_state` gave."""
    if len(state_list) != 1:
        raise ValueError(f"set_rng_state: the CPU has one generator, not {len(state_list)}")
    Generator(device).set_state(state_list[0])


def get_cuda_rng_state() -> list[GeneratorState]:
    """The state of each GPU's generator, all of which are the one."""
    return get_rng_state() * _C.device_count("gpu")


def set_cuda_rng_state(state_list: Sequence[Sequence[int]]) -> None:
    """Restores what `get_cuda_rng_state` gave."""
    if len(state_list) != _C.device_count("gpu"):
        raise ValueError(f"set_cuda_rng_state: there is no GPU for {len(state_list)} states")
    if state_list:
        set_rng_state(state_list[:1])


def _manual_program_seed(seed: int) -> None:
    default_main_program().random_seed = default_startup_program().random_seed = seed

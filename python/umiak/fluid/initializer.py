"""The initializers, with the arguments that they took in 1.x."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from .._C import Tensor, ops
from ..nn import initializer
from ..nn.initializer import (
    Bilinear,
    ConstantInitializer,
    Initializer,
    MSRAInitializer,
    NormalInitializer,
    NumpyArrayInitializer,
    XavierInitializer,
    set_global_initializer,
)

__all__ = [
    "MSRA",
    "Bilinear",
    "BilinearInitializer",
    "Constant",
    "ConstantInitializer",
    "Initializer",
    "MSRAInitializer",
    "Normal",
    "NormalInitializer",
    "NumpyArrayInitializer",
    "TruncatedNormal",
    "TruncatedNormalInitializer",
    "Uniform",
    "UniformInitializer",
    "Xavier",
    "XavierInitializer",
    "init_on_cpu",
    "set_global_initializer",
]


class UniformInitializer(initializer.UniformInitializer):
    """Uniform in [low, high), with `diag_val` at `diag_num` places, `diag_step` + 1 apart."""

    def __init__(
        self,
        low: float = -1.0,
        high: float = 1.0,
        seed: int = 0,
        diag_num: int = 0,
        diag_step: int = 0,
        diag_val: float = 1.0,
    ) -> None:
        super().__init__(low, high, seed)
        if (diag_num > 0) != (diag_step > 0):
            raise AssertionError("Uniform: diag_num and diag_step must be given together")
        self._marked, self._mark = range(0, diag_num * (diag_step + 1), diag_step + 1), diag_val

    def values(self, like: Tensor) -> Tensor:
        drawn, marked = super().values(like), self._marked
        if not marked:
            return drawn
        if marked[-1] >= like.size:
            raise ValueError(f"Uniform: the diagonal does not fit in the shape {like.shape}")
        flat = ops.flatten(drawn, (0, -1))
        flat[: marked.stop : marked.step] = self._mark
        return ops.reshape(flat, like.shape)


class TruncatedNormalInitializer(initializer.TruncatedNormalInitializer):
    """Normal, but only the values within two deviations of the mean."""

    def __init__(self, loc: float = 0.0, scale: float = 1.0, seed: int = 0) -> None:
        super().__init__(loc, scale, seed, loc - 2 * scale, loc + 2 * scale)


@contextlib.contextmanager
def init_on_cpu() -> Iterator[None]:
    """A hint to keep the block's new variables on the CPU."""
    yield


BilinearInitializer = Bilinear
Constant = ConstantInitializer
MSRA = MSRAInitializer
Normal = NormalInitializer
TruncatedNormal = TruncatedNormalInitializer
Uniform = UniformInitializer
Xavier = XavierInitializer

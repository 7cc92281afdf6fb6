"""The initializers under their older names, with which they take a seed of their own."""

from __future__ import annotations

from ._drawn import Normal, TruncatedNormal, Uniform, _Kaiming, _Xavier
from ._fixed import Constant


class ConstantInitializer(Constant):
    """`Constant`. `force_cpu` is a hint."""

    def __init__(self, value: float = 0.0, force_cpu: bool = False) -> None:
        super().__init__(value)


class UniformInitializer(Uniform):
    """`Uniform`, with a seed."""

    def __init__(self, low: float = -1.0, high: float = 1.0, seed: int = 0) -> None:
        super().__init__(low, high)
        self._seed = seed


class NormalInitializer(Normal):
    """`Normal`, with a seed."""

    def __init__(self, loc: float = 0.0, scale: float = 1.0, seed: int = 0) -> None:
        super().__init__(loc, scale)
        self._seed = seed


class TruncatedNormalInitializer(TruncatedNormal):
    """`TruncatedNormal`, with a seed."""

    def __init__(
        self, loc: float = 0.0, scale: float = 1.0, seed: int = 0, a: float = -2.0, b: float = 2.0
    ) -> None:
        super().__init__(loc, scale, a, b)
        self._seed = seed


class XavierInitializer(_Xavier):
    """`XavierUniform` or `XavierNormal`, with a seed."""

    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        fan_out: float | None = None,
        seed: int = 0,
        gain: float = 1.0,
    ) -> None:
        super().__init__(fan_in, fan_out, gain)
        self._uniform, self._seed = uniform, seed


class MSRAInitializer(_Kaiming):
    """`KaimingUniform` or `KaimingNormal`, with a seed."""

    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        seed: int = 0,
        negative_slope: float = 0.0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        super().__init__(fan_in, negative_slope, nonlinearity, mode)
        self._uniform, self._seed = uniform, seed

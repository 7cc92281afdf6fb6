"""Mixed precision as Paddle 2 asked for it in programs: by wrapping the optimizer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..device import PlaceLike, as_place

__all__ = ["AutoMixedPrecisionLists", "CustomOpLists", "decorate"]


class AutoMixedPrecisionLists:
    """The operators to run in half and in float32, and the variables to keep in float32."""

    def __init__(
        self,
        custom_white_list: Iterable[str] | None = None,
        custom_black_list: Iterable[str] | None = None,
        custom_black_varnames: Iterable[str] | None = None,
        dtype: str = "float16",
    ) -> None:
        self.white_list = set(custom_white_list or ())
        self.black_list = set(custom_black_list or ())
        self.black_varnames = set(custom_black_varnames or ())
        self.amp_dtype = dtype
        if both := self.white_list & self.black_list:
            raise ValueError(f"{sorted(both)} are in both lists")


CustomOpLists = AutoMixedPrecisionLists


class _Decorated:
    """The optimizer, with the call that such scripts make after the startup program."""

    def __init__(self, optimizer: Any) -> None:
        self._optimizer = optimizer

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_optimizer"), name)

    def amp_init(self, place: PlaceLike, *args: Any, **kwargs: Any) -> None:
        as_place(place)  # the parameters stay in float32, so there is nothing to cast


def decorate(optimizer: Any, *args: Any, **kwargs: Any) -> Any:
    """The optimizer, training in float32: mixed precision has no effect on the CPU.

    After `amp.cast_on_cpu()` it is an error, since umiak casts ops as they are added to a program
    and not afterwards. Build the program under `amp.auto_cast`, and use an `amp.GradScaler`.
    """
    from ..amp.casting import takes_effect

    if takes_effect("static.amp.decorate", 2):
        raise NotImplementedError(
            "static.amp.decorate: umiak cannot cast a program that is built; build it under "
            "amp.auto_cast, and call minimize through an amp.GradScaler"
        )
    return _Decorated(optimizer)

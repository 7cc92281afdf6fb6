"""Dropout layers. They act only while the layer is training."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor
from ..functional.dropout import alpha_dropout, dropout, dropout2d, dropout3d, feature_alpha_dropout
from ._applies import Applies

__all__ = ["AlphaDropout", "Dropout", "Dropout2D", "Dropout3D", "FeatureAlphaDropout"]


class _Drops(Applies):
    def forward(self, input: Tensor) -> Tensor:
        return self._call(input, training=self.training)


class Dropout(_Drops, function=dropout):
    """`functional.dropout` as a layer."""

    _shown = ("p", "axis", "mode", "inplace")

    def __init__(
        self,
        p: float = 0.5,
        inplace: Any = False,
        axis: int | Sequence[int] | str | None = None,
        mode: str = "upscale_in_train",
        name: str | None = None,
    ) -> None:
        if not isinstance(inplace, bool):  # Paddle 2 has the axis, the mode and the name here
            if isinstance(axis, str):
                mode, name = axis, name if mode == "upscale_in_train" else mode
            inplace, axis = False, inplace
        super().__init__(locals())


class Dropout2D(_Drops, function=dropout2d):
    """Drops whole channels of images."""

    def __init__(self, p: float = 0.5, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(locals())


class Dropout3D(_Drops, function=dropout3d):
    """Drops whole channels of volumes."""

    def __init__(self, p: float = 0.5, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(locals())


class AlphaDropout(_Drops, function=alpha_dropout):
    """The dropout that keeps the zero mean and unit variance of a SELU network."""

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__(locals())


class FeatureAlphaDropout(_Drops, function=feature_alpha_dropout):
    """`AlphaDropout` of whole channels."""

    def __init__(self, p: float = 0.5, name: str | None = None) -> None:
        super().__init__(locals())

"""Padding as layers."""

from __future__ import annotations

from typing import Any, ClassVar, Union

import numpy as np

from ..._C import Tensor
from ...tensor._arguments import Shape
from ..functional.padding import pad
from ._applies import AppliesToX

__all__ = [
    "CircularPad1D",
    "CircularPad1d",
    "CircularPad2D",
    "CircularPad2d",
    "CircularPad3D",
    "CircularPad3d",
    "ConstantPad1D",
    "ConstantPad1d",
    "ConstantPad2D",
    "ConstantPad2d",
    "ConstantPad3D",
    "ConstantPad3d",
    "Pad1D",
    "Pad2D",
    "Pad3D",
    "ReflectionPad1D",
    "ReflectionPad1d",
    "ReflectionPad2D",
    "ReflectionPad2d",
    "ReflectionPad3D",
    "ReflectionPad3d",
    "ReplicationPad1D",
    "ReplicationPad1d",
    "ReplicationPad2D",
    "ReplicationPad2d",
    "ReplicationPad3D",
    "ReplicationPad3d",
    "ZeroPad1D",
    "ZeroPad1d",
    "ZeroPad2D",
    "ZeroPad2d",
    "ZeroPad3D",
    "ZeroPad3d",
]

Widths = Union[int, Shape]


def _pad(x: Tensor, padding: Shape, **options: Any) -> Tensor:
    return pad(x, padding, **options)


class _Pad(AppliesToX, function=_pad):
    """The data format defaults to channels first, with as many spatial axes as the class has."""

    _prefix = "_"
    _renamed: ClassVar = {"padding": "padding", "value": "value"}
    _format: str
    _mode: str

    def __init__(
        self,
        padding: Widths,
        mode: str = "constant",
        value: float = 0.0,
        data_format: str | None = None,
        name: str | None = None,
    ) -> None:
        if isinstance(padding, (int, np.integer)):
            padding = [int(padding)] * 2 * (len(self._format) - 2)
        data_format = data_format or self._format
        super().__init__(locals())


class _PadWithValue(_Pad):
    def __init__(
        self, padding: Widths, value: float, data_format: str | None = None, name: str | None = None
    ) -> None:
        super().__init__(padding, "constant", value, data_format, name)


class _PadInMode(_Pad):
    def __init__(
        self, padding: Widths, data_format: str | None = None, name: str | None = None
    ) -> None:
        super().__init__(padding, self._mode, 0.0, data_format, name)


class Pad1D(_Pad):
    """Pads signals, by a width or by [left, right]."""

    _format = "NCL"


class Pad2D(_Pad):
    """Pads images, by a width or by [left, right, top, bottom]."""

    _format = "NCHW"


class Pad3D(_Pad):
    """Pads volumes, by a width or by [left, right, top, bottom, front, back]."""

    _format = "NCDHW"


class ConstantPad1D(_PadWithValue, Pad1D):
    """`Pad1D` with one value."""


class ConstantPad2D(_PadWithValue, Pad2D):
    """`Pad2D` with one value."""


class ConstantPad3D(_PadWithValue, Pad3D):
    """`Pad3D` with one value."""


class ZeroPad1D(_PadInMode, Pad1D):
    """`Pad1D` with zeros."""

    _mode = "constant"


class ZeroPad2D(_PadInMode, Pad2D):
    """`Pad2D` with zeros."""

    _mode = "constant"


class ZeroPad3D(_PadInMode, Pad3D):
    """`Pad3D` with zeros."""

    _mode = "constant"


class ReflectionPad1D(_PadInMode, Pad1D):
    """`Pad1D` with a mirror image that leaves out the edge."""

    _mode = "reflect"


class ReflectionPad2D(_PadInMode, Pad2D):
    """`Pad2D` with a mirror image that leaves out the edge."""

    _mode = "reflect"


class ReflectionPad3D(_PadInMode, Pad3D):
    """`Pad3D` with a mirror image that leaves out the edge."""

    _mode = "reflect"


class ReplicationPad1D(_PadInMode, Pad1D):
    """`Pad1D` with copies of the edge."""

    _mode = "replicate"


class ReplicationPad2D(_PadInMode, Pad2D):
    """`Pad2D` with copies of the edge."""

    _mode = "replicate"


class ReplicationPad3D(_PadInMode, Pad3D):
    """`Pad3D` with copies of the edge."""

    _mode = "replicate"


class CircularPad1D(_PadInMode, Pad1D):
    """`Pad1D` with what lies at the opposite edge."""

    _mode = "circular"


class CircularPad2D(_PadInMode, Pad2D):
    """`Pad2D` with what lies at the opposite edge."""

    _mode = "circular"


class CircularPad3D(_PadInMode, Pad3D):
    """`Pad3D` with what lies at the opposite edge."""

    _mode = "circular"


ConstantPad1d = ConstantPad1D
ConstantPad2d = ConstantPad2D
ConstantPad3d = ConstantPad3D
ReflectionPad1d = ReflectionPad1D
ReflectionPad2d = ReflectionPad2D
ReflectionPad3d = ReflectionPad3D
ReplicationPad1d = ReplicationPad1D
ReplicationPad2d = ReplicationPad2D
ReplicationPad3d = ReplicationPad3D
CircularPad1d = CircularPad1D
CircularPad2d = CircularPad2D
CircularPad3d = CircularPad3D
ZeroPad1d = ZeroPad1D
ZeroPad2d = ZeroPad2D
ZeroPad3d = ZeroPad3D

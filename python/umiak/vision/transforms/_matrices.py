"""Warps as 3x3 matrices. Each takes a point (x, y, 1) of the result to where it is read from.

Pixel (0, 0) covers the square from 0 to 1, so its centre is at 0.5.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def about(center: Sequence[float], matrix: Matrix) -> Matrix:
    """The same warp, with its origin moved to this point."""
    x, y = center
    return shift(x, y) @ matrix @ shift(-x, -y)


def affine(angle: float, scale: float = 1, shear: Sequence[float] = (0, 0)) -> Matrix:
    """A shear, a clockwise turn and a zoom, about the origin. Angles are in degrees."""
    turn, shear_x, shear_y = map(math.radians, (angle, *shear))
    cos, sin = math.cos(turn), math.sin(turn)
    unturn = np.array([[cos, sin], [-sin, cos]]) / scale
    unshear_x, unshear_y = [[1, math.tan(shear_x)], [0, 1]], [[1, 0], [math.tan(shear_y), 1]]
    matrix = np.eye(3)
    matrix[:2, :2] = np.array(unshear_x) @ unshear_y @ unturn
    return matrix


def perspective(start: Sequence[Sequence[float]], end: Sequence[Sequence[float]]) -> Matrix:
    """The warp that moves four points to four others."""
    if np.shape(start) != (4, 2) or np.shape(end) != (4, 2):
        raise ValueError("a perspective needs four (x, y) start points and four end points")
    equations = []
    for (u, v), (x, y) in zip(start, end):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    solution = np.linalg.lstsq(np.array(equations, float), np.ravel(start), rcond=None)[0]
    return np.append(solution, 1).reshape(3, 3)


def extent(matrix: Matrix, height: int, width: int, origin: Sequence[float]) -> tuple[int, int]:
    """The height and width that hold a turned image, in whole pixels counted from `origin`."""
    corners = matrix[:2] @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
    corners = np.round(corners - np.reshape(origin, (2, 1)), 6)
    across, down = np.ceil(corners.max(1)) - np.floor(corners.min(1))
    return int(down), int(across)

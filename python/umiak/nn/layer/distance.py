"""Distances as layers."""

from __future__ import annotations

from ..._C import Tensor
from ..functional.distance import cosine_similarity, pairwise_distance
from ._applies import Applies, alias

__all__ = ["CosineSimilarity", "PairwiseDistance"]


class CosineSimilarity(Applies, function=cosine_similarity):
    """`functional.cosine_similarity` with its options fixed."""

    _prefix = "_"
    dim = alias("_axis")

    def __init__(self, axis: int = 1, eps: float = 1e-08) -> None:
        super().__init__(locals())

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return self._call(x1, x2)


class PairwiseDistance(Applies, function=pairwise_distance):
    """`functional.pairwise_distance` with its options fixed."""

    norm, eps = alias("p"), alias("epsilon")

    def __init__(
        self, p: float = 2.0, epsilon: float = 1e-06, keepdim: bool = False, name: str | None = None
    ) -> None:
        super().__init__(locals())

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self._call(x, y)

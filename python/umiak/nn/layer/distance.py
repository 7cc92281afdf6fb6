"""Distances as layers."""

from __future__ import annotations

from ..._C import Tensor
from ..functional.distance import cosine_similarity, pairwise_distance
from ._with_options import WithOptions

__all__ = ["CosineSimilarity", "PairwiseDistance"]


class CosineSimilarity(WithOptions):
    """`functional.cosine_similarity` with its options fixed."""

    def __init__(self, axis: int = 1, eps: float = 1e-08) -> None:
        super().__init__(axis=axis, eps=eps)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return cosine_similarity(x1, x2, **self._options())


class PairwiseDistance(WithOptions):
    """`functional.pairwise_distance` with its options fixed."""

    def __init__(
        self, p: float = 2.0, epsilon: float = 1e-06, keepdim: bool = False, name: str | None = None
    ) -> None:
        super().__init__(p=p, epsilon=epsilon, keepdim=keepdim, name=name)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return pairwise_distance(x, y, **self._options())

"""The losses that have parameters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ..functional.common import linear
from ..functional.loss_many_classes import (
    adaptive_log_softmax_with_loss,
    cluster_logits,
    hsigmoid_loss,
)
from .layers import Layer


class HSigmoidLoss(Layer):
    """`functional.hsigmoid_loss`, with a weight and a bias for each inner node of the tree.

    With `is_custom`, `num_classes` is the number of those nodes, and each call gives the paths.
    """

    def __init__(
        self,
        feature_size: int,
        num_classes: int,
        weight_attr: Any = None,
        bias_attr: Any = None,
        is_custom: bool = False,
        is_sparse: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        if num_classes < 2 and not is_custom:
            raise ValueError(f"HSigmoidLoss: a tree cannot have {num_classes} classes")
        self._num_classes, self._is_sparse, self._name = num_classes, is_sparse, name
        nodes = num_classes if is_custom else num_classes - 1
        self.weight = self.create_parameter([nodes, feature_size], weight_attr)
        self.bias = self.create_parameter([nodes, 1], bias_attr, is_bias=True)

    def forward(
        self,
        input: Tensor,
        label: Tensor,
        path_table: Tensor | None = None,
        path_code: Tensor | None = None,
    ) -> Tensor:
        tree = (self._num_classes, self.weight, self.bias, path_table, path_code)
        return hsigmoid_loss(input, label, *tree, self._is_sparse, self._name)


class AdaptiveLogSoftmaxWithLoss(Layer):
    """`functional.adaptive_log_softmax_with_loss`, for classes sorted by falling frequency.

    `cutoffs` are where the clusters begin. Each cluster's projection is `div_value` times narrower
    than the one before.
    """

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        weight_attr: Any = None,
        bias_attr: Any = None,
        div_value: float = 4.0,
        head_bias: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        bounds = [0, *cutoffs, n_classes]
        if len(bounds) < 3 or any(a >= b or b != int(b) for a, b in zip(bounds, bounds[1:])):
            raise ValueError(
                "AdaptiveLogSoftmaxWithLoss: the cutoffs must be rising integers "
                f"from 1 to {n_classes - 1}, not {cutoffs}"
            )
        self.in_features, self.n_classes, self.div_value = in_features, n_classes, div_value
        self.cutoffs, self._name = [int(bound) for bound in bounds[1:]], name
        self.shortlist_size, self.n_clusters = self.cutoffs[0], len(self.cutoffs) - 1
        self.is_head_bias = head_bias
        self.head_size = self.shortlist_size + self.n_clusters
        self.head_weight = self.create_parameter([in_features, self.head_size], weight_attr)
        self.head_bias = self.create_parameter(
            [self.head_size], bias_attr if head_bias else False, is_bias=True
        )
        for i, (low, high) in enumerate(zip(self.cutoffs, self.cutoffs[1:])):
            width = int(in_features // div_value ** (i + 1))
            for k, shape in enumerate([(in_features, width), (width, high - low)]):
                setattr(self, f"tail_weight_{i}_{k}", self.create_parameter(shape, weight_attr))

    @property
    def tail_weights(self) -> list[list[Tensor]]:
        """Each cluster's two matrices."""
        clusters = range(self.n_clusters)
        return [[getattr(self, f"tail_weight_{i}_{k}") for k in (0, 1)] for i in clusters]

    def forward(self, input: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        model = (self.head_weight, self.tail_weights, self.cutoffs, self.head_bias)
        return adaptive_log_softmax_with_loss(input, label, *model, self._name)

    def log_prob(self, input: Tensor) -> Tensor:
        """The log-probabilities of all classes."""
        head = ops.log_softmax(linear(input, self.head_weight, self.head_bias), -1)
        clusters = [
            ops.log_softmax(cluster_logits(input, weights), -1) + head[..., place, None]
            for place, weights in enumerate(self.tail_weights, self.shortlist_size)
        ]
        return ops.concat(head[..., : self.shortlist_size], *clusters, -1)

    def predict(self, input: Tensor) -> Tensor:
        """The likeliest class of each row."""
        return ops.argmax(self.log_prob(input), -1, False)

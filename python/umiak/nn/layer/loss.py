"""Losses as layers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._C import Tensor
from ..functional import loss
from ..functional._losses import check_reduction
from ..functional.loss_margin import Distance
from ._applies import Applies
from .loss_many_classes import AdaptiveLogSoftmaxWithLoss, HSigmoidLoss

__all__ = [
    "AdaptiveLogSoftmaxWithLoss",
    "BCELoss",
    "BCEWithLogitsLoss",
    "CTCLoss",
    "CosineEmbeddingLoss",
    "CrossEntropyLoss",
    "GaussianNLLLoss",
    "HSigmoidLoss",
    "HingeEmbeddingLoss",
    "HuberLoss",
    "KLDivLoss",
    "L1Loss",
    "MSELoss",
    "MarginRankingLoss",
    "MultiLabelMarginLoss",
    "MultiLabelSoftMarginLoss",
    "MultiMarginLoss",
    "NLLLoss",
    "PoissonNLLLoss",
    "RNNTLoss",
    "SmoothL1Loss",
    "SoftMarginLoss",
    "TripletMarginLoss",
    "TripletMarginWithDistanceLoss",
]


class _Loss(Applies):
    _shown = ()
    _other_reductions: tuple[str, ...] = ()

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        check_reduction(type(self).__name__, arguments["reduction"], *self._other_reductions)
        super().__init__(arguments)


class _LabelLoss(_Loss):
    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return self._call(input, label)


class _TripletLoss(_Loss):
    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return self._call(input, positive, negative)


class CrossEntropyLoss(_LabelLoss, function=loss.cross_entropy):
    """`functional.cross_entropy` with its options fixed."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        soft_label: bool = False,
        axis: int = -1,
        use_softmax: bool = True,
        label_smoothing: float = 0.0,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class NLLLoss(_LabelLoss, function=loss.nll_loss):
    """`functional.nll_loss` with its options fixed."""

    _prefix = "_"

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class MSELoss(_LabelLoss, function=loss.mse_loss):
    """`functional.mse_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__(locals())


class L1Loss(_LabelLoss, function=loss.l1_loss):
    """`functional.l1_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(locals())


class SmoothL1Loss(_LabelLoss, function=loss.smooth_l1_loss):
    """`functional.smooth_l1_loss` with its options fixed."""

    def __init__(
        self,
        reduction: str = "mean",
        delta: float = 1.0,
        is_huber: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class BCELoss(_LabelLoss, function=loss.binary_cross_entropy):
    """`functional.binary_cross_entropy` with its options fixed."""

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(locals())


class BCEWithLogitsLoss(_Loss, function=loss.binary_cross_entropy_with_logits):
    """`functional.binary_cross_entropy_with_logits` with its options fixed."""

    def __init__(
        self,
        weight: Tensor | None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())

    def forward(self, logit: Tensor, label: Tensor) -> Tensor:
        return self._call(logit, label)


class MultiLabelSoftMarginLoss(_LabelLoss, function=loss.multi_label_soft_margin_loss):
    """`functional.multi_label_soft_margin_loss` with its options fixed."""

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(locals())


class SoftMarginLoss(_LabelLoss, function=loss.soft_margin_loss):
    """`functional.soft_margin_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(locals())


class KLDivLoss(_LabelLoss, function=loss.kl_div):
    """`functional.kl_div` with its options fixed."""

    _other_reductions = ("batchmean",)

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(locals())


class PoissonNLLLoss(_LabelLoss, function=loss.poisson_nll_loss):
    """`functional.poisson_nll_loss` with its options fixed."""

    _prefix = "_"

    def __init__(
        self,
        log_input: bool = True,
        full: bool = False,
        epsilon: float = 1e-08,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        if epsilon <= 0:
            raise ValueError(f"PoissonNLLLoss: epsilon must be above 0, not {epsilon}")
        super().__init__(locals())


class GaussianNLLLoss(_Loss, function=loss.gaussian_nll_loss):
    """`functional.gaussian_nll_loss` with its options fixed."""

    def __init__(
        self,
        full: bool = False,
        epsilon: float = 1e-06,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())

    def forward(self, input: Tensor, label: Tensor, variance: Tensor) -> Tensor:
        return self._call(input, label, variance)


class MarginRankingLoss(_Loss, function=loss.margin_ranking_loss):
    """`functional.margin_ranking_loss` with its options fixed."""

    def __init__(
        self, margin: float = 0.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(locals())

    def forward(self, input: Tensor, other: Tensor, label: Tensor) -> Tensor:
        return self._call(input, other, label)


class HingeEmbeddingLoss(_LabelLoss, function=loss.hinge_embedding_loss):
    """`functional.hinge_embedding_loss` with its options fixed."""

    def __init__(
        self, margin: float = 1.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(locals())


class CosineEmbeddingLoss(_Loss, function=loss.cosine_embedding_loss):
    """`functional.cosine_embedding_loss` with its options fixed."""

    def __init__(self, margin: float = 0, reduction: str = "mean", name: str | None = None) -> None:
        if not -1 <= margin <= 1:
            raise ValueError(f"CosineEmbeddingLoss: the margin is in [-1, 1], not {margin}")
        super().__init__(locals())

    def forward(self, input1: Tensor, input2: Tensor, label: Tensor) -> Tensor:
        return self._call(input1, input2, label)


class TripletMarginLoss(_TripletLoss, function=loss.triplet_margin_loss):
    """`functional.triplet_margin_loss` with its options fixed."""

    def __init__(
        self,
        margin: float = 1.0,
        p: float = 2.0,
        epsilon: float = 1e-06,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class TripletMarginWithDistanceLoss(_TripletLoss, function=loss.triplet_margin_with_distance_loss):
    """`functional.triplet_margin_with_distance_loss` with its options fixed."""

    def __init__(
        self,
        distance_function: Distance | None = None,
        margin: float = 1.0,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class MultiMarginLoss(_LabelLoss, function=loss.multi_margin_loss):
    """`functional.multi_margin_loss` with its options fixed."""

    def __init__(
        self,
        p: int = 1,
        margin: float = 1.0,
        weight: Tensor | None = None,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class MultiLabelMarginLoss(_LabelLoss, function=loss.multi_label_margin_loss):
    """`functional.multi_label_margin_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(locals())


class CTCLoss(_Loss, function=loss.ctc_loss):
    """`functional.ctc_loss` with its options fixed."""

    def __init__(
        self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False
    ) -> None:
        super().__init__(locals())

    def forward(
        self,
        log_probs: Tensor,
        labels: Tensor,
        input_lengths: Tensor | None = None,
        label_lengths: Tensor | None = None,
        norm_by_times: bool = False,
    ) -> Tensor:
        return self._call(
            log_probs, labels, input_lengths, label_lengths, norm_by_times=norm_by_times
        )


class RNNTLoss(_Loss, function=loss.rnnt_loss):
    """`functional.rnnt_loss` with its options fixed."""

    def __init__(
        self,
        blank: int = 0,
        fastemit_lambda: float = 0.001,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())

    def forward(
        self, input: Tensor, label: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> Tensor:
        return self._call(input, label, input_lengths, label_lengths)


HuberLoss = SmoothL1Loss

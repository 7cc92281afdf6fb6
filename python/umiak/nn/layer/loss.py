"""Losses as layers."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor
from ..functional import loss
from ..functional._losses import check_reduction
from ..functional.loss_margin import Distance
from ._with_options import WithOptions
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


class _Loss(WithOptions):
    _other_reductions: tuple[str, ...] = ()

    def __init__(self, **options: Any) -> None:
        check_reduction(type(self).__name__, options["reduction"], *self._other_reductions)
        super().__init__(**options)


class CrossEntropyLoss(_Loss):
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
        super().__init__(
            weight=weight,
            ignore_index=ignore_index,
            reduction=reduction,
            soft_label=soft_label,
            axis=axis,
            use_softmax=use_softmax,
            label_smoothing=label_smoothing,
            name=name,
        )

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.cross_entropy(input, label, **self._options())


class NLLLoss(_Loss):
    """`functional.nll_loss` with its options fixed."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(weight=weight, ignore_index=ignore_index, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.nll_loss(input, label, **self._options())


class MSELoss(_Loss):
    """`functional.mse_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.mse_loss(input, label, **self._options())


class L1Loss(_Loss):
    """`functional.l1_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.l1_loss(input, label, **self._options())


class SmoothL1Loss(_Loss):
    """`functional.smooth_l1_loss` with its options fixed."""

    def __init__(
        self,
        reduction: str = "mean",
        delta: float = 1.0,
        is_huber: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(reduction=reduction, delta=delta, is_huber=is_huber, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.smooth_l1_loss(input, label, **self._options())


class BCELoss(_Loss):
    """`functional.binary_cross_entropy` with its options fixed."""

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(weight=weight, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.binary_cross_entropy(input, label, **self._options())


class BCEWithLogitsLoss(_Loss):
    """`functional.binary_cross_entropy_with_logits` with its options fixed."""

    def __init__(
        self,
        weight: Tensor | None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(weight=weight, reduction=reduction, pos_weight=pos_weight, name=name)

    def forward(self, logit: Tensor, label: Tensor) -> Tensor:
        return loss.binary_cross_entropy_with_logits(logit, label, **self._options())


class MultiLabelSoftMarginLoss(_Loss):
    """`functional.multi_label_soft_margin_loss` with its options fixed."""

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(weight=weight, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.multi_label_soft_margin_loss(input, label, **self._options())


class SoftMarginLoss(_Loss):
    """`functional.soft_margin_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.soft_margin_loss(input, label, **self._options())


class KLDivLoss(_Loss):
    """`functional.kl_div` with its options fixed."""

    _other_reductions = ("batchmean",)

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(reduction=reduction, log_target=log_target)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.kl_div(input, label, **self._options())


class PoissonNLLLoss(_Loss):
    """`functional.poisson_nll_loss` with its options fixed."""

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
        super().__init__(
            log_input=log_input, full=full, epsilon=epsilon, reduction=reduction, name=name
        )

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.poisson_nll_loss(input, label, **self._options())


class GaussianNLLLoss(_Loss):
    """`functional.gaussian_nll_loss` with its options fixed."""

    def __init__(
        self,
        full: bool = False,
        epsilon: float = 1e-06,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(full=full, epsilon=epsilon, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor, variance: Tensor) -> Tensor:
        return loss.gaussian_nll_loss(input, label, variance, **self._options())


class MarginRankingLoss(_Loss):
    """`functional.margin_ranking_loss` with its options fixed."""

    def __init__(
        self, margin: float = 0.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(margin=margin, reduction=reduction, name=name)

    def forward(self, input: Tensor, other: Tensor, label: Tensor) -> Tensor:
        return loss.margin_ranking_loss(input, other, label, **self._options())


class HingeEmbeddingLoss(_Loss):
    """`functional.hinge_embedding_loss` with its options fixed."""

    def __init__(
        self, margin: float = 1.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(margin=margin, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.hinge_embedding_loss(input, label, **self._options())


class CosineEmbeddingLoss(_Loss):
    """`functional.cosine_embedding_loss` with its options fixed."""

    def __init__(self, margin: float = 0, reduction: str = "mean", name: str | None = None) -> None:
        if not -1 <= margin <= 1:
            raise ValueError(f"CosineEmbeddingLoss: the margin is in [-1, 1], not {margin}")
        super().__init__(margin=margin, reduction=reduction, name=name)

    def forward(self, input1: Tensor, input2: Tensor, label: Tensor) -> Tensor:
        return loss.cosine_embedding_loss(input1, input2, label, **self._options())


class TripletMarginLoss(_Loss):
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
        super().__init__(
            margin=margin, p=p, epsilon=epsilon, swap=swap, reduction=reduction, name=name
        )

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return loss.triplet_margin_loss(input, positive, negative, **self._options())


class TripletMarginWithDistanceLoss(_Loss):
    """`functional.triplet_margin_with_distance_loss` with its options fixed."""

    def __init__(
        self,
        distance_function: Distance | None = None,
        margin: float = 1.0,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(
            distance_function=distance_function,
            margin=margin,
            swap=swap,
            reduction=reduction,
            name=name,
        )

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return loss.triplet_margin_with_distance_loss(input, positive, negative, **self._options())


class MultiMarginLoss(_Loss):
    """`functional.multi_margin_loss` with its options fixed."""

    def __init__(
        self,
        p: int = 1,
        margin: float = 1.0,
        weight: Tensor | None = None,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(p=p, margin=margin, weight=weight, reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.multi_margin_loss(input, label, **self._options())


class MultiLabelMarginLoss(_Loss):
    """`functional.multi_label_margin_loss` with its options fixed."""

    def __init__(self, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(reduction=reduction, name=name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return loss.multi_label_margin_loss(input, label, **self._options())


class CTCLoss(_Loss):
    """`functional.ctc_loss` with its options fixed."""

    def __init__(
        self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False
    ) -> None:
        super().__init__(blank=blank, reduction=reduction, zero_infinity=zero_infinity)

    def forward(
        self,
        log_probs: Tensor,
        labels: Tensor,
        input_lengths: Tensor,
        label_lengths: Tensor,
        norm_by_times: bool = False,
    ) -> Tensor:
        return loss.ctc_loss(
            log_probs,
            labels,
            input_lengths,
            label_lengths,
            norm_by_times=norm_by_times,
            **self._options(),
        )


class RNNTLoss(_Loss):
    """`functional.rnnt_loss` with its options fixed."""

    def __init__(
        self,
        blank: int = 0,
        fastemit_lambda: float = 0.001,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(
            blank=blank, fastemit_lambda=fastemit_lambda, reduction=reduction, name=name
        )

    def forward(
        self, input: Tensor, label: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> Tensor:
        return loss.rnnt_loss(input, label, input_lengths, label_lengths, **self._options())

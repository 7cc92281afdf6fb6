"""Measures of a model's quality, accumulated over batches."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._C import Tensor
from ._eras import follows_before
from .tensor._arguments import deliver
from .tensor.interop import to_numbers

__all__ = ["Accuracy", "Auc", "Metric", "Precision", "Recall", "accuracy"]


def _as_array(value: Any) -> NDArray[Any]:
    if isinstance(value, Tensor):
        return to_numbers(value)
    if not isinstance(value, (np.ndarray, np.generic)):
        raise ValueError(f"a Tensor or an array is needed, not {type(value).__name__}")
    return np.asarray(value)


def _paired(scores: Any, labels: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    scores, labels = _as_array(scores).ravel(), _as_array(labels).ravel()
    if scores.size != labels.size:
        raise ValueError(f"there are {scores.size} predictions, but {labels.size} labels")
    return scores, labels


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


class Metric(abc.ABC):
    """The base class. For each batch, `Model` passes the results of `compute` to `update`."""

    def compute(self, *args: Any) -> Any:
        """Reduces the outputs and the labels with ops, so it may be part of a program."""
        return args

    @abc.abstractmethod
    def update(self, *args: Any) -> Any:
        """Counts one batch."""

    @abc.abstractmethod
    def accumulate(self) -> Any:
        """The value over all batches since the last reset."""

    @abc.abstractmethod
    def reset(self) -> None:
        """Forgets the batches."""

    @abc.abstractmethod
    def name(self) -> Any:
        """The name of the value, or a list of names if there are several."""


def _hits(scores: Tensor, label: Tensor, k: int) -> Tensor:
    """For each sample, whether each of its k best classes is the label."""
    best = scores.topk(k)[1]
    if label.ndim == scores.ndim - 1:
        label = label.unsqueeze(-1)
    elif label.ndim == scores.ndim and label.shape[-1] != 1:
        label = label.argmax(-1, keepdim=True)
    if label.ndim != scores.ndim or any(
        a != b and min(a, b) >= 0 for a, b in zip(label.shape[:-1], scores.shape)
    ):
        raise ValueError(f"(InvalidArgument) labels {label.shape} do not fit scores {scores.shape}")
    return best.equal(label.astype(best.dtype))


class Accuracy(Metric):
    """How often the label is among the k best classes, for each k of `topk`."""

    total: list[int]
    count: list[int]

    def __init__(self, topk: Sequence[int] = (1,), name: str | None = None) -> None:
        self.topk = topk
        self.maxk = max(topk)
        name = name or "acc"
        self._name = [name] if self.maxk == 1 else [f"{name}_top{k}" for k in topk]
        self.reset()

    def compute(self, pred: Tensor, label: Tensor, *args: Any) -> Tensor:
        """1 where a sample's k-th best class is its label, which is an index or one-hot."""
        classes = pred.shape[-1]
        k = self.maxk if classes < 0 else min(self.maxk, classes)
        return _hits(pred.detach(), label, k).astype("float32")

    def update(self, correct: Any, *args: Any) -> Any:
        """Counts what `compute` gave, and returns the accuracy of this batch alone."""
        hits = _as_array(correct)
        samples = hits[..., 0].size
        found = [int(np.count_nonzero(hits[..., :k])) for k in self.topk]
        self.total = [total + more for total, more in zip(self.total, found)]
        self.count = [count + samples for count in self.count]
        return self._ratios(found, [samples] * len(found))

    def _ratios(self, parts: Sequence[int], wholes: Sequence[int]) -> Any:
        ratios = list(map(_ratio, parts, wholes))
        return ratios[0] if len(ratios) == 1 else ratios

    def accumulate(self) -> Any:
        return self._ratios(self.total, self.count)

    def reset(self) -> None:
        self.total = [0] * len(self.topk)
        self.count = [0] * len(self.topk)

    def name(self) -> list[str]:
        return self._name


class _Binary(Metric):
    def __init__(self, name: str) -> None:
        self._name = name
        self.reset()

    def name(self) -> str:
        return self._name


class Precision(_Binary):
    """The share of the samples with a probability of 0.5 or more whose label is 1."""

    def __init__(self, name: str = "precision") -> None:
        super().__init__(name)

    def update(self, preds: Any, labels: Any) -> None:
        preds, labels = _paired(preds, labels)
        chosen = labels[preds >= 0.5]
        self.tp += int(np.count_nonzero(chosen == 1))
        self.fp += int(np.count_nonzero(chosen != 1))

    def accumulate(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    def reset(self) -> None:
        self.tp = self.fp = 0


class Recall(_Binary):
    """The share of the samples with the label 1 whose probability is over 0.5."""

    def __init__(self, name: str = "recall") -> None:
        super().__init__(name)

    def update(self, preds: Any, labels: Any) -> None:
        preds, labels = _paired(preds, labels)
        found = preds[labels == 1] > 0.5
        self.tp += int(np.count_nonzero(found))
        self.fn += int(np.count_nonzero(~found))

    def accumulate(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)

    def reset(self) -> None:
        self.tp = self.fn = 0


class Auc(_Binary):
    """The area under the "ROC" or the precision-recall ("PR") curve, from binned probabilities."""

    def __init__(self, curve: str = "ROC", num_thresholds: int = 4095, name: str = "auc") -> None:
        if curve not in ("ROC", "PR"):
            raise ValueError(f"the curve is 'ROC' or 'PR', not {curve!r}")
        self._curve = curve
        self._num_thresholds = num_thresholds
        super().__init__(name)

    def update(self, preds: Any, labels: Any) -> None:
        """Counts a batch. Column 1 of `preds` is the probability of the label 1."""
        preds = _as_array(preds)
        if preds.ndim != 2 or preds.shape[1] < 2:
            raise ValueError(f"predictions of shape [N, 2] are needed, not {list(preds.shape)}")
        scores, labels = _paired(preds[:, 1], labels)
        if not np.all((scores >= 0) & (scores <= 1)):
            raise ValueError("Auc takes probabilities, from 0 to 1")
        wide = scores.astype(np.promote_types(scores.dtype, np.float32))
        bins = (wide * self._num_thresholds).astype(np.int64)
        self._stat_pos += np.bincount(bins[labels != 0], minlength=len(self._stat_pos))
        self._stat_neg += np.bincount(bins[labels == 0], minlength=len(self._stat_neg))

    def accumulate(self) -> float:
        positives, negatives = self._stat_pos[::-1], self._stat_neg[::-1]
        true, false = np.cumsum(positives), np.cumsum(negatives)
        if self._curve == "PR":
            return _ratio(np.sum(positives * true / np.maximum(true + false, 1)), true[-1])
        return _ratio(np.sum(negatives * (true - positives / 2)), true[-1] * false[-1])

    def reset(self) -> None:
        self._stat_pos, self._stat_neg = np.zeros([2, self._num_thresholds + 1])


def accuracy(
    input: Tensor,
    label: Tensor,
    k: int = 1,
    correct: Tensor | None = None,
    total: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The share of the rows whose label is among their k best classes, as a float32 scalar.

    `correct` and `total`, if given, receive the two counts.
    """
    found = _hits(input.detach(), label, k).any(-1)
    hits = found.astype("int32").sum(dtype="int32")
    rows = found.numel().astype("int32")
    for count, out in ((hits, correct), (rows, total)):
        if out is not None:
            deliver(count.reshape([1]) if follows_before(2, 5, count) else count, None, out)
    return deliver(hits.astype("float32") / rows.clip(1), name)

"""Measures that add up fetched results over batches."""

from __future__ import annotations

import copy
import numbers
from typing import Any

import numpy as np

from .. import metric

__all__ = [
    "Accuracy",
    "Auc",
    "ChunkEvaluator",
    "CompositeMetric",
    "EditDistance",
    "MetricBase",
    "Precision",
    "Recall",
]


def _amount(role: str, value: Any) -> Any:
    if not isinstance(value, (numbers.Real, np.ndarray)):
        raise ValueError(f"'{role}' must be a number or an array, not {type(value).__name__}")
    return value


def _number(role: str, value: Any) -> Any:
    if np.size(_amount(role, value)) != 1 or value < 0:
        raise ValueError(f"'{role}' must be one number, 0 or more, not {value!r}")
    return np.asarray(value).item()


class MetricBase:
    """The base class. A subclass gives `update` and `eval`, and counts in public attributes."""

    def __init__(self, name: str | None = None) -> None:
        self._name = type(self).__name__ if name is None else str(name)

    def __str__(self) -> str:
        return self._name

    def _states(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    def reset(self) -> None:
        """Makes the numbers and arrays among the public attributes zero, and the others None."""
        for key, value in self._states().items():
            if isinstance(value, np.ndarray):
                setattr(self, key, np.zeros_like(value))
            else:
                setattr(self, key, type(value)() if isinstance(value, numbers.Real) else None)

    def get_config(self) -> dict[str, Any]:
        """The name, and a copy of the public attributes."""
        return {"name": self._name, "states": copy.deepcopy(self._states())}

    def update(self, *args: Any, **keywords: Any) -> None:
        """Counts one batch."""
        raise NotImplementedError(f"{type(self).__name__} has no update method")

    def eval(self) -> Any:
        """The value over all batches since the last reset."""
        raise NotImplementedError(f"{type(self).__name__} has no eval method")


class CompositeMetric(MetricBase):
    """Several metrics of the same predictions and labels."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self._metrics: list[MetricBase] = []

    def add_metric(self, metric: MetricBase) -> None:
        """Adds one."""
        if not isinstance(metric, MetricBase):
            raise ValueError(f"a MetricBase is needed, not {type(metric).__name__}")
        self._metrics.append(metric)

    def reset(self) -> None:
        for part in self._metrics:
            part.reset()

    def update(self, preds: Any, labels: Any) -> None:
        for part in self._metrics:
            part.update(preds, labels)

    def eval(self) -> list[Any]:
        return [part.eval() for part in self._metrics]


class Precision(metric.Precision, MetricBase):
    """The share of the samples with a probability over 0.5 whose label is 1."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name or "Precision")

    def update(self, preds: Any, labels: Any) -> None:
        super().update(np.rint(preds), labels)

    eval = metric.Precision.accumulate


class Recall(metric.Recall, MetricBase):
    """The share of the samples with the label 1 whose probability is over 0.5."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name or "Recall")

    eval = metric.Recall.accumulate


class Auc(metric.Auc, MetricBase):
    """The area under the "ROC" or the precision-recall ("PR") curve, from binned probabilities."""

    def __init__(self, name: str | None, curve: str = "ROC", num_thresholds: int = 4095) -> None:
        super().__init__(curve, num_thresholds, name or "Auc")

    eval = metric.Auc.accumulate


class Accuracy(MetricBase):
    """The mean of the batches' accuracies, each with a weight such as the batch's size."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self.value = self.weight = 0.0

    def update(self, value: Any, weight: Any) -> None:
        weight = _number("weight", weight)
        self.value = self.value + _amount("value", value) * weight
        self.weight += weight

    def eval(self) -> Any:
        if not self.weight:
            raise ValueError(f"{self} has counted nothing")
        return self.value / self.weight


class ChunkEvaluator(MetricBase):
    """Precision, recall and F1, from the counts that `layers.chunk_eval` gives."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self.num_infer_chunks = self.num_label_chunks = self.num_correct_chunks = 0

    def update(self, num_infer_chunks: Any, num_label_chunks: Any, num_correct_chunks: Any) -> None:
        self.num_infer_chunks += _amount("num_infer_chunks", num_infer_chunks)
        self.num_label_chunks += _amount("num_label_chunks", num_label_chunks)
        self.num_correct_chunks += _amount("num_correct_chunks", num_correct_chunks)

    def eval(self) -> tuple[Any, Any, Any]:
        found, labelled = self.num_infer_chunks, self.num_label_chunks
        correct = _number("num_correct_chunks", self.num_correct_chunks)
        if not correct:
            return 0, 0, 0
        return correct / found, correct / labelled, 2 * correct / (found + labelled)


class EditDistance(MetricBase):
    """The mean of `layers.edit_distance`, and the share of the sequences that have any."""

    def __init__(self, name: str | None) -> None:
        super().__init__(name)
        self.total_distance, self.seq_num, self.instance_error = 0.0, 0, 0

    def update(self, distances: Any, seq_num: Any) -> None:
        count = _number("seq_num", seq_num)
        self.total_distance += float(np.sum(_amount("distances", distances)))
        self.instance_error += count - int(np.count_nonzero(distances == 0))
        self.seq_num += count

    def eval(self) -> tuple[float, float]:
        if not self.seq_num:
            raise ValueError(f"{self} has counted nothing")
        return self.total_distance / self.seq_num, self.instance_error / self.seq_num

"""What a callback is."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator
from typing import Any, Optional

Logs = Optional[dict[str, Any]]


def number_in(logs: Logs, name: str) -> float | None:
    """The logged number of this name. Of a list, such as the losses, it is the first."""
    value = (logs or {}).get(name)
    value = value[0] if isinstance(value, (list, tuple)) else value
    return float(value) if isinstance(value, numbers.Real) else None


class Callback:
    """The base class. A subclass overrides the events that it wants.

    `self.model` is the Model, and `self.params` has "epochs", "steps", "verbose" and "metrics".
    After a batch, `logs` has its "step", "batch_size" and "loss", and each metric so far.
    """

    def __init__(self) -> None:
        self.model: Any = None
        self.params: dict[str, Any] = {}

    def set_params(self, params: dict[str, Any]) -> None:
        self.params = params

    def set_model(self, model: Any) -> None:
        self.model = model

    def on_train_begin(self, logs: Logs = None) -> None:
        """`fit` starts."""

    def on_train_end(self, logs: Logs = None) -> None:
        """`fit` ends."""

    def on_eval_begin(self, logs: Logs = None) -> None:
        """An evaluation starts. `logs` has its "steps" and the names of its "metrics"."""

    def on_eval_end(self, logs: Logs = None) -> None:
        """An evaluation ends."""

    def on_predict_begin(self, logs: Logs = None) -> None:
        """`predict` starts. `logs` has its "steps"."""

    def on_predict_end(self, logs: Logs = None) -> None:
        """`predict` ends."""

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        """An epoch starts. They count from 0."""

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        """An epoch's training ends, before its evaluation."""

    def on_train_batch_begin(self, step: int, logs: Logs = None) -> None:
        """A training batch is loaded. Steps count from 0 in each epoch."""

    def on_train_batch_end(self, step: int, logs: Logs = None) -> None:
        """A training batch is done."""

    def on_eval_batch_begin(self, step: int, logs: Logs = None) -> None:
        """An evaluation batch is loaded."""

    def on_eval_batch_end(self, step: int, logs: Logs = None) -> None:
        """An evaluation batch is done."""

    def on_predict_batch_begin(self, step: int, logs: Logs = None) -> None:
        """A prediction batch is loaded."""

    def on_predict_batch_end(self, step: int, logs: Logs = None) -> None:
        """A prediction batch is done."""


class CallbackList:
    """Callbacks that each hear of an event, in order."""

    def __init__(self, callbacks: Iterable[Callback]) -> None:
        self.callbacks = list(callbacks)

    def __iter__(self) -> Iterator[Callback]:
        return iter(self.callbacks)

    def notify(self, event: str, *arguments: Any) -> None:
        for callback in self.callbacks:
            getattr(callback, event)(*arguments)

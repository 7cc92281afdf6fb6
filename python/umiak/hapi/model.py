"""A network with its loss, optimizer and metrics, and the loops that run them."""

from __future__ import annotations

import inspect
import itertools
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

import numpy as np

from .._C import Tensor
from .._eras.before_0d import as_of_era
from ..distributed import broadcast_object_list, get_rank, init_parallel_env
from ..distributed.parallel import copy_from_first_rank
from ..framework.program import in_dynamic_mode
from ..io import DataLoader, Dataset, DistributedBatchSampler, IterableDataset
from ..metric import Metric
from ..nn.layer.layers import Layer
from ..static.input import InputSpec
from ..utils._checks import insist
from ..utils.structure import flatten
from . import checkpoints, inspection
from .callbacks import CallbackList, EarlyStopping, LRScheduler, ModelCheckpoint, ProgBarLogger
from .engines import EagerEngine, MixedPrecision, StaticEngine


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [] if value is None else [value]


def _argument_names(network: Layer) -> list[str]:
    parameters = inspect.signature(network.forward).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _specs(given: Any, order: Sequence[str] = ()) -> list[InputSpec]:
    if isinstance(given, Mapping):
        given = [given[name] for name in dict.fromkeys([*order, *given]) if name in given]
    for spec in _listed(given):
        insist(isinstance(spec, InputSpec), f"an InputSpec is needed, not {type(spec).__name__}")
    return _listed(given)


def _loader(
    data: Any,
    batch_size: int,
    num_workers: int,
    shuffle: bool = False,
    drop_last: bool = False,
    is_shared_out: bool = False,
) -> Iterable[Any]:
    """Only training is shared out among ranks, so that no sample counts twice in a metric."""
    if isinstance(data, IterableDataset):
        return DataLoader(data, batch_size=batch_size, drop_last=drop_last, num_workers=num_workers)
    if isinstance(data, Dataset):
        count, rank = (None, None) if is_shared_out else (1, 0)
        sampler = DistributedBatchSampler(data, batch_size, count, rank, shuffle, drop_last)
        return DataLoader(data, batch_sampler=sampler, num_workers=num_workers)
    insist(data is not None, "a Dataset or a DataLoader is needed, not None")
    return data


def _steps(loader: Any, limit: int | None = None) -> int | None:
    insist(limit is None or limit > 0, f"num_iters must be positive, not {limit}")
    try:
        return min(len(loader), limit) if limit else len(loader)
    except (TypeError, NotImplementedError):
        return None


def _sample_count(field: Any) -> int:
    if isinstance(field, Tensor) and field.lod_level:
        return len(field.lod()[0]) - 1
    return next(iter(np.shape(field)), 1)


def _arrays(tensors: Iterable[Any]) -> list[Any]:
    return [as_of_era(item).numpy() if isinstance(item, Tensor) else item for item in tensors]


class Model:
    """Trains, evaluates and runs a network, in the mode that is on when it is made.

    A batch's fields are the network's inputs, then the labels. `inputs` and `labels` are their
    InputSpecs. Eager mode can do without: `forward`'s signature then counts the inputs.
    """

    def __init__(self, network: Layer, inputs: Any = None, labels: Any = None) -> None:
        self._ranks = init_parallel_env()
        if self._ranks and not in_dynamic_mode():
            raise NotImplementedError("in static mode a Model trains in one process")
        if not inputs and not in_dynamic_mode():
            raise TypeError("in static mode a Model needs the InputSpecs of its inputs")
        self.network = network
        self.mode = "train"
        self.stop_training = False
        arguments = _argument_names(network)
        self._inputs, self._labels = _specs(inputs, arguments), _specs(labels)
        self._input_count = len(self._inputs or arguments)
        self._engine = EagerEngine(self) if in_dynamic_mode() else StaticEngine(self)
        self.prepare()

    def prepare(
        self,
        optimizer: Any = None,
        loss: Callable[..., Any] | None = None,
        metrics: Metric | Sequence[Metric] | None = None,
        amp_configs: str | Mapping[str, Any] | None = None,
    ) -> None:
        """Sets what training needs. The loss is called with the outputs, then the labels.

        `amp_configs` is a level such as "O1", or a dict with "level", the custom lists of
        `amp.auto_cast` and the options of `amp.GradScaler`.
        """
        if loss is not None and not callable(loss):
            raise TypeError(f"the loss must be a Layer or a function, not {type(loss).__name__}")
        for metric in _listed(metrics):
            insist(isinstance(metric, Metric), f"a Metric is needed, not {metric!r}")
        self._amp = MixedPrecision(amp_configs)
        self._optimizer, self._loss, self._metrics = optimizer, loss, _listed(metrics)
        self._engine.prepare()

    def parameters(self, *args: Any, **kwargs: Any) -> list[Any]:
        """The network's parameters."""
        return self.network.parameters(*args, **kwargs)

    def summary(self, input_size: Any = None, dtype: Any = None) -> dict[str, int]:
        """Prints `paddle.summary` of the network, by default for the Model's InputSpecs."""
        insist(
            input_size or self._inputs, "summary needs an input_size, or InputSpecs in the Model"
        )
        return inspection.summary(self.network, input_size or self._inputs, dtype)

    def save(self, path: str | os.PathLike[str], training: bool = True) -> None:
        """Writes `<path>.pdparams`, and the optimizer's state to `<path>.pdopt`.

        Without `training` it writes a model for inference instead, as `jit.save` does. Of several
        ranks, only the first writes.
        """
        if self._ranks and get_rank() > 0:
            return
        if training:
            checkpoints.save(self, os.fspath(path))
        else:
            self._engine.export(os.fspath(path))

    def load(
        self,
        path: str | os.PathLike[str],
        skip_mismatch: bool = False,
        reset_optimizer: bool = False,
    ) -> None:
        """Reads what `save` wrote. If a weight is skipped, so is the optimizer's state."""
        checkpoints.load(self, os.fspath(path), skip_mismatch, reset_optimizer)

    def _measure(
        self, mode: str, inputs: Any, labels: Any, update: bool
    ) -> tuple[list[Any], list[Any]]:
        if mode == "train" and (self._optimizer is None or self._loss is None):
            raise AssertionError("training needs an optimizer and a loss; call prepare() first")
        self.mode = mode
        _, losses, computed = self._engine.run(mode, _listed(inputs), _listed(labels), update)
        return _arrays(losses), [m.update(*_arrays(c)) for m, c in zip(self._metrics, computed)]

    def train_batch(self, inputs: Any, labels: Any = None, update: bool = True) -> Any:
        """One step; without `update` the gradients only add up. Returns as `eval_batch` does."""
        losses, metrics = self._measure("train", inputs, labels, update)
        return (losses, metrics) if metrics else losses

    def eval_batch(self, inputs: Any, labels: Any = None) -> Any:
        """The list of losses, or that of the metrics, or a pair of them if the Model has both."""
        losses, metrics = self._measure("eval", inputs, labels, False)
        return (losses, metrics) if losses and metrics else losses or metrics

    def predict_batch(self, inputs: Any) -> list[Any]:
        """The network's outputs, as arrays."""
        self.mode = "test"
        return _arrays(self._engine.run("predict", _listed(inputs), [], False).outputs)

    def _metric_names(self) -> list[str]:
        names = [name for metric in self._metrics for name in _listed(metric.name())]
        return names if self._loss is None else ["loss", *names]

    def _callbacks(
        self, given: Any, verbose: int, log_freq: int, defaults: Sequence[Any] = (), **params: Any
    ) -> CallbackList:
        chosen, verbose = _listed(given), 0 if self._ranks and get_rank() > 0 else verbose
        chosen += [new for new in defaults if not any(isinstance(c, type(new)) for c in chosen)]
        if verbose and not any(isinstance(callback, ProgBarLogger) for callback in chosen):
            chosen.insert(0, ProgBarLogger(log_freq, verbose))
        callbacks = CallbackList(chosen)
        callbacks.notify("set_model", self)
        params = {"batch_size": None, "epochs": None, "steps": None, "verbose": verbose, **params}
        callbacks.notify("set_params", {**params, "metrics": self._metric_names()})
        return callbacks

    def _logs_of(self, returned: Any) -> dict[str, Any]:
        values = [value for metric in self._metrics for value in _listed(metric.accumulate())]
        if self._loss is not None:
            losses = returned[0] if self._metrics else returned
            values.insert(0, [float(np.mean(loss)) for loss in losses])
        names = self._metric_names()
        insist(len(names) == len(values), f"the metrics {names} gave {len(values)} values")
        return dict(zip(names, values))

    def _run_pass(
        self,
        mode: str,
        loader: Iterable[Any],
        callbacks: CallbackList,
        run_batch: Callable[[int, list[Any], list[Any]], dict[str, Any]],
        limit: int | None = None,
    ) -> dict[str, Any]:
        logs: dict[str, Any] = {}
        for metric in self._metrics:
            metric.reset()
        for step, batch in enumerate(itertools.islice(loader, limit)):
            fields = flatten(batch)
            count = self._input_count or max(len(fields) - (mode != "predict"), 1)
            callbacks.notify(f"on_{mode}_batch_begin", step, logs)
            logs.update(run_batch(step, fields[:count], fields[count:]))
            logs.update(step=step, batch_size=_sample_count(fields[0]))
            callbacks.notify(f"on_{mode}_batch_end", step, logs)
        for metric in self._metrics:
            metric.reset()
        if not logs:
            raise ValueError(f"the data gave no batch to {mode} on: it is empty, or is used up")
        return logs

    def _evaluate(self, loader: Any, callbacks: CallbackList, limit: int | None) -> dict[str, Any]:
        def run_batch(step: int, inputs: list[Any], labels: list[Any]) -> dict[str, Any]:
            return self._logs_of(self.eval_batch(inputs, labels))

        plan = {"steps": _steps(loader, limit), "metrics": self._metric_names()}
        callbacks.notify("on_eval_begin", plan)
        logs = self._run_pass("eval", loader, callbacks, run_batch, limit)
        callbacks.notify("on_eval_end", logs)
        return logs

    def fit(
        self,
        train_data: Any = None,
        eval_data: Any = None,
        batch_size: int | Sequence[int] = 1,
        epochs: int = 1,
        eval_freq: int = 1,
        log_freq: int = 10,
        save_dir: str | None = None,
        save_freq: int = 1,
        verbose: int = 2,
        drop_last: bool = False,
        shuffle: bool = True,
        num_workers: int = 0,
        callbacks: Any = None,
        accumulate_grad_batches: int = 1,
        num_iters: int | None = None,
    ) -> None:
        """Trains on a Dataset or a DataLoader, and evaluates every `eval_freq` epochs.

        `batch_size` may be a pair, for training and evaluation. `num_iters` counts training
        batches, and takes the place of `epochs`. `verbose` is as for `ProgBarLogger`.
        """
        sizes = list(batch_size) if isinstance(batch_size, Sequence) else [batch_size] * 2
        insist(len(sizes) == 2, f"batch_size is a number or a pair, not {batch_size}")
        insist(eval_freq > 0, f"eval_freq cannot be {eval_freq}")
        insist(accumulate_grad_batches > 0, "accumulate_grad_batches must be positive")
        loader = _loader(train_data, sizes[0], num_workers, shuffle, drop_last, is_shared_out=True)
        eval_loader = None if eval_data is None else _loader(eval_data, sizes[1], num_workers)
        steps, remaining = _steps(loader, num_iters), num_iters
        if num_iters and steps:
            epochs = -(-num_iters // steps)
        defaults = [ModelCheckpoint(save_freq, save_dir), LRScheduler()]
        hooks = self._callbacks(callbacks, verbose, log_freq, defaults, epochs=epochs, steps=steps)
        for stopper in (hook for hook in hooks if isinstance(hook, EarlyStopping)):
            stopper.save_dir = save_dir or stopper.save_dir
            if eval_loader is None:
                warnings.warn("EarlyStopping does nothing without eval_data", stacklevel=2)

        def run_batch(step: int, inputs: list[Any], labels: list[Any]) -> dict[str, Any]:
            update = (step + 1) % accumulate_grad_batches == 0 or step + 1 in (steps, remaining)
            return self._logs_of(self.train_batch(inputs, labels, update))

        self.stop_training, logs = False, {}
        hooks.notify("on_train_begin", None)
        for epoch in range(epochs):
            hooks.notify("on_epoch_begin", epoch, None)
            logs = self._run_pass("train", loader, hooks, run_batch, remaining)
            remaining = remaining and remaining - logs["step"] - 1
            if self._ranks:  # or their callbacks, seeing other figures, could part ways
                frozen = (x for x in self.network.state_dict().values() if x.stop_gradient)
                copy_from_first_rank(frozen, self._ranks)
            hooks.notify("on_epoch_end", epoch, logs)
            if eval_loader is not None and epoch % eval_freq == 0:
                logs = self._evaluate(eval_loader, hooks, None)
            stops = [self.stop_training]
            if self._ranks:
                broadcast_object_list(stops, 0)
            if stops[0] or remaining == 0:
                break
        hooks.notify("on_train_end", logs)

    def evaluate(
        self,
        eval_data: Any,
        batch_size: int = 1,
        log_freq: int = 10,
        verbose: int = 2,
        num_workers: int = 0,
        callbacks: Any = None,
        num_iters: int | None = None,
    ) -> dict[str, Any]:
        """Each metric over all the data, by name. As in Paddle, "loss" is the last batch's."""
        loader = _loader(eval_data, batch_size, num_workers)
        logs = self._evaluate(loader, self._callbacks(callbacks, verbose, log_freq), num_iters)
        return {name: logs[name] for name in self._metric_names()}

    def predict(
        self,
        test_data: Any,
        batch_size: int = 1,
        num_workers: int = 0,
        stack_outputs: bool = False,
        verbose: int = 1,
        callbacks: Any = None,
    ) -> list[Any]:
        """For each of the network's outputs, an array per batch, or those joined into one."""
        batches = []

        def run_batch(step: int, inputs: list[Any], labels: list[Any]) -> dict[str, Any]:
            batches.append(self.predict_batch(inputs))
            return {}

        loader = _loader(test_data, batch_size, num_workers)
        hooks = self._callbacks(callbacks, verbose, log_freq=2)
        hooks.notify("on_predict_begin", {"steps": _steps(loader)})
        hooks.notify("on_predict_end", self._run_pass("predict", loader, hooks, run_batch))
        outputs = list(zip(*batches))
        if not stack_outputs:
            return outputs
        return [np.concatenate(list(map(np.atleast_1d, parts))) for parts in outputs]

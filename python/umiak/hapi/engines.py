"""How a Model runs one batch: at once, or through a program for each mode."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import amp, static
from .._C import Tensor, ops
from ..autograd import as_list, set_grad_enabled
from ..distributed import DataParallel
from ..framework.program import building
from ..tensor.interop import real_tensor

if TYPE_CHECKING:
    from .model import Model

_CAST_OPTIONS = {"custom_white_list", "custom_black_list"}
_SCALER_OPTIONS = {
    "decr_every_n_nan_or_inf",
    "decr_ratio",
    "incr_every_n_steps",
    "incr_ratio",
    "init_loss_scaling",
    "use_dynamic_loss_scaling",
}


class MixedPrecision:
    """What `amp_configs` asks for: a level, or a dict of options for `auto_cast` and the scaler."""

    def __init__(self, configs: str | Mapping[str, Any] | None) -> None:
        options: dict[str, Any]
        options = dict(configs) if isinstance(configs, Mapping) else {"level": configs or "O0"}
        self.level = options.pop("level", "O1" if options else "O0")
        if self.level not in ("O0", "O1", "O2"):
            raise ValueError(f"the amp level is 'O0', 'O1' or 'O2', not {self.level!r}")
        if unknown := options.keys() - _CAST_OPTIONS - _SCALER_OPTIONS:
            raise ValueError(f"amp_configs does not take {', '.join(sorted(unknown))}")
        self._lists = {name: options.pop(name) for name in _CAST_OPTIONS & options.keys()}
        self.scaler = None if self.level == "O0" else amp.GradScaler(**options)

    def casting(self) -> contextlib.AbstractContextManager[Any]:
        if self.level == "O0":
            return contextlib.nullcontext()
        return amp.auto_cast(level=self.level, **self._lists)


class Results(NamedTuple):
    """A batch's tensors. `for_metrics` has what each metric's `compute` gave."""

    outputs: list[Tensor]
    losses: list[Tensor]
    for_metrics: list[list[Tensor]]


def _forward(
    model: Model, mode: str, inputs: list[Any], labels: list[Any], call: Any = None
) -> Results:
    """`call` may stand in for the network."""
    if mode == "train":
        model.network.train()
    else:
        model.network.eval()
    with model._amp.casting() if mode == "train" else contextlib.nullcontext():
        result = (model.network if call is None else call)(*inputs)
    outputs = list(result) if isinstance(result, (list, tuple)) else [result]
    if mode == "predict":
        return Results(outputs, [], [])
    losses = [] if model._loss is None else as_list(model._loss(*outputs, *labels))
    return Results([], losses, [as_list(m.compute(*outputs, *labels)) for m in model._metrics])


def _total(losses: Sequence[Tensor]) -> Tensor:
    return functools.reduce(operator.add, losses)


def _as_tensors(values: Sequence[Any]) -> list[Tensor]:
    return [value.detach() if isinstance(value, Tensor) else real_tensor(value) for value in values]


class EagerEngine:
    """Calls the network on each batch."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._parallel = DataParallel(model.network) if model._ranks else None
        self._last_inputs: list[tuple[list[int], Any]] = []  # the shape and dtype of each

    def export(self, prefix: str) -> None:
        from ..jit import save

        seen = [
            static.InputSpec([-1, *dims[1:]][: len(dims)], kind) for dims, kind in self._last_inputs
        ]
        if not (specs := self._model._inputs or seen):
            raise RuntimeError("to save for inference, give the Model InputSpecs or run a batch")
        save(self._model.network, prefix, specs)

    def prepare(self) -> None:
        if self._model._amp.level == "O2":
            amp.decorate(self._model.network, self._model._optimizer, "O2")

    def run(self, mode: str, inputs: list[Any], labels: list[Any], update: bool) -> Results:
        model = self._model
        with building(None), set_grad_enabled(mode == "train"):
            inputs = _as_tensors(inputs)
            self._last_inputs = [(x.shape, x.dtype) for x in inputs if isinstance(x, Tensor)]
            results = _forward(model, mode, inputs, _as_tensors(labels), self._parallel)
            if mode == "train":
                self._learn(_total(results.losses), update)
        return results

    def _learn(self, loss: Tensor, update: bool) -> None:
        model, scaler = self._model, self._model._amp.scaler
        loss = loss if scaler is None else scaler.scale(loss)
        loss.backward()
        if update:
            if scaler is None:
                model._optimizer.step()
            else:
                scaler.minimize(model._optimizer, loss)
            model.network.clear_gradients()


class _Built(NamedTuple):
    program: static.Program
    feeds: list[str]
    results: Results


def _initialise_what_is_missing(main: static.Program) -> None:
    """Runs the startup program, but keeps any weights that the scope has already."""
    scope, fresh = static.global_scope(), static.Scope()
    missing = [v.name for v in main.list_vars() if v.persistable and not scope.find_var(v.name)]
    if missing:
        static.Executor().run(static.default_startup_program(), scope=fresh)
    for name in missing:
        if made := fresh.find_var(name):
            scope.var(name).get_tensor().set(made.get_tensor())


@contextlib.contextmanager
def _extending(program: static.Program) -> Iterator[static.Program]:
    """Adds the block's ops to the program, and then initialises the state that they made."""
    startup = static.Program()
    with building(program), static.program_guard(program, startup):
        yield program
    static.Executor().run(startup)


class StaticEngine:
    """Calls the network once for each mode, to build a program, and feeds that."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._main = static.default_main_program()
        self._built: dict[str, _Built] = {}
        _initialise_what_is_missing(self._main)

    def prepare(self) -> None:
        self._built.clear()
        self._sums: list[tuple[Tensor, Tensor]] = []  # each parameter, and its gradients so far
        self._step_on_sums: static.Program | None = None
        self._has_sums = False
        if self._model._optimizer is not None and self._model._loss is not None:
            self._program_for("train")  # which makes the optimizer's state, for `load` to fill

    def export(self, prefix: str) -> None:
        program, names, results = self._program_for("predict")
        feeds = list(map(program.global_block().var, names))
        static.save_inference_model(prefix, feeds, results.outputs, None, program=program)

    def _program_for(self, mode: str) -> _Built:
        if mode not in self._built:
            self._built[mode] = self._build(mode)
        return self._built[mode]

    def _build(self, mode: str) -> _Built:
        """The mode "sum" is "train", but it adds the gradients up and takes no step."""
        model, learns = self._model, mode in ("train", "sum")
        specs = [*model._inputs, *(() if mode == "predict" else model._labels)]
        names = [spec.name or f"model_input_{i}" for i, spec in enumerate(specs)]
        with _extending(self._main.clone(for_test=not learns)) as program:
            feeds = [static.data(name, spec.shape, spec.dtype) for name, spec in zip(names, specs)]
            count = len(model._inputs)
            results = _forward(model, "train" if learns else mode, feeds[:count], feeds[count:])
            if learns:
                loss, scaler = _total(results.losses), model._amp.scaler
                pairs = model._optimizer.backward(loss if scaler is None else scaler.scale(loss))
                (self._step if mode == "train" else self._add_up)(pairs)
        return _Built(program, names, results)

    def _step(self, pairs: list[tuple[Tensor, Tensor]]) -> None:
        optimizer, scaler = self._model._optimizer, self._model._amp.scaler
        if scaler is None or scaler._in_program is None:
            optimizer.apply_gradients(pairs)
        else:
            scaler._in_program.apply(optimizer, pairs)

    def _add_up(self, pairs: list[tuple[Tensor, Tensor]]) -> None:
        for parameter, grad in pairs:
            total = static.create_global_var(parameter.shape, 0, parameter.dtype)
            ops.store_state(total, total + grad)
            self._sums.append((parameter, total))

    def _spend_sums(self) -> None:
        if self._step_on_sums is None:
            with _extending(static.Program()) as self._step_on_sums:
                self._step([(parameter, ops.clone(total)) for parameter, total in self._sums])
                for _, total in self._sums:
                    ops.store_state(total, ops.full(0, total.shape, total.dtype))
        static.Executor().run(self._step_on_sums)

    def run(self, mode: str, inputs: list[Any], labels: list[Any], update: bool) -> Results:
        adds_up = mode == "train" and (self._has_sums or not update)
        program, names, (outputs, losses, for_metrics) = self._program_for(
            "sum" if adds_up else mode
        )
        if len(names) != len(values := inputs + labels):
            raise ValueError(
                f"the Model has specs for {names}, but a batch has {len(values)} fields"
            )
        groups = [outputs, losses, *for_metrics]
        feed = dict(zip(names, values))
        fetched = iter(static.Executor().run(program, feed, groups, return_numpy=False))
        outputs, losses, *for_metrics = ([next(fetched) for _ in group] for group in groups)
        if adds_up:
            self._has_sums = not update
            if update:
                self._spend_sums()
        return Results(outputs, losses, for_metrics)

"""Limited-memory BFGS."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, NoReturn

from .._C import Tensor, ops
from ..autograd import enable_grad, no_grad
from ..framework.program import in_dynamic_mode
from ..nn.utils import parameters_to_vector, vector_to_parameters
from ..tensor._constants import to_tensor
from .line_search import LineSearch, Trial
from .optimizer import Clip, Decay, Optimizer, Parameters

_HISTORY = ("old_sk", "old_yk", "ro")  # steps, changes of the gradient, and 1 / their products


def _dot(a: Tensor, b: Tensor) -> float:
    return float(ops.sum(a * b, None, False))


def _largest(x: Tensor) -> float:
    return float(ops.max(ops.abs(x), None, False)) if x.size else 0.0


class LBFGS(Optimizer):
    """A quasi-Newton method for whole batches, in eager mode (Liu and Nocedal, 1989).

    `line_search_fn` is None or "strong_wolfe". The gradient must be that of the closure's loss, so
    `weight_decay` and `grad_clip` are refused.
    """

    def __init__(
        self,
        learning_rate: float = 1.0,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-07,
        tolerance_change: float = 1e-09,
        history_size: int = 100,
        line_search_fn: str | None = None,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        if weight_decay or grad_clip is not None:
            raise NotImplementedError("LBFGS takes no decay or clip; add a penalty to the loss")
        if line_search_fn not in (None, "strong_wolfe"):
            raise RuntimeError(f"LBFGS: the line search is 'strong_wolfe', not {line_search_fn!r}")
        super().__init__(learning_rate, parameters, name=name)
        self.max_iter = max_iter
        self.max_eval = max_iter * 5 // 4 if max_eval is None else max_eval
        self.tolerance_grad, self.tolerance_change = tolerance_grad, tolerance_change
        self.history_size, self.line_search_fn = history_size, line_search_fn
        self.state: dict[str, Any] = {"func_evals": 0, "n_iter": 0}

    def _evaluate(self, closure: Callable[[], Tensor]) -> tuple[Tensor, Tensor]:
        with enable_grad():
            loss = closure()
        self.state["func_evals"] += 1
        grads = [
            ops.full(0, p.shape, p.dtype) if p.grad is None or p.stop_gradient else p.grad
            for p in self._parameter_list
        ]
        return loss, parameters_to_vector(grads).detach()

    def _remember(self, grad: Tensor) -> None:
        state = self.state
        move, change = state["d"] * float(state["alpha"]), grad - state["prev_flat_grad"]
        curvature = _dot(move, change)
        if curvature > 1e-10:
            for key, item in zip(_HISTORY, (move, change, 1 / curvature)):
                state[key] = [*state[key], item][max(len(state[key]) + 1 - self.history_size, 0) :]
            state["H_diag"] = curvature / _dot(change, change)

    def _direction(self, grad: Tensor) -> Tensor:
        """The two-loop recursion."""
        history = list(zip(*(self.state[key] for key in _HISTORY)))
        direction, weights = -grad, []
        for move, change, scale in reversed(history):
            weights.append(_dot(move, direction) * float(scale))
            direction = direction - change * weights[-1]
        direction = direction * float(self.state["H_diag"])
        for move, change, scale in history:
            direction = direction + move * (weights.pop() - _dot(change, direction) * float(scale))
        return direction

    def _plan(self, loss: float, grad: Tensor) -> tuple[Tensor, float]:
        """The next direction, and how far to try going."""
        state, length = self.state, self.get_lr()
        state["n_iter"] += 1
        if state["n_iter"] == 1:
            state.update({key: [] for key in _HISTORY}, H_diag=1.0)
            length /= max(1.0, float(ops.sum(ops.abs(grad), None, False)))
        else:
            self._remember(grad)
        state.update(d=self._direction(grad), alpha=length, prev_flat_grad=grad, prev_loss=loss)
        return state["d"], length

    def _advance(
        self, closure: Callable[[], Tensor], start: Trial, length: float, is_last: bool
    ) -> Trial:
        origin, direction = parameters_to_vector(self._parameter_list), self.state["d"]

        def go(at: float) -> None:
            vector_to_parameters(origin + direction * at, self._parameter_list)

        def evaluate(at: float) -> Trial:
            go(at)
            loss, grad = self._evaluate(closure)
            return Trial(at, float(loss), _dot(grad, direction), grad)

        if self.line_search_fn is not None:
            end = LineSearch(evaluate, start, 1e-9 / _largest(direction)).run(length)
        else:
            end = start._replace(at=length) if is_last else evaluate(length)
        go(end.at)
        self.state["alpha"] = end.at
        return end

    def step(self, closure: Callable[[], Tensor]) -> Tensor:  # type: ignore[override]
        """Takes up to `max_iter` steps, and returns the loss from before them.

        `closure` clears the gradients, computes the loss, calls its `backward` and returns it.
        """
        if not in_dynamic_mode():
            raise RuntimeError("LBFGS is for eager mode")
        with no_grad():
            last_evaluation = self.state["func_evals"] + self.max_eval
            first_loss, grad = self._evaluate(closure)
            loss = float(first_loss)
            for remaining in reversed(range(self.max_iter)):
                if _largest(grad) <= self.tolerance_grad:
                    break
                direction, length = self._plan(loss, grad)
                slope = _dot(grad, direction)
                if not slope <= -self.tolerance_change or slope == 0:
                    break
                end = self._advance(closure, Trial(0, loss, slope, grad), length, not remaining)
                if (
                    _largest(direction) * abs(end.at) <= self.tolerance_change
                    or abs(end.loss - loss) < self.tolerance_change
                    or self.state["func_evals"] >= last_evaluation
                ):
                    break
                loss, grad = end.loss, end.grad
        return first_loss

    def minimize(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refused: the method needs to evaluate the loss itself. Call `step` with a closure."""
        raise NotImplementedError("LBFGS has no minimize; call step(closure)")

    def state_dict(self) -> dict[str, Any]:
        """The counts and the history, under the key "state"."""
        return {"state": dict(self.state)}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave."""
        state = {"func_evals": 0, "n_iter": 0, **state_dict["state"]}
        if state["n_iter"]:
            state.update({key: to_tensor(state[key]) for key in ("d", "prev_flat_grad")})
            state.update({key: [to_tensor(x) for x in state[key]] for key in _HISTORY[:2]})
        self.state = state

    load_state_dict = set_state_dict

"""The GRU and the LSTM of 1.x, whose inputs an `fc` has already projected.

An activation is "sigmoid", "tanh", "relu" or "identity".
"""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...framework.parameter import make_parameter
from ...static.nn import fc
from ...tensor._arguments import need_tensor
from ...utils import unique_name

__all__ = ["dynamic_gru", "dynamic_lstm", "dynamic_lstmp", "gru_unit", "lstm_unit"]

_SQUASHES = {"identity": 1, "": 1, "sigmoid": 2, "tanh": 3, "relu": 4}  # um_squash


def squashes(layer: str, *activations: str) -> list[int]:
    """The C library's numbers for activations."""
    for activation in activations:
        if activation not in _SQUASHES:
            raise ValueError(
                f"(InvalidArgument) {layer}: an activation is 'sigmoid', 'tanh', 'relu' or "
                f"'identity', not {activation!r}"
            )
    return [_SQUASHES[activation] for activation in activations]


def _or_zero(layer: str, operand: Tensor | None) -> Tensor | float:
    return 0.0 if operand is None else need_tensor(layer, operand)


def _weight(owner: str, shape: list[int], dtype: DTypeLike, attr: Any) -> Tensor:
    if attr is False:
        raise ValueError(f"{owner}: it needs a weight, so param_attr cannot be False")
    return make_parameter(owner, shape, dtype, attr, False, None)


def gru_parameters(
    owner: str, size: int, dtype: DTypeLike, param_attr: Any, bias_attr: Any
) -> tuple[Tensor, Tensor | None]:
    """The weight and the bias of a GRU of this width."""
    weight = _weight(owner, [size, 3 * size], dtype, param_attr)
    return weight, make_parameter(owner, [1, 3 * size], dtype, bias_attr, True, None)


def dynamic_gru(
    input: Tensor,
    size: int,
    param_attr: Any = None,
    bias_attr: Any = None,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    candidate_activation: str = "tanh",
    h_0: Tensor | None = None,
    origin_mode: bool = False,
) -> Tensor:
    """The state of a GRU after each row of a ragged batch of [rows, 3 * size].

    A row holds the inputs of the update gate u, the reset gate r and the candidate c. The reset
    applies before the candidate's product. The next state is (1 - u) h + u c, or with
    `origin_mode` u h + (1 - u) c. `h_0` has a row for each sequence.
    """
    layer = "dynamic_gru"
    activations = squashes(layer, gate_activation, candidate_activation)
    dtype, first = need_tensor(layer, input).dtype, _or_zero(layer, h_0)
    weight, bias = gru_parameters(unique_name.generate("gru"), size, dtype, param_attr, bias_attr)
    operands = input, weight, _or_zero(layer, bias), first
    return ops.dynamic_gru(*operands, *activations, origin_mode, is_reverse)[0]


def step_gru(
    input: Tensor,
    hidden: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    activation: str = "tanh",
    gate_activation: str = "sigmoid",
    origin_mode: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """`gru_unit` with given parameters."""
    layer = "gru_unit"
    operands = need_tensor(layer, input), weight, _or_zero(layer, bias), need_tensor(layer, hidden)
    activations = squashes(layer, gate_activation, activation)
    hidden, reset_hidden, gates = ops.gru_unit(*operands, *activations, origin_mode)
    return hidden, reset_hidden, gates


def gru_unit(
    input: Tensor,
    hidden: Tensor,
    size: int,
    param_attr: Any = None,
    bias_attr: Any = None,
    activation: str = "tanh",
    gate_activation: str = "sigmoid",
    origin_mode: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """One step of `dynamic_gru` for each row. Here `size` is the input's width, three states'.

    Returns the next state, the old one after the reset, and u, r and c side by side.
    """
    owner, dtype = unique_name.generate("gru_unit"), need_tensor("gru_unit", input).dtype
    parameters = gru_parameters(owner, size // 3, dtype, param_attr, bias_attr)
    return step_gru(input, hidden, *parameters, activation, gate_activation, origin_mode)


def _lstm_operands(
    layer: str,
    owner: str,
    size: int,
    proj_size: int | None,
    attrs: tuple[Any, Any],
    use_peepholes: bool,
    dtype: DTypeLike,
    states: tuple[Tensor | None, Tensor | None],
) -> list[Any]:
    """What the op takes after the input."""
    (param_attr, bias_attr), width = attrs, size // 4
    if bias_attr is False:
        raise AssertionError(f"{layer}: it needs a bias, so bias_attr cannot be False")
    first = [_or_zero(layer, state) for state in states]
    weight = _weight(
        owner, [width if proj_size is None else proj_size, 4 * width], dtype, param_attr
    )
    projection = (
        [] if proj_size is None else [_weight(owner, [width, proj_size], dtype, param_attr)]
    )
    biases = (7 if use_peepholes else 4) * width
    bias = make_parameter(owner, [1, biases], dtype, bias_attr, True, None)
    return [weight, bias, *first, *projection]


def dynamic_lstm(
    input: Tensor,
    size: int,
    h_0: Tensor | None = None,
    c_0: Tensor | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    cell_activation: str = "tanh",
    candidate_activation: str = "tanh",
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The output and the cell state of an LSTM after each row of a ragged batch of [rows, size].

    A row holds the inputs of the candidate and of the input, forget and output gates, so the
    results are a quarter as wide. Peepholes let the gates see the cell state, and their weights
    end the bias. `h_0` and `c_0` have a row for each sequence.
    """
    layer, owner = "dynamic_lstm", name or unique_name.generate("lstm")
    activations = squashes(layer, gate_activation, candidate_activation, cell_activation, "tanh")
    operands = _lstm_operands(
        layer, owner, size, None, (param_attr, bias_attr), use_peepholes, dtype, (h_0, c_0)
    )
    hidden, cell, _ = ops.dynamic_lstm(
        need_tensor(layer, input), *operands, *activations, 0.0, 0.0, is_reverse
    )
    return hidden, cell


def dynamic_lstmp(
    input: Tensor,
    size: int,
    proj_size: int,
    param_attr: Any = None,
    bias_attr: Any = None,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    cell_activation: str = "tanh",
    candidate_activation: str = "tanh",
    proj_activation: str = "tanh",
    dtype: DTypeLike = "float32",
    name: str | None = None,
    h_0: Tensor | None = None,
    c_0: Tensor | None = None,
    cell_clip: float | None = None,
    proj_clip: float | None = None,
) -> tuple[Tensor, Tensor]:
    """As `dynamic_lstm`, but the output is projected to `proj_size`, and recurs in that form.

    `cell_clip` and `proj_clip` bound the magnitudes of the cell state and of the projection.
    """
    layer, owner = "dynamic_lstmp", name or unique_name.generate("lstmp")
    activations = squashes(
        layer, gate_activation, candidate_activation, cell_activation, proj_activation
    )
    clips = cell_clip or 0.0, proj_clip or 0.0
    if min(clips) < 0:
        raise AssertionError(f"{layer}: a clip cannot be {min(clips)}")
    operands = _lstm_operands(
        layer, owner, size, proj_size, (param_attr, bias_attr), use_peepholes, dtype, (h_0, c_0)
    )
    projection, cell, _ = ops.dynamic_lstm(
        need_tensor(layer, input), *operands, *activations, *clips, is_reverse
    )
    return projection, cell


def lstm_unit(
    x_t: Tensor,
    hidden_t_prev: Tensor,
    cell_t_prev: Tensor,
    forget_bias: float = 0.0,
    param_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The next output and cell state of an LSTM, whose gates an `fc` makes of `x_t` and the last
    output: the input, forget and output gates, and then the candidate."""
    shapes = [need_tensor("lstm_unit", x).shape for x in (x_t, hidden_t_prev, cell_t_prev)]
    if any(len(shape) != 2 for shape in shapes) or shapes[1][1] != shapes[2][1]:
        raise ValueError(
            f"lstm_unit: it needs a matrix and two states of one width, not the shapes {shapes}"
        )
    gates = fc(ops.concat(x_t, hidden_t_prev, 1), 4 * shapes[2][1], 1, param_attr, bias_attr)
    hidden, cell = ops.lstm_unit(gates, cell_t_prev, forget_bias)
    return hidden, cell

"""Tensors as text, in Paddle's layout. A ragged batch shows a list for each sequence."""

from __future__ import annotations

import math
from typing import Any

from .._C import Tensor
from ..framework.dtypes import name_of
from .interop import to_numbers

_options: dict[str, Any] = {
    "precision": 8,
    "threshold": 1000,
    "edgeitems": 3,
    "sci_mode": False,
    "linewidth": 80,
}


def set_printoptions(
    precision: int | None = None,
    threshold: int | None = None,
    edgeitems: int | None = None,
    sci_mode: bool | None = None,
    linewidth: int | None = None,
) -> None:
    """Sets how tensors print. Above `threshold` elements, only the `edgeitems` at each end do."""
    given = dict(zip(_options, (precision, threshold, edgeitems, sci_mode, linewidth)))
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if not isinstance(value, int):
            raise TypeError(f"set_printoptions: {name} cannot be {value!r}")
    _options.update(given)


def _format_number(value: complex) -> str:
    precision = _options["precision"]
    style = f".{precision}{'e' if _options['sci_mode'] else 'f'}"
    if isinstance(value, complex):
        return f"({value.real:{style}}{value.imag:+{style}}j)"
    if not isinstance(value, float) or math.isnan(value):
        return str(value)
    is_whole = math.isinf(value) or value.is_integer()
    return f"{value:.0f}." if is_whole and not _options["sci_mode"] else f"{value:{style}}"


def _is_negative(value: complex) -> bool:
    return (value.real, value.imag) < (0, 0)


def _kept(count: int, edge: int | None) -> list[int | None]:
    """Which of `count` items are shown, with None for those left out."""
    if edge is None or count <= 2 * edge:
        return list(range(count))
    return [*range(edge), None, *range(count - edge, count)]


def _shown(array: Any, edge: int | None, numbers: list[complex]) -> Any:
    """Nested lists of the numbers, with None for what is left out. `numbers` gets them too."""
    if array.ndim == 0:
        numbers.append(array.item())
        return numbers[-1]
    return [i if i is None else _shown(array[i], edge, numbers) for i in _kept(len(array), edge)]


def _shown_sequences(
    array: Any, levels: list[list[int]], items: range, edge: int | None, numbers: list[complex]
) -> Any:
    """As `_shown`, for some sequences of the outermost level: a list for each."""
    if not levels:
        return _shown(array[items.start : items.stop], edge, numbers)
    bounds = levels[0][items.start : items.stop + 1]
    spans = [i if i is None else range(bounds[i], bounds[i + 1]) for i in _kept(len(items), edge)]
    return [
        s if s is None else _shown_sequences(array, levels[1:], s, edge, numbers) for s in spans
    ]


def _lay_out(shown: Any, rank: int, indent: int, width: int, signed: bool) -> str:
    if rank == 0:
        text = _format_number(shown)
        needs_gap = signed and len(text) < width and not _is_negative(shown)
        return (" " + text if needs_gap else text).ljust(width)
    parts = [
        "..." if part is None else _lay_out(part, rank - 1, indent + 1, width, signed)
        for part in shown
    ]
    if rank == 1:
        count = max(1, (_options["linewidth"] - indent) // (width + 2))
        parts = [", ".join(parts[start : start + count]) for start in range(0, len(parts), count)]
    return "[" + ("," + "\n" * max(1, rank - 1) + " " * (indent + 1)).join(parts) + "]"


def _elements(tensor: Tensor, edge: int | None, indent: int) -> str:
    levels = tensor.lod()
    if tensor.size == 0 and not levels:
        return "[]"
    numbers: list[complex] = []
    if levels:
        shown = _shown_sequences(
            to_numbers(tensor), levels, range(len(levels[0]) - 1), edge, numbers
        )
    else:
        shown = _shown(to_numbers(tensor), edge, numbers)
    width = max((len(_format_number(number)) for number in numbers), default=0)
    return _lay_out(
        shown, tensor.ndim + len(levels), indent, width, any(map(_is_negative, numbers))
    )


def _lengths(levels: list[list[int]], edge: int | None) -> str:
    shown = (
        ["..." if i is None else str(level[i]) for i in _kept(len(level), edge)] for level in levels
    )
    return "[" + ", ".join(f"[{', '.join(level)}]" for level in shown) + "]"


def describe(tensor: Tensor) -> str:
    dtype, stops = name_of(tensor.dtype), tensor.stop_gradient
    if tensor._value_index is not None:
        levels = f", lod_level={tensor.lod_level}" if tensor.lod_level else ""
        return (
            f"Variable(name={tensor.name}, shape={tensor.shape}, dtype={dtype}{levels}, "
            f"stop_gradient={stops})"
        )
    nesting = tensor.recursive_sequence_lengths()
    is_large = max([tensor.size, *map(len, nesting)]) > _options["threshold"]
    edge = _options["edgeitems"] if is_large else None
    lengths = f", lengths={_lengths(nesting, edge)}" if nesting else ""
    indent = len("Tensor(")
    return (
        f"Tensor(shape={tensor.shape}, dtype={dtype}, place={tensor.place}, "
        f"stop_gradient={stops}{lengths},\n{' ' * indent}{_elements(tensor, edge, indent)})"
    )

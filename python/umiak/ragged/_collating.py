"""From a dataset's samples to ragged batches."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .._C import Tensor, ops
from ..framework.program import building
from ..tensor.interop import real_tensor
from ._making import from_sequences

_Path = tuple[Hashable, ...]


def _as_path(field: Hashable) -> _Path:
    return field if isinstance(field, tuple) else (field,)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0


def _is_text(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and _is_text(value[0])
    return isinstance(value, (str, bytes))


def _stack(values: Sequence[Any]) -> Tensor:
    if len(shapes := {tuple(np.shape(value)) for value in values}) > 1:
        raise ValueError(f"it is dense, but has the shapes {sorted(shapes)}")
    if isinstance(values[0], Tensor):
        return ops.stack(*values, 0)
    return real_tensor(np.array(values) if hasattr(values[0], "dtype") else values)


def _collate_field(values: Sequence[Any], path: _Path, levels: dict[_Path, int]) -> Any:
    """Takes each field out of `levels` as it is met."""
    first = values[0]
    if path not in levels and isinstance(first, (Mapping, tuple)):
        if len(counts := set(map(len, values))) > 1:
            raise ValueError(
                f"collate: the samples differ in their number of fields: {sorted(counts)}. "
                "A tuple holds fields; a sequence is a list, an array or a Tensor"
            )
        keys = first if isinstance(first, Mapping) else range(len(first))
        fields = {k: _collate_field([v[k] for v in values], (*path, k), levels) for k in keys}
        return fields if isinstance(first, Mapping) else list(fields.values())
    depth = levels.pop(path, int(_is_sequence(first)))
    if any(map(_is_text, values)):
        return list(values)
    try:
        return from_sequences(values, levels=depth) if depth else _stack(values)
    except (TypeError, ValueError) as error:
        field = f"field {'.'.join(map(repr, path))}" if path else "the samples"
        raise type(error)(f"collate: {field} cannot be batched: {error}") from error


def collate(
    samples: Sequence[Any],
    dense: Iterable[Hashable] = (),
    levels: Mapping[Hashable, int] | None = None,
) -> Any:
    """A DataLoader's `collate_fn`: each field that is a sequence becomes a ragged batch.

    Tuples and dicts hold fields; lists, arrays and Tensors are sequences. Numbers are stacked, and
    text stays as it is. The fields in `dense` are stacked whatever they are, and `levels` gives the
    depth of those that nest: `functools.partial(collate, dense=["image"], levels={"text": 2})`.
    A field goes by its position or key, and one inside another by a tuple of those.
    """
    if len(samples) == 0:
        raise ValueError("collate: there are no samples, so the fields are unknown")
    wanted = {_as_path(field): depth for field, depth in (levels or {}).items()}
    wanted.update((_as_path(field), 0) for field in ([dense] if isinstance(dense, str) else dense))
    if () not in wanted and isinstance(samples[0], list) and any(map(_is_sequence, samples[0])):
        samples = [tuple(sample) for sample in samples]  # many datasets give their fields as a list
    with building(None):
        batch = _collate_field(samples, (), wanted)
    if wanted:
        unknown = [path[0] if len(path) == 1 else path for path in wanted]
        raise ValueError(f"collate: the samples have no fields {unknown}")
    return batch

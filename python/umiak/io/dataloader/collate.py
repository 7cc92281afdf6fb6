"""From samples to a batch of Tensors."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Callable

import numpy as np

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor.interop import real_tensor


def default_collate_fn(batch: Sequence[Any]) -> Any:
    """Stacks the samples field by field, through lists, tuples and dicts. Text stays as it is."""
    first = batch[0]
    if isinstance(first, np.ndarray):
        if len(shapes := set(map(np.shape, batch))) > 1:
            raise ValueError(f"samples of different shapes cannot be stacked: {sorted(shapes)}")
        return np.array(batch)
    if isinstance(first, Tensor):
        return ops.stack(*batch, 0)
    if isinstance(first, (str, bytes)):
        return batch
    if isinstance(first, (numbers.Number, np.bool_)):
        return np.array(batch)
    if isinstance(first, Mapping):
        return {key: default_collate_fn([sample[key] for sample in batch]) for key in first}
    if isinstance(first, Sequence):
        if len(counts := set(map(len, batch))) > 1:
            raise RuntimeError(f"the samples differ in their number of fields: {sorted(counts)}")
        return [default_collate_fn(field) for field in zip(*batch)]
    raise TypeError(
        f"a {type(first).__name__} cannot be batched; make it an array or a Tensor, "
        "or give a collate_fn"
    )


def map_fields(function: Callable[[Any], Any], batch: Any) -> Any:
    """Applies the function to each leaf. As in Paddle, a tuple comes back as a list."""
    if isinstance(batch, (np.ndarray, Tensor, str, bytes)):
        return function(batch)
    if isinstance(batch, Sequence):
        return [map_fields(function, field) for field in batch]
    if isinstance(batch, Mapping):
        return {key: map_fields(function, field) for key, field in batch.items()}
    return function(batch)


def default_convert_fn(batch: Any) -> Any:
    """The sample, in plain lists and dicts. It serves a loader that does not batch."""
    return map_fields(lambda field: field, batch)


def is_numeric_array(field: Any) -> bool:
    """Whether this is an array that a Tensor can hold."""
    return isinstance(field, np.ndarray) and field.dtype.newbyteorder("=") in dtypes.FROM_NUMPY


def delivered(field: Any) -> Any:
    """A field as the user gets it: arrays become Tensors, and nothing has a history."""
    if isinstance(field, Tensor):
        return field if field.stop_gradient else field.detach()
    return real_tensor(field) if is_numeric_array(field) else field

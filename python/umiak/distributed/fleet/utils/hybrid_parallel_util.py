"""Averaging gradients by hand, as scripts do after `no_sync`."""

from __future__ import annotations

from collections.abc import Iterable

from ...._C import Tensor
from ..._reducer import average_one_by_one
from ...groups import get_group


def fused_allreduce_gradients(parameter_list: Iterable[Tensor], hcg: None) -> None:
    """Averages these parameters' gradients over the ranks."""
    if hcg is not None:
        raise NotImplementedError("umiak lacks hybrid parallelism")
    average_one_by_one(get_group(), list(parameter_list))

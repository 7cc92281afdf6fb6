"""Variables that outlast a run."""

from __future__ import annotations

from collections.abc import Sequence

from .._C import Tensor
from ..framework.dtypes import DTypeLike
from ..framework.parameter import create_state
from ..nn.initializer import Constant
from ..utils import unique_name


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: DTypeLike,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Tensor:
    """A variable of the scope, which the startup program fills with `value`.

    It keeps what is written to it from run to run, but is only saved if it is `persistable`.
    """
    if not isinstance(shape, (list, tuple)) and not hasattr(shape, "__array__"):
        raise TypeError(f"create_global_var: the shape must be a list, not {type(shape).__name__}")
    name = name or unique_name.generate("global_var")
    variable = create_state(name, list(shape), dtype, Constant(value))
    variable.persistable = persistable
    return variable

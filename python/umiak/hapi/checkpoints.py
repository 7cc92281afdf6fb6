"""A Model's files: `<path>.pdparams`, and `.pdopt` and `.pdscaler` if there is such state."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._C import Tensor
from ..framework import io
from ..framework.program import building, in_dynamic_mode

if TYPE_CHECKING:
    from .model import Model


def save(model: Model, path: str) -> None:
    if not os.path.basename(path):
        raise ValueError(f"the path needs a file prefix, as in {os.path.join(path, 'model')!r}")
    owners = {"pdparams": model.network, "pdopt": model._optimizer, "pdscaler": model._amp.scaler}
    states = {
        f"{path}.{suffix}": state
        for suffix, owner in owners.items()
        if owner is not None and ((state := owner.state_dict()) or owner is model.network)
    }
    io.save_together(states, 4, in_dynamic_mode())


def _mismatch(key: str, tensor: Tensor, saved: Mapping[str, Any]) -> str | None:
    if key not in saved:
        return f"'{key}' is not in the file"
    if (shape := list(saved[key].shape)) != tensor.shape:
        return f"'{key}' has the shape {tensor.shape}, but {shape} in the file"
    return None


def load(model: Model, path: str, skip_mismatch: bool, reset_optimizer: bool) -> None:
    stem, suffix = os.path.splitext(path)
    path = stem if suffix in (".pdparams", ".pdopt", ".pdmodel") else path
    with building(None):
        saved, own = io.load(f"{path}.pdparams"), model.network.state_dict()
        problems = {key: why for key in own if (why := _mismatch(key, own[key], saved))}
        for why in problems.values():
            if not skip_mismatch:
                raise ValueError(f"cannot load {path}.pdparams: {why}")
            warnings.warn(f"{why}, so it is skipped", stacklevel=3)
        for key in own.keys() - problems.keys():
            own[key].set_value(saved[key].astype(own[key].dtype))
        if reset_optimizer or problems:
            return
        if model._optimizer is not None and os.path.exists(f"{path}.pdopt"):
            model._optimizer.set_state_dict(io.load(f"{path}.pdopt"))
        if model._amp.scaler is not None and os.path.exists(f"{path}.pdscaler"):
            model._amp.scaler.load_state_dict(io.load(f"{path}.pdscaler"))

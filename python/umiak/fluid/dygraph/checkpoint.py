"""State dicts in the pair of files that 1.x kept them in."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ...framework import io
from ...framework.records import Path
from ...static.io import prefix_of
from ...static.persistables import is_parameter

__all__ = ["load_dygraph", "save_dygraph"]


def save_dygraph(state_dict: Mapping[str, Any], model_path: Path) -> None:
    """Saves a layer's state to `<model_path>.pdparams`, or an optimizer's to `.pdopt`."""
    if not os.path.basename(model_path):
        raise AssertionError(f"the path needs a file's name after the folder, not {model_path!r}")
    if not state_dict:
        raise AssertionError("the state dict is empty, so there is nothing to save")
    suffix = ".pdparams" if any(map(is_parameter, state_dict.values())) else ".pdopt"
    io.save_together({os.fspath(model_path) + suffix: state_dict}, protocol=4, with_names=True)


def load_dygraph(model_path: Path, keep_name_table: bool = False) -> tuple[Any, Any]:
    """The arrays of a layer's state and of an optimizer's. One that was not saved is None."""
    prefix = prefix_of(model_path)
    files = {f"{prefix}.pdparams": keep_name_table, f"{prefix}.pdopt": True}
    if not any(map(os.path.exists, files)):
        raise RuntimeError(f"there is no file '{prefix}.pdparams' to load")
    parameters, optimizer = (
        io.load(path, return_numpy=True, keep_name_table=keeps) if os.path.exists(path) else None
        for path, keeps in files.items()
    )
    return parameters, optimizer

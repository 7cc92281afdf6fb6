"""Loading a saved model, with the arguments of 1.x."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from ..framework.program import assume_static, building
from ..framework.records import Path
from ..static import Executor, loading


def load_inference_model(
    dirname: Path | None,
    executor: Executor,
    model_filename: Any = None,
    params_filename: Any = None,
    pserver_endpoints: Sequence[str] | None = None,
) -> list[Any]:
    """Loads the model in a folder, and returns its program, its inputs' names and its outputs.

    The weights go to the global scope. With no `dirname`, the names are the files' bytes instead.
    """
    if pserver_endpoints:
        raise NotImplementedError("load_inference_model: umiak has no parameter servers")
    if dirname is not None:
        if not os.path.isdir(dirname):
            raise ValueError(f"there is no folder {os.fspath(dirname)!r} to load a model from")
        # As in 1.x, only the last part of a name counts.
        model_filename = model_filename and os.path.basename(model_filename)
        params_filename = params_filename and os.path.basename(params_filename)
    loaded = loading.load_inference_model(
        dirname, executor, model_filename=model_filename, params_filename=params_filename
    )
    with building(loaded[0]):
        assume_static()
    return loaded

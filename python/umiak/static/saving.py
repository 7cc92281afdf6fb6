"""Saving a program for inference, in the files that Paddle and umiak both load."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any, Callable, NamedTuple, Union

from .. import _C
from .._C import Tensor
from ..autograd import as_list
from ..framework import records
from ..framework.program import Program, building, default_main_program, program_of
from ..framework.records import Path
from ..utils.atomic import Replacement
from .compiler import CompiledProgram
from .executor import Executor
from .persistables import AnyProgram
from .scope import global_scope

Variables = Union[Tensor, Sequence[Tensor]]
Weights = Mapping[str, Tensor]

_OWN_PREFIX = "umiak."

# They leave out attributes that umiak never writes, or choose between Paddle's writers.
_HINTS = frozenset({"clip_extra", "legacy_format", "skip_prune_program"})


class _Serialized(NamedTuple):
    program_desc: bytes
    pir: bytes | str | None  # or why Paddle 3 lacks what Paddle 2 has
    weights: dict[str, Tensor]
    output_names: list[str]


def _variables(role: str, given: Any) -> list[Tensor]:
    listed = as_list(given)
    if not all(isinstance(item, Tensor) for item in listed):
        raise ValueError(f"{role} must be a variable or a list of them, not {given!r}")
    return listed


def _chosen_program(program: AnyProgram, fetches: Sequence[Tensor]) -> Program:
    if program is None:
        symbolic = [fetch for fetch in fetches if fetch._value_index is not None]
        owner, default = program_of(symbolic[0]) if symbolic else None, default_main_program()
        return default if owner is None or default._descends_from(owner) else owner
    program = program._program if isinstance(program, CompiledProgram) else program
    if not isinstance(program, Program):
        raise TypeError(f"a Program is needed, not {type(program).__name__}")
    return program


def _serialize(
    program: AnyProgram,
    feed_vars: Variables,
    fetch_vars: Variables,
    captured: Weights | None = None,
    for_fluid: bool = False,
) -> _Serialized:
    feeds, fetches = _variables("the feeds", feed_vars), _variables("the fetches", fetch_vars)
    outputs = [f"fetch_name_{i}" for i in range(len(fetches))]
    handle = _chosen_program(program, fetches)._handle
    with building(None):
        program_desc, pir, weights, types = _C.program_serialize(
            handle,
            tuple((feed.name, feed) for feed in feeds),
            tuple(zip(outputs, fetches)),
            global_scope()._handle,
            tuple((captured or {}).items()),
            for_fluid,
        )
    names = ["feed", "fetch", *outputs, *(feed.name for feed in feeds), *(n for n, _ in weights)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"two variables of the model are named '{twice}'")
    if own := sorted(name for name in types if name.startswith(_OWN_PREFIX)):
        warnings.warn(
            f"only umiak can load this model: it is saved with {', '.join(own)}", stacklevel=3
        )
    return _Serialized(program_desc, None if own else pir, dict(weights), outputs)


def _write(files: Mapping[str, bytes | Weights], stale: Sequence[str] = ()) -> None:
    """No older file is replaced until all are written. Those in `stale` are then removed."""
    with building(None), Replacement() as replacement:
        for path, content in files.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with replacement.open(path) as file:
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    records.encode(content, file)
    for path in stale:
        if path not in files and os.path.isfile(path):
            os.remove(path)


def save_program(
    prefix: Path,
    program: AnyProgram,
    feeds: Variables,
    fetches: Variables,
    weights: Weights | None = None,
    also: Callable[[dict[str, Tensor]], Mapping[str, bytes]] | None = None,
) -> dict[str, Tensor]:
    """Saves what the fetches need as `<prefix>.pdmodel`, `.json` and `.pdiparams`.

    `weights` names real tensors that the program captured. The weights that were saved are
    returned, and given to `also`, which answers with the contents of further files by suffix. All
    files appear together or not at all.
    """
    stem = os.fspath(prefix)
    if not os.path.basename(stem):
        raise ValueError(f"the prefix must end in the start of a file name, but is {stem!r}")
    model = _serialize(program, feeds, fetches, weights)
    files: dict[str, bytes | Weights] = {".pdmodel": model.program_desc}
    if isinstance(model.pir, bytes):
        files[".json"] = model.pir
    elif model.pir:
        warnings.warn(f"no .json file is written for Paddle 3: {model.pir}", stacklevel=3)
    if model.weights:
        files[".pdiparams"] = model.weights
    files.update(also(model.weights) if also else {})
    _write(
        {stem + suffix: content for suffix, content in files.items()},
        stale=[stem + ".json", stem + ".pdiparams"],
    )
    return model.weights


def _program_option(options: Mapping[str, Any]) -> Any:
    if unknown := sorted(set(options) - _HINTS - {"program"}):
        raise TypeError(f"there is no option named '{unknown[0]}'")
    return options.get("program")


def save_inference_model(
    path_prefix: Path,
    feed_vars: Variables,
    fetch_vars: Variables,
    executor: Executor | None,
    **kwargs: Any,
) -> None:
    """Saves the part of `program=` that computes the fetches from the feeds, with its weights.

    It computes as a clone for testing does. The weights come from the global scope.
    """
    save_program(path_prefix, _program_option(kwargs), feed_vars, fetch_vars)


def serialize_program(feed_vars: Variables, fetch_vars: Variables, **kwargs: Any) -> bytes:
    """What `save_inference_model` puts in the `.pdmodel` file. The weights must have values."""
    return _serialize(_program_option(kwargs), feed_vars, fetch_vars).program_desc


def serialize_persistables(
    feed_vars: Variables, fetch_vars: Variables, executor: Executor | None, **kwargs: Any
) -> bytes:
    """What `save_inference_model` puts in the `.pdiparams` file."""
    weights = _serialize(_program_option(kwargs), feed_vars, fetch_vars).weights
    with building(None):
        records.encode(weights, content := BytesIO())
    return content.getvalue()


def normalize_program(
    program: Program, feed_vars: Variables, fetch_vars: Variables, **kwargs: Any
) -> Program:
    """A clone for testing. Runs and saved files are pruned to their fetches anyway."""
    _program_option(kwargs)
    _variables("the feeds", feed_vars)
    return _chosen_program(program, _variables("the fetches", fetch_vars)).clone(for_test=True)


def save_inference_folder(
    dirname: Path,
    feeded_var_names: str | Sequence[str],
    target_vars: Variables,
    executor: Executor | None,
    main_program: AnyProgram = None,
    model_filename: str | None = None,
    params_filename: str | None = None,
    export_for_deployment: bool = True,
    program_only: bool = False,
) -> list[str]:
    """`fluid.io.save_inference_model`: saves to a folder, and returns the outputs' names.

    The program goes in `__model__` or `model_filename`. Each weight gets a file of its name, unless
    all are to go in `params_filename`.
    """
    if not export_for_deployment:
        raise NotImplementedError("save_inference_model: umiak only exports for deployment")
    names = [feeded_var_names] if isinstance(feeded_var_names, str) else list(feeded_var_names)
    if not all(isinstance(name, str) for name in names):
        raise ValueError(f"feeded_var_names must be a list of names, not {feeded_var_names!r}")
    program = _chosen_program(main_program, _variables("target_vars", target_vars))
    feeds = [program.global_block().var(name) for name in names]
    model = _serialize(program, feeds, target_vars, for_fluid=True)
    files: dict[str, bytes | Weights] = {}
    if params_filename is None and not program_only:
        files.update({records.path_of(dirname, n): {n: x} for n, x in model.weights.items()})
    elif params_filename is not None and model.weights and not program_only:
        files[os.path.join(dirname, os.path.basename(params_filename))] = model.weights
    path = os.path.join(dirname, os.path.basename(model_filename or "__model__"))
    if path in files:
        raise ValueError(f"the program and the weights cannot both be saved as {path!r}")
    _write({**files, path: model.program_desc})
    return model.output_names

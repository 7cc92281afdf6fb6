"""Checkpoints, in the pickles that Paddle reads and writes."""

from __future__ import annotations

import argparse
import os
import pickle
import types
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, Union

import numpy as np

from .. import _C
from .._C import Size, Tensor, ops
from ..nn.layer.layers import Layer
from ..tensor._members import ElementCount
from ..tensor.interop import real_tensor, to_numpy
from ..utils.atomic import Replacement, replacing
from . import dtypes, records, unpickle
from .program import Program, building, in_dynamic_mode

Place = Union[str, "os.PathLike[str]", BinaryIO]

NAME_TABLE = "StructuredToParameterName@@"
_PIECES = "UnpackBigParamInfor@@"
_LARGEST_PIECE = 2**30 - 1  # bytes of one array under protocols 2 and 3


def value_of(tensor: Tensor) -> Tensor:
    """The tensor itself, or what the global scope holds for a program's variable."""
    if tensor._value_index is None:
        return tensor
    from ..static.scope import global_scope

    found = global_scope().find_var(tensor.name) if tensor.persistable else None
    if found is None:
        raise ValueError(f"'{tensor.name}' has no value in the scope; run the startup program")
    return found.get_tensor()


class _AsArray:
    """A tensor to be written as a bare array, which is made only when its turn comes."""

    def __init__(self, tensor: Tensor) -> None:
        if tensor.lod_level:
            warnings.warn(
                "Paddle's pickles keep no LoD, so a ragged batch is saved as its rows. Save its "
                "ragged.lengths too, or save it alone with use_binary_format=True",
                stacklevel=1,
            )
        self._tensor = tensor

    def __reduce__(self) -> Any:
        return to_numpy(self._tensor).__reduce__()


class _Pickler(pickle._Pickler):  # the C one has no say in how a global is spelled
    write: Any

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Tensor):
            return tuple, ((obj.name, _AsArray(value_of(obj))),)
        if isinstance(obj, Layer):
            raise ValueError("a Layer cannot be saved; save its state_dict()")
        if isinstance(obj, Program):
            raise NotImplementedError("umiak lacks program files; save the program's state_dict()")
        return NotImplemented

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        if isinstance(obj, Size):
            obj = list(obj)
        elif isinstance(obj, ElementCount):
            obj = int(obj)
        elif isinstance(obj, (type, types.FunctionType, types.BuiltinFunctionType)):
            name = unpickle.canonical(obj.__module__ or "", obj.__name__)
            if name not in unpickle.ALLOWED:
                warnings.warn(f"umiak's load will refuse this file, for its {name}", stacklevel=1)
            elif name.startswith("numpy.core."):  # NumPy 1 lacks numpy._core; both read this
                self.write(pickle.GLOBAL + "\n".join([*name.rsplit(".", 1), ""]).encode())
                return
        super().save(obj, save_persistent_id)  # type: ignore[misc]

    def memoize(self, obj: Any) -> None:
        if not isinstance(obj, (bytes, tuple)):  # or the memo would keep a copy of every array
            super().memoize(obj)  # type: ignore[misc]


def _holds_tensors(value: Any) -> bool:
    if isinstance(value, (dict, list, tuple)):
        return any(map(_holds_tensors, value.values() if isinstance(value, dict) else value))
    return isinstance(value, (Tensor, Layer, Program))


def _is_state_dict(obj: Any) -> bool:
    return isinstance(obj, dict) and all(
        isinstance(value, Tensor) or (isinstance(value, dict) and not _holds_tensors(value))
        for value in obj.values()
    )


def _as_arrays(state: Mapping[Any, Any], protocol: int) -> dict[Any, Any]:
    arrays: dict[Any, Any] = {}
    for key, value in state.items():
        if not isinstance(value, Tensor):
            arrays[key] = value
            continue
        tensor = value_of(value)
        most = _LARGEST_PIECE // dtypes.TO_NUMPY[tensor.dtype].itemsize
        if protocol == 4 or tensor.size <= most:
            arrays[key] = _AsArray(tensor)
            continue
        flat, starts = ops.reshape(tensor, [-1]), range(0, tensor.size, most)
        pieces = {f"{key}@@.{at // most}": _AsArray(flat[at : at + most]) for at in starts}
        arrays.update(pieces)
        cut = {"OriginShape": tuple(tensor.shape), "slices": list(pieces)}
        arrays.setdefault(_PIECES, {})[key] = cut
    return arrays


def dump(obj: Any, file: BinaryIO, protocol: int, with_names: bool) -> None:
    """Writes one pickle. `with_names` gives a state dict its table of the tensors' names."""
    if not isinstance(protocol, int) or not 2 <= protocol <= 4:
        raise ValueError(f"the protocol is 2, 3 or 4, not {protocol!r}")
    with building(None):
        if _is_state_dict(obj):
            names = {key: value.name for key, value in obj.items() if isinstance(value, Tensor)}
            obj = {**_as_arrays(obj, protocol), **({NAME_TABLE: names} if with_names else {})}
        _Pickler(file, protocol).dump(obj)


def prepare_folder(path: Any) -> str:
    """Makes the folder that a file is to go in, and returns the file's path."""
    if not isinstance(path, (str, os.PathLike)) or not os.path.basename(path):
        raise ValueError(f"a file's path or a binary buffer is needed, not {path!r}")
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    return str(os.fspath(path))


def save_together(objects: Mapping[str, Any], protocol: int, with_names: bool) -> None:
    """Saves each object to its path. None replaces an older file until all are written."""
    with Replacement() as replacement:
        for path, obj in objects.items():
            with replacement.open(prepare_folder(path)) as file:
                dump(obj, file, protocol, with_names)


def _save_record(obj: Any, path: Any) -> None:
    if not isinstance(obj, Tensor):
        raise NotImplementedError(f"use_binary_format saves one Tensor, not a {type(obj).__name__}")
    record = _C.record_bytes(value_of(obj))
    if hasattr(path, "write"):
        path.write(record)
        return
    with replacing(prepare_folder(path)) as file:
        file.write(record)


def _check_options(options: Mapping[str, Any], known: set[str], lacking: set[str]) -> None:
    for key, value in options.items():
        if key not in known | lacking:
            raise ValueError(f"'{key}' is not one of the options {sorted(known | lacking)}")
        if key in lacking and value:
            raise NotImplementedError(f"umiak lacks the option '{key}'")


def save(obj: Any, path: Place, protocol: int = 4, **configs: Any) -> None:
    """Saves a state dict, a tensor, or dicts, lists and tuples of them, to a path or a buffer.

    The file appears whole or not at all: if saving fails, an older file is left as it was.
    With `use_binary_format`, one tensor is saved as a record, which keeps its LoD or sparse rows.
    """
    _check_options(configs, {"pickle_protocol", "use_binary_format"}, {"safetensors"})
    protocol = configs.get("pickle_protocol") or protocol
    if configs.get("use_binary_format"):
        _save_record(obj, path)
    elif hasattr(path, "write"):
        dump(obj, path, protocol, in_dynamic_mode())  # type: ignore[arg-type]
    else:
        save_together({prepare_folder(path): obj}, protocol, in_dynamic_mode())


def _join_pieces(state: dict[Any, Any]) -> None:
    try:
        cuts = state.pop(_PIECES).items()
        pieces = {key: [state.pop(name) for name in cut["slices"]] for key, cut in cuts}
        every = [piece for group in pieces.values() for piece in group]
        if len(set(map(id, every))) < len(every):
            raise ValueError("a piece of a large array in it is used twice")
        for key, cut in cuts:
            if any(piece.ndim != 1 for piece in pieces[key]):
                raise TypeError(key)
            state[key] = np.concatenate(pieces.pop(key), casting="no").reshape(cut["OriginShape"])
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("the pieces of a large array in it do not fit") from error


def _parts(root: Any) -> Iterator[Any]:
    """Everything in nested containers, each once."""
    waiting, seen = [root], {id(root)}
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, (dict, list, tuple)):
            for item in part.values() if isinstance(part, dict) else part:
                if id(item) not in seen:
                    seen.add(id(item))
                    waiting.append(item)


class _Restorer:
    """Puts tensors in place of what stood for them. What the file shares stays shared."""

    def __init__(self, return_numpy: bool, arrays_too: bool) -> None:
        self._return_numpy, self._arrays_too = return_numpy, arrays_too
        self._tensors: dict[int, tuple[Any, Tensor]] = {}
        self._done: dict[int, tuple[Any, Any]] = {}  # with the original, to keep its id taken

    def tensor(self, array: Any, name: Any) -> Any:
        if self._return_numpy or array.dtype.newbyteorder("=") not in dtypes.FROM_NUMPY:
            return array
        if id(array) not in self._tensors:
            self._tensors[id(array)] = (array, real_tensor(array))
        tensor = self._tensors[id(array)][1]
        if isinstance(name, str):
            tensor.name = name
        return tensor

    def __call__(self, value: Any) -> Any:
        if isinstance(value, unpickle.SavedTensor):
            return self.tensor(value.array, value.name)
        if isinstance(value, np.ndarray):
            return self.tensor(value, None) if self._arrays_too else value
        if isinstance(value, unpickle.Global):
            raise ValueError(f"it holds '{value.name}' itself, which is not data")
        if isinstance(value, argparse.Namespace):
            self(vars(value))
        if not isinstance(value, (dict, list, tuple)):
            return value.dtype if isinstance(value, unpickle.DType) else value
        if id(value) not in self._done:
            if isinstance(value, tuple):
                self._done[id(value)] = (value, tuple(map(self, value)))
            else:
                self._done[id(value)] = (value, value)
                for key in list(value) if isinstance(value, dict) else range(len(value)):
                    value[key] = self(value[key])
        return self._done[id(value)][1]


def _is_record(file: BinaryIO) -> bool:
    if not (hasattr(file, "seekable") and file.seekable()):
        return False
    place, start = file.tell(), file.read(len(records.FIRST_BYTES))
    file.seek(place)
    return start == records.FIRST_BYTES


def _read(file: BinaryIO, return_numpy: bool, keep_name_table: bool) -> Any:
    if _is_record(file):
        tensor = records.decode_one(file.read(), "a tensor record")
        return tensor.numpy() if return_numpy else tensor
    obj, names = unpickle.read(file), None
    if isinstance(obj, dict):
        if _PIECES in obj:
            _join_pieces(obj)
        names = obj.get(NAME_TABLE) if keep_name_table else obj.pop(NAME_TABLE, None)
    # Where the file says which arrays were tensors, the others stay arrays.
    says = names is not None or any(isinstance(x, unpickle.SavedTensor) for x in _parts(obj))
    restore = _Restorer(return_numpy, arrays_too=not says)
    for key, name in names.items() if isinstance(names, dict) else ():
        if isinstance(obj.get(key), np.ndarray):
            obj[key] = unpickle.SavedTensor(name, obj[key])
    try:
        return restore(obj)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _names_a_model(path: Place, configs: Mapping[str, Any]) -> bool:
    if configs.get("model_filename") or configs.get("params_filename"):
        return True
    if not isinstance(path, (str, os.PathLike)) or os.path.isfile(path):
        return False
    return any(os.path.isfile(os.fspath(path) + end) for end in (".json", ".pdmodel", "/__model__"))


def load(path: Place, **configs: Any) -> Any:
    """What `save` wrote, in umiak or in Paddle. A buffer is read from where it stands.

    With `return_numpy`, tensors come as arrays. With `keep_name_table`, a state dict keeps its
    table of names. No code in the file is run: anything but tensors, arrays and plain data is a
    ValueError, and so is a damaged file. A saved model's prefix or folder gives its state dict.
    """
    files = {"model_filename", "params_filename"}
    _check_options(configs, {"return_numpy", "keep_name_table", *files}, {"safetensors"})
    if _names_a_model(path, configs):
        from ..jit.translated_layer import saved_state

        state = saved_state(path, **{key: configs[key] for key in files & configs.keys()})  # type: ignore[arg-type]
        return {k: x.numpy() for k, x in state.items()} if configs.get("return_numpy") else state
    options = bool(configs.get("return_numpy")), bool(configs.get("keep_name_table"))
    source: Any = path
    is_buffer = hasattr(source, "read")
    if not is_buffer and not (isinstance(path, (str, os.PathLike)) and os.path.isfile(path)):
        raise ValueError(f"there is no file {str(path)!r} to load")
    try:
        if is_buffer:
            return _read(source, *options)
        with open(source, "rb") as file:
            return _read(file, *options)
    except ValueError as error:
        subject = "the buffer" if is_buffer else repr(os.fspath(source))
        raise ValueError(f"{subject} is not a checkpoint that can be loaded: {error}") from error

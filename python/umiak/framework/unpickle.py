"""Reads the pickles that Paddle writes, without importing or calling anything that they name.

The standard unpickler will not do even with an allow-list: it sizes its memo and its reads by
numbers in the file, and hashes keys of any depth.
"""

from __future__ import annotations

import argparse
import math
import os
import pathlib
import pickletools
import re
from collections import OrderedDict
from typing import Any, BinaryIO, Callable

import numpy as np

_LITERALS = re.compile(r"(SHORT_)?BIN(INT|FLOAT|STRING|BYTES|UNICODE)\d?|LONG\d|INT|BYTEARRAY8")
_EMPTY: dict[str, Callable[[], Any]] = {
    "NONE": lambda: None,
    "NEWTRUE": lambda: True,
    "NEWFALSE": lambda: False,
    "EMPTY_DICT": dict,
    "EMPTY_LIST": list,
    "EMPTY_SET": set,
    "EMPTY_TUPLE": tuple,
}
_DTYPE_CODES = re.compile(r"b1|[iu][1248]|f[248]|c8|c16|[SU][1-9]\d{0,6}")
_LARGEST_KEY = 256  # parts of a tuple that is hashed


class Global:
    """A name from the allow-list, which only stands for what it would import."""

    def __init__(self, name: str) -> None:
        self.name = name


class DType:
    """A dtype, whose byte order comes after it is made."""

    def __init__(self, code: str, *flags: bool) -> None:
        if not _DTYPE_CODES.fullmatch(code):
            raise ValueError(f"it holds an array of the type {code[:20]!r}, which is not numbers")
        self.dtype = np.dtype(code)


class SavedTensor:
    """An array that was a tensor, and its name if it had one."""

    def __init__(self, name: str | None, array: Any) -> None:
        if not isinstance(array, np.ndarray) or not isinstance(name, (str, type(None))):
            raise ValueError("a tensor in it is not a name and an array")
        self.name, self.array = name, array


def canonical(module: str, name: str) -> str:
    """One spelling for a global, across Python 2 and 3 and NumPy 1 and 2."""
    module = module.replace("__builtin__", "builtins").replace("numpy._core", "numpy.core")
    return f"{module.replace('pathlib._local', 'pathlib')}.{name}"


def _key(key: Any) -> Any:
    parts = [key]
    for part in parts:
        if isinstance(part, (tuple, frozenset)):
            if len(parts) + len(part) > _LARGEST_KEY:
                raise ValueError("a key in it is too large")
            parts.extend(part)
        elif isinstance(part, (Global, DType, SavedTensor)):
            raise ValueError("a key in it is not plain data")
    return key


def _expect(value: Any, *kinds: type) -> Any:
    if not isinstance(value, kinds):
        raise ValueError(f"it has a {type(value).__name__} where a {kinds[0].__name__} belongs")
    return value


def _elements(data: Any, kind: DType, shape: Any) -> bytes:
    data = (
        data.encode("latin1") if isinstance(data, str) else bytes(_expect(data, bytes, bytearray))
    )
    if len(_expect(shape, tuple)) > 32 or not all(0 <= _expect(n, int) < 2**63 for n in shape):
        raise ValueError("an array in it has an impossible shape")
    if math.prod(shape) * _expect(kind, DType).dtype.itemsize != len(data):
        raise ValueError(f"an array of shape {list(shape)} in it has {len(data)} bytes")
    return bytes(data)


def _from_buffer(data: Any, kind: DType, shape: Any, order: Any = "C") -> Any:
    elements = np.frombuffer(_elements(data, kind, shape), kind.dtype)
    return elements.reshape(shape, order=order).copy()


def _encode(text: Any, encoding: Any) -> Any:
    if encoding != "latin1":
        raise ValueError("it encodes text in another way than latin1")
    return _expect(text, str).encode("latin1")


def _static_tensor(expression: Any, variables: Any) -> SavedTensor:
    if _expect(expression, str) != "data" or list(_expect(variables, dict)) != ["data"]:
        raise ValueError("it would evaluate code")
    return SavedTensor(None, variables["data"])


def _ordered_dict(pairs: Any = ()) -> Any:
    return OrderedDict((_key(key), value) for key, value in _expect(pairs, list, tuple))


# What a call of each allowed global gives. Lengths are never arguments, so none can be a bomb.
ALLOWED: dict[str, Callable[..., Any] | None] = {
    "numpy.ndarray": None,
    "numpy.dtype": DType,
    "numpy.core.multiarray._reconstruct": lambda kind, shape, code: np.empty(0, "int8"),
    "numpy.core.multiarray.scalar": lambda kind, data: _from_buffer(data, kind, ())[()],
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": _encode,
    "builtins.bytes": lambda: b"",
    "builtins.bytearray": lambda data=b"": bytearray(_expect(data, bytes)),
    "builtins.complex": lambda real, imag: complex(_expect(real, float), _expect(imag, float)),
    "builtins.set": lambda items=(): set(map(_key, _expect(items, list, tuple))),
    "builtins.frozenset": lambda items=(): frozenset(map(_key, _expect(items, list, tuple))),
    "builtins.tuple": lambda pair: SavedTensor(*_expect(pair, tuple)),
    "builtins.eval": _static_tensor,
    "argparse.Namespace": lambda: argparse.Namespace(),  # a script's options, saved with its state
    "collections.OrderedDict": _ordered_dict,
    "paddle.base.libpaddle.Size": lambda dims: list(_expect(dims, tuple)),
    "pathlib.PosixPath": lambda *parts: pathlib.Path(*(_expect(part, str) for part in parts)),
    "paddle.framework.io_utils._reconstruct_dense_tensor_data": lambda x: SavedTensor(None, x),
}


class _Bounded:
    """A file that refuses a read past its end before any memory is set aside for it."""

    def __init__(self, file: BinaryIO) -> None:
        start = file.tell()
        self._file, self.left = file, file.seek(0, os.SEEK_END) - start
        file.seek(start)

    def read(self, count: int) -> bytes:
        if count > self.left:
            raise ValueError("it ends too soon")
        self.left -= count
        return self._file.read(count)

    def readline(self) -> bytes:
        line = self._file.readline(1024)
        self.left -= len(line)
        return line


class _Machine:
    def __init__(self, size: int) -> None:
        self.stack: list[Any] = []
        self._below_marks: list[list[Any]] = []
        self._memo: dict[int, Any] = {}
        # The memo lets a few bytes name a large value again, so copies are paid for.
        self._budget = 4 * size + 1024

    def _pay_for(self, arguments: Any) -> Any:
        sized = (str, bytes, bytearray, list, tuple, dict)
        if len(_expect(arguments, tuple)) > 64:
            raise ValueError("a call in it has too many arguments")
        self._budget -= sum(len(item) for item in arguments if isinstance(item, sized))
        if self._budget < 0:
            raise ValueError("it would take far more memory than its size")
        return arguments

    def _pop(self, count: int | None) -> list[Any]:
        """The top items, or with None those above the last mark."""
        if count is None:
            items, self.stack = self.stack, self._below_marks.pop()
            return items
        return [self.stack.pop() for _ in range(count)][::-1]

    def _global(self, module: Any, name: Any) -> Global:
        if len(_expect(module, str)) + len(_expect(name, str)) > 1024:
            raise ValueError("a name in it is too long")
        if canonical(module, name) not in ALLOWED:
            raise ValueError(f"it names '{module}.{name}', and only tensors and plain data load")
        return Global(canonical(module, name))

    def _reduce(self, function: Any, arguments: Any) -> Any:
        meaning = ALLOWED[_expect(function, Global).name]
        if meaning is None:
            raise ValueError(f"it would call '{function.name}'")
        return meaning(*self._pay_for(arguments))

    def _build(self, target: Any, state: Any) -> None:
        if isinstance(target, DType):
            if _expect(_expect(state, tuple)[1], str) not in ("<", ">", "|", "="):
                raise ValueError("a dtype in it has no byte order")
            target.dtype = target.dtype.newbyteorder(state[1])
        elif isinstance(target, OrderedDict):
            _expect(state, dict)  # its attributes, which are no part of the data
        elif isinstance(target, argparse.Namespace):
            vars(target).update(*self._pay_for((_expect(state, dict),)))
        else:
            _, shape, kind, fortran_order, data = self._pay_for(state)
            data = _elements(data, kind, shape)
            checked = (1, shape, kind.dtype, bool(_expect(fortran_order, int)), data)
            _expect(target, np.ndarray).__setstate__(checked)

    def _result_of(self, code: str, argument: Any) -> Any:
        if _LITERALS.fullmatch(code):
            return argument
        if code in _EMPTY:
            return _EMPTY[code]()
        if code in ("BINGET", "LONG_BINGET"):
            return self._memo[argument]
        if code.startswith("TUPLE"):
            return tuple(self._pop(int(code[5:]) if code[5:] else None))
        if code == "FROZENSET":
            return frozenset(map(_key, self._pop(None)))
        if code in ("GLOBAL", "STACK_GLOBAL"):
            return self._global(*(self._pop(2) if argument is None else argument.split(" ", 1)))
        if code in ("REDUCE", "NEWOBJ"):
            return self._reduce(*self._pop(2))
        raise ValueError(f"it has the pickle opcode {code}, which no tensor or plain data needs")

    def run(self, code: str, argument: Any) -> None:
        if code in ("MEMOIZE", "BINPUT", "LONG_BINPUT"):
            self._memo[len(self._memo) if argument is None else argument] = self.stack[-1]
        elif code == "MARK":
            self._below_marks.append(self.stack)
            self.stack = []
        elif code in ("APPEND", "APPENDS"):
            items = self._pop(1 if code == "APPEND" else None)
            _expect(self.stack[-1], list).extend(items)
        elif code in ("SETITEM", "SETITEMS"):
            items = self._pop(2 if code == "SETITEM" else None)
            for at in range(0, len(items), 2):
                _expect(self.stack[-1], dict)[_key(items[at])] = items[at + 1]
        elif code == "ADDITEMS":
            items = self._pop(None)
            _expect(self.stack[-1], set).update(map(_key, items))
        elif code == "BUILD":
            state = self.stack.pop()
            self._build(self.stack[-1], state)
        elif code not in ("PROTO", "FRAME", "STOP"):
            result = self._result_of(code, argument)  # first, as it may change which list is on top
            self.stack.append(result)


def read(file: BinaryIO) -> Any:
    """The next object in the file, with `SavedTensor`s and `DType`s in it. Raises ValueError."""
    source: Any = _Bounded(file)
    machine = _Machine(source.left)
    try:
        for opcode, argument, _ in pickletools.genops(source):
            machine.run(opcode.name, argument)
        return machine.stack.pop()
    except (LookupError, TypeError, OverflowError) as error:
        raise ValueError("its pickle is corrupt") from error

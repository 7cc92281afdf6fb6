"""The language of the table: a case is one call of an op, with its sizes and dtype left open.

A shape is a string with a letter for each dim, or a digit for a fixed one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from op_values import ANY, BITS, COMPLEX, decode, encode, tensor

import umiak
from umiak._C import ops

SEED = 7
SMALL = {"b": 2, "n": 5, "m": 3, "k": 4, "l": 7}

# Odd, and enough for several of the 32768 elements that a thread takes at a time.
LARGE = {"b": 3, "n": 263, "m": 301, "k": 257, "l": 70001}


@dataclass
class Draw:
    """What one run of a case chooses. Without sizes, every input is 0-d."""

    dtype: str
    sizes: dict[str, int] | None
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def dims(self, letters):
        return [int(c) if c.isdigit() else (self.sizes or SMALL)[c] for c in letters]

    def shape(self, letters):
        return self.dims(letters) if self.sizes else []


@dataclass
class Input:
    values: np.ndarray
    dtype: str
    varies: bool = False  # it has a gradient, if the op has
    pinned: bool = False  # it must be row-major


def data(shape, low=-2.5, high=2.5, gap=0.0, coarse=False, pinned=False, dtype=None):
    """At least `gap` from 0. Integers span three times the range; coarse values tie often."""

    def make(draw):
        kind = dtype(draw.dtype) if dtype else draw.dtype
        values, imaginary = draw.rng.uniform(low, high, [2, *draw.shape(shape)])
        values = values + np.sign(values) * gap
        if kind == "bool":
            values = (values > 0) | (gap > 0)
        elif kind in BITS or coarse:
            values = np.rint(values if coarse else 3 * values) + 0
        elif kind in COMPLEX:
            values = values + 1j * (imaginary - (low + high) / 2)
        values = np.abs(values) if kind == "uint8" else values
        return Input(decode(encode(values, kind)), kind, not coarse, pinned)

    return make


def index(shape, into, negative=True, dtype="int64"):
    def make(draw):
        (size,) = draw.dims(into)
        values = draw.rng.integers(-size * negative, max(size, 1), draw.shape(shape))
        return Input(np.asarray(values), dtype)

    return make


def permutation(of):
    return lambda draw: Input(draw.rng.permutation(*draw.dims(of)), "int64")


def sorted_ids(count, below):
    unsorted = index(count, below, negative=False)
    return lambda draw: Input(np.sort(unsorted(draw).values, axis=None), "int32")


def offsets(segments, rows):
    """The first segment is empty."""

    def make(draw):
        count, total = draw.dims(segments + rows)
        cuts = np.sort(draw.rng.integers(0, total + 1, count + 1))
        cuts[-1], cuts[:2] = total, 0
        return Input(cuts, "int64")

    return make


def dims(letters):
    return lambda draw: draw.shape(letters)


def size(letter):
    return lambda draw: draw.dims(letter)[0]


def its_dtype(draw):
    return getattr(umiak, draw.dtype)


@dataclass(eq=False)
class Case:
    op: str
    reference: Callable  # takes the op's own arguments, with arrays for tensors
    arguments: Sequence
    takes: Sequence[str] = tuple(ANY)  # any other dtype is a TypeError
    tried: Sequence[str] = tuple(ANY)
    gives: Callable[[str], str] = lambda dtype: dtype
    differentiable: bool = True
    lod: bool = True  # whether the first input's passes on
    sized_by_data: bool = False  # so that a program cannot know the result's shape
    writes: Sequence[int] = ()  # the inputs that are its results
    large: Sequence[dict[str, int]] = (LARGE,)
    slack: float = 1
    through: Callable | None = None  # calls the op, if its inputs or results need preparing

    def draw(self, dtype, sizes=SMALL):
        draw = Draw(dtype, sizes)
        opened = (callable(item) and not hasattr(item, "in_place") for item in self.arguments)
        return [item(draw) if is_open else item for item, is_open in zip(self.arguments, opened)]

    def expect(self, drawn):
        with np.errstate(all="ignore"):
            results = self.reference(*(a.values if isinstance(a, Input) else a for a in drawn))
        return results if isinstance(results, list) else [results]

    def apply(self, arguments):
        results = (self.through or getattr(ops, self.op))(*arguments)
        if self.writes:
            return [arguments[i] for i in self.writes]
        return results if isinstance(results, list) else [results]

    def run(self, arguments):
        umiak.seed(SEED)
        return self.apply(arguments)

    def accepts(self, dtype):
        return dtype in self.takes and dtype in self.tried


def tensors(drawn, layout=tensor):
    """The drawn arguments as the op takes them."""
    return [
        (tensor if a.pinned else layout)(a.values, a.dtype) if isinstance(a, Input) else a
        for a in drawn
    ]

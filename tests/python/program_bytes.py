"""Small models written operator by operator, for what no exporter would be sure to write."""

import struct
from itertools import count

import numpy as np

from umiak import inference

VAR_TYPES = {
    "bool": 0,
    "int32": 2,
    "int64": 3,
    "float16": 4,
    "float32": 5,
    "float64": 6,
    "int8": 21,
}
RESULT_SLOTS = {"conv": "Output", "batch_norm": "Y", "quantize_linear": "Y"}


def _varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, value):
    if isinstance(value, list):
        return b"".join(_field(number, item) for item in value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    value = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _message(*values):
    """Its fields are numbered from 1."""
    return b"".join(_field(number, value) for number, value in enumerate(values, 1))


def _attribute(name, value):
    kinds = {int: (0, 3), float: (1, 4), str: (2, 5), list: (3, 6), bool: (6, 10)}
    kind, number = (8, 12) if name == "sub_block" else kinds[type(value)]
    return _message(name, kind) + _field(number, value)


def _layout(array):
    return _message(VAR_TYPES[array.dtype.name], list(array.shape))


class Model:
    """An operand is a variable's name, or an array, which becomes a weight."""

    def __init__(self):
        self.inputs, self.weights, self.blocks = [], {}, [[]]
        self._names, self._columns = (f"v{i}" for i in count()), count()
        self.block = 0

    def feed(self, value):
        self.inputs.append(value)
        return self.op("feed", X="feed", col=len(self.inputs) - 1)

    def fetch(self, *names):
        for name in names:
            self.op("fetch", "fetch", X=name, col=next(self._columns))
        return self

    def weight(self, array):
        name = next(self._names)
        self.weights[name] = array
        return name

    def op(self, kind, result=None, outputs=None, **operands):
        """Operands with a capital are inputs, and the others attributes. Gives the result."""
        result = result or next(self._names)
        slot = next((slot for part, slot in RESULT_SLOTS.items() if part in kind), "Out")
        inputs = [
            _message(name, self.weight(value) if isinstance(value, np.ndarray) else value)
            for name, value in operands.items()
            if name[0].isupper()
        ]
        attrs = [_attribute(name, value) for name, value in operands.items() if name[0].islower()]
        outputs = [_message(*pair) for pair in {slot: result, **(outputs or {})}.items()]
        self.blocks[self.block].append(_message(inputs, outputs, kind, attrs))
        return result

    def begin_branch(self, condition):
        """Operators go into the branch until `block` is 0 again."""
        self.op(
            "conditional_block",
            Cond=condition,
            sub_block=len(self.blocks),
            is_scalar_condition=True,
        )
        self.block = len(self.blocks)
        self.blocks.append([])

    def files(self, convert=np.asarray):
        weights = {name: convert(array) for name, array in sorted(self.weights.items())}
        declared = [
            _message(name, _message(7, [], _message(_layout(array))), True)
            for name, array in weights.items()
        ]
        blocks = [
            _message(index, 0 if index else -1, [] if index else declared, ops)
            for index, ops in enumerate(self.blocks)
        ]
        records = (
            struct.pack("<IQIi", 0, 0, 0, len(_layout(array))) + _layout(array) + array.tobytes()
            for array in weights.values()
        )
        return _message(blocks, [], [], _message(2006002)), b"".join(records)

    def predictor(self, optimises=True, convert=np.asarray):
        program, weights = self.files(convert)
        config = inference.Config()
        config.set_model_buffer(program, len(program), weights, len(weights))
        config.switch_ir_optim(optimises)
        return inference.create_predictor(config)

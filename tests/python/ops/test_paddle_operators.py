"""Every operator of Paddle that umiak has, by the cases in operator_cases_*.py.

CASES are (operator, inputs, attributes, result), and are appended to a program. EAGER_CASES read
their inputs' values or shapes, as only a loaded model can, so they are applied at once. A result is
that of the slot "Out", or of the one in OUTPUTS, or else a dict by slot; a slot may hold a list. A
result that is a function checks the tensor itself. REFUSALS are (error, operator, inputs,
attributes, a part of the message).
"""

import importlib
import re
from pathlib import Path

import pytest
from op_values import assert_close, dtype_of

import umiak
from umiak import _C, static
from umiak.autograd import as_list
from umiak.framework.program import apply_operator

CASES, EAGER_CASES, REFUSALS, OUTPUTS = [], [], [], {}
for path in sorted(Path(__file__).parent.glob("operator_cases_*.py")):
    family = vars(importlib.import_module(path.stem))
    CASES += family.get("CASES", [])
    EAGER_CASES += family.get("EAGER_CASES", [])
    REFUSALS += family.get("REFUSALS", [])
    OUTPUTS.update(family.get("OUTPUTS", {}))


def each(slots, function):
    return {
        slot: [function(f"{slot}{i}", item) for i, item in enumerate(as_list(held))]
        for slot, held in slots.items()
    }


def flat(slots):
    return [item for held in slots.values() for item in as_list(held)]


def in_program(name, inputs, attrs, wanted):
    program, feed = static.Program(), {}
    block = program.global_block()

    def declare(name, value):
        feed[name] = value
        return block.create_var(name, value.shape, value.dtype)

    outputs = each(wanted, lambda name, _: block.create_var(f"out_{name}"))
    block.append_op(name, each(inputs, declare), outputs, attrs)
    return static.Executor().run(program, feed, flat(outputs), return_numpy=False)


def at_once(name, inputs, attrs, wanted):
    tensors = each(inputs, lambda _, x: x if isinstance(x, umiak.Tensor) else umiak.to_tensor(x))
    outputs = each(wanted, lambda *_: umiak.empty([0]))
    return [result for _, result in apply_operator(name, tensors, outputs, attrs)]


def check(run, name, inputs, attrs, wanted):
    wanted = wanted if isinstance(wanted, dict) else {OUTPUTS.get(name, "Out"): wanted}
    results = run(name, inputs, attrs, wanted)
    assert len(results) == len(flat(wanted))
    for result, expected in zip(results, flat(wanted)):
        if callable(expected):
            assert expected(result)
            continue
        if isinstance(expected, umiak.Tensor):
            assert result.lod() == expected.lod()
            expected = expected.numpy()
        assert dtype_of(result) == expected.dtype.name
        assert_close(result, expected)


def test_every_operator_has_one_function_and_a_case():
    assert sorted({case[0] for case in CASES + EAGER_CASES}) == sorted(_C.paddle_types())


@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_operator_in_a_program(case):
    check(in_program, *case)


@pytest.mark.parametrize("case", EAGER_CASES, ids=[case[0] for case in EAGER_CASES])
def test_operator_on_real_tensors(case):
    check(at_once, *case)


@pytest.mark.parametrize(("error", "name", "inputs", "attrs", "values"), REFUSALS)
def test_refusal(error, name, inputs, attrs, values):
    with pytest.raises(error, match=f"(?=.*{name}).*{re.escape(values)}"):
        at_once(name, inputs, attrs, {OUTPUTS.get(name, "Out"): object()})


@pytest.mark.parametrize("outputs", [{"Y": 1}, {"Out": 2}])
def test_each_result_needs_one_variable(outputs):
    variables = {slot: [umiak.empty([0]) for _ in range(n)] for slot, n in outputs.items()}
    with pytest.raises(ValueError, match="its output 'Out' needs one variable"):
        apply_operator("relu", {"X": umiak.ones([2])}, variables, None)


def test_tensor_arrays_are_sliced_like_lists():
    array = _C.array_new()
    for i in range(3):
        array = _C.array_write(array, umiak.full([2], i), i, False)

    def sliced(array, start, stop, **attrs):
        attrs.update(axes=[0], starts=[start], ends=[stop])
        return at_once("slice", {"Input": array}, attrs, {"Out": 0})[0]

    (copy,) = at_once("assign", {"X": array}, {}, {"Out": 0})
    assert sliced(sliced(copy, 0, -1), -1, 9, decrease_axis=[0]).tolist() == [1, 1]
    with pytest.raises(IndexError, match="an array of 3 items"):
        sliced(array, 3, 4, decrease_axis=[0])

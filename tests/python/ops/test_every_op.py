"""Every case of op_table.py, through every way of running an op."""

from dataclasses import replace
from itertools import product

import numpy as np
import op_values
import pytest
from op_calls import SEED, SMALL, Input, tensors
from op_cases import CASES, ELEMENTWISE
from op_gradients import check_first_order, check_second_order, like, pull_back, tracked
from op_runtime import instruction_set  # noqa: F401
from op_values import ANY, REAL, assert_close, assert_identical, dtype_of, read

import umiak
from umiak import _C, runtime, static

LAYOUTS = [op_values.transposed, op_values.channels_last, op_values.stepped, op_values.backwards]
EDGES = [None, *({**SMALL, letter: size} for letter in SMALL for size in (0, 1))]


def each(wanted=lambda case: True):
    cases = list(filter(wanted, CASES))
    return pytest.mark.parametrize("case", cases, ids=[case.op for case in cases])


def dtypes_of(case, *preferred):
    """Those of the preferred dtypes that the case takes, or else one that it does."""
    return list(filter(case.accepts, preferred)) or list(filter(case.accepts, ANY))[-1:]


def places(drawn, wanted=lambda argument: True):
    return [i for i, a in enumerate(drawn) if isinstance(a, Input) and wanted(a)]


def is_data(argument):
    """As opposed to indices and offsets, which cannot be changed at will."""
    return argument.varies or argument.dtype not in ("int32", "int64")


def varying(drawn):
    return places(drawn, lambda a: a.varies and a.dtype not in op_values.BITS)


def check(case, drawn, arguments):
    results, expected = case.run(arguments), case.expect(drawn)
    assert len(results) == len(expected)
    for result, values in zip(results, expected):
        assert_close(result, values, 1 if dtype_of(result).endswith("16") else case.slack)
    return results


def is_valid(case, drawn):
    try:
        case.expect(drawn)
    except (ValueError, IndexError):
        return False
    return True


def test_every_op_has_a_case():
    assert {case.op for case in CASES} == {name for name in vars(_C.ops) if name[0] != "_"}


@each()
def test_dtypes(case):
    for dtype in case.tried:
        drawn = case.draw(dtype)
        if dtype in case.takes:
            assert dtype_of(check(case, drawn, tensors(drawn))[0]) == case.gives(dtype)
        else:
            with pytest.raises(TypeError, match=f"{case.op}: .*{dtype}"):
                case.run(tensors(drawn))


@each(lambda case: places(case.draw("float32")))
def test_strided_inputs(case):
    for dtype in dtypes_of(case, "int8", "float16", "float32", "float64", "complex128"):
        drawn = case.draw(dtype, {**SMALL, "n": 19, "m": 11, "k": 9})
        for layout in LAYOUTS:
            check(case, drawn, tensors(drawn, layout))
        for i, axis in product(set(places(drawn, is_data)) - set(case.writes), (0, -1)):
            values = np.broadcast_to(drawn[i].values.take([0], axis), drawn[i].values.shape)
            changed = [*drawn[:i], replace(drawn[i], values=values), *drawn[i + 1 :]]
            arguments = tensors(changed)
            arguments[i] = op_values.broadcast(values, drawn[i].dtype)
            check(case, changed, arguments)


@each()
def test_0d_empty_and_single_inputs(case):
    for dtype in dtypes_of(case, "int32", "float32"):
        for sizes in EDGES:
            drawn = case.draw(dtype, sizes)
            if is_valid(case, drawn):
                check(case, drawn, tensors(drawn))
            else:
                with pytest.raises((ValueError, IndexError), match=r"\) \w+: "):
                    case.run(tensors(drawn))


def run_as_program(case, arguments, unknown=lambda axis, dim: False):
    """Gives the variables and their values. What the op writes lives in the scope."""
    program, scope, feed = static.Program(), static.Scope(), {}

    def declare(name, x, persists=False):
        if isinstance(x, list):
            return [declare(f"{name}_{k}", item) for k, item in enumerate(x)]
        if not isinstance(x, umiak.Tensor):
            return x
        if persists:
            _C.scope_set(scope._handle, name, x)
            return program.global_block().create_var(name, x.shape, x.dtype, persistable=True)
        feed[name] = x
        shape = [-1 if unknown(axis, dim) else dim for axis, dim in enumerate(x.shape)]
        return static.data(name, shape, x.dtype, x.lod_level)

    umiak.enable_static()
    try:
        with static.program_guard(program):
            symbols = [declare(f"x{i}", x, i in case.writes) for i, x in enumerate(arguments)]
            variables = case.apply(symbols)
    finally:
        umiak.disable_static()
    umiak.seed(SEED)
    results = static.Executor().run(program, feed, variables, scope=scope, return_numpy=False)
    return variables, results


def assert_describes(variables, results):
    for variable, result in zip(variables, results):
        assert (variable.dtype, variable.ndim) == (result.dtype, result.ndim)
        assert all(a in (b, -1) for a, b in zip(variable.shape, result.shape))


@each()
def test_static_equals_eager(case):
    unknowns = [
        lambda axis, dim: False,
        lambda axis, dim: axis == 0 and dim > 1,
        lambda _, dim: dim > 1,
    ]
    for dtype in dtypes_of(case, "int32", "float32"):
        drawn = case.draw(dtype)
        expected = case.run(tensors(drawn))
        for unknown in unknowns:
            variables, results = run_as_program(case, tensors(drawn), unknown)
            assert_identical(results, expected)
            assert_describes(variables, expected)
            if unknown is unknowns[0] and not case.sized_by_data:
                assert [v.shape for v in variables] == [result.shape for result in expected]


def as_tensor(number):
    return umiak.to_tensor(np.array(number))


def each_number_as_a_tensor(drawn):
    for i, argument in enumerate(drawn):
        if type(argument) in (int, float):
            yield [*drawn[:i], as_tensor(argument), *drawn[i + 1 :]]
        for k, item in enumerate(argument if isinstance(argument, list) else []):
            yield [
                *drawn[:i],
                [*argument[:k], as_tensor(item), *argument[k + 1 :]],
                *drawn[i + 1 :],
            ]


@each(lambda case: case not in ELEMENTWISE and any(each_number_as_a_tensor(case.draw("float32"))))
def test_attributes_that_are_fed(case):
    drawn = case.draw(dtypes_of(case, "float32")[0])
    expected = case.run(tensors(drawn))
    for arguments in map(tensors, each_number_as_a_tensor(drawn)):
        try:
            variables, results = run_as_program(case, arguments)
        except ValueError as error:
            assert "must be known when the program is built" in str(error)
        else:
            assert_identical(results, expected)
            assert_describes(variables, expected)


@each(lambda case: case in ELEMENTWISE and case.lod and callable(case.arguments[0]))
def test_in_place(case):
    for dtype in dtypes_of(case, "int16", "float16", "float32"):
        drawn = case.draw(dtype, {**SMALL, "n": 37, "m": 41})
        (expected,) = case.run(tensors(drawn))
        if (dtype_of(expected), expected.shape) == (drawn[0].dtype, list(drawn[0].values.shape)):
            for layout in (op_values.tensor, *LAYOUTS):
                arguments = tensors(drawn, layout)
                getattr(_C.ops, case.op).in_place(*arguments)
                assert_identical(arguments[:1], [expected])


@each(lambda case: places(case.draw("float32")) and not case.writes)
def test_lod(case):
    drawn = case.draw(dtypes_of(case, "float32")[0])
    arguments, first = tensors(drawn), places(drawn)[0]
    lod = [[0, 1, 3], [0, 0, 1, len(drawn[first].values)]]
    x = arguments[first] = umiak.ragged.from_offsets(arguments[first], lod).detach()
    passes = case.lod or first > 0
    for result in case.run(arguments) + run_as_program(case, arguments)[1]:
        assert result.lod() == (lod if passes else [])
    if case.differentiable and first in varying(drawn):
        tracked([x])
        outputs = case.run(arguments)
        assert outputs[0].lod() == (lod if passes else [])
        assert pull_back(outputs, [x], like(outputs, 0))[0].lod() == lod


def as_function(case, drawn, layout=op_values.tensor):
    """The op as a function of its varying inputs, and those inputs."""
    arguments, chosen = tensors(drawn, layout), varying(drawn)

    def function(inputs):
        given = dict(zip(chosen, inputs))
        return case.run([given.get(i, argument) for i, argument in enumerate(arguments)])

    return function, [arguments[i].detach() for i in chosen]


@pytest.mark.parametrize("check_order", [check_first_order, check_second_order], ids=["1st", "2nd"])
@each(lambda case: case.differentiable)
def test_finite_differences(case, check_order):
    for dtype in dtypes_of(case, "float64", "complex128"):
        check_order(*as_function(case, case.draw(dtype), op_values.backwards))
    for sizes in EDGES:
        drawn = case.draw(dtypes_of(case, "float64")[0], sizes)
        if is_valid(case, drawn) and all(np.isfinite(x).all() for x in case.expect(drawn)):
            check_order(*as_function(case, drawn))


def gradients(case, drawn, layout=op_values.tensor):
    function, inputs = as_function(case, drawn, layout)
    outputs = function(tracked(inputs))
    return pull_back(outputs, inputs, like(outputs, 0))


@each(lambda case: case.differentiable)
def test_gradients_of_channels_last_inputs(case):
    drawn = case.draw(dtypes_of(case, "float64")[0])
    strided = gradients(case, drawn, op_values.channels_last)
    for grad, expected in zip(strided, gradients(case, drawn)):
        assert_close(grad, read(expected), slack=4 * case.slack)


@each(lambda case: case.differentiable)
def test_narrow_gradients_follow_float64(case):
    for dtype in filter(case.accepts, REAL[:-1]):
        drawn = case.draw(dtype)
        wide = list(drawn)
        for i in places(drawn, lambda a: a.dtype in REAL):
            wide[i] = replace(drawn[i], dtype="float64")
        for grad, expected in zip(gradients(case, drawn), gradients(case, wide)):
            assert dtype_of(grad) == dtype
            assert_close(grad, read(expected), slack=4)


@each(lambda case: not case.differentiable and case.op != "cast")
def test_discrete_ops_record_nothing(case):
    arguments = tensors(case.draw(dtypes_of(case, "float32")[0]))
    tracked(
        [a for i, a in enumerate(arguments) if isinstance(a, umiak.Tensor) and i not in case.writes]
    )
    assert all(result.stop_gradient for result in case.run(arguments))


@each()
@pytest.mark.usefixtures("instruction_set")
def test_large_inputs_at_any_thread_count(case):
    for sizes in case.large:
        for dtype in dtypes_of(case, "float32", "float64"):
            drawn = case.draw(dtype, sizes)
            differentiates = case.differentiable and dtype == "float32"
            runtime.set_num_threads(1)
            alone = check(case, drawn, tensors(drawn))
            alone += gradients(case, drawn) if differentiates else []
            runtime.set_num_threads(2)
            shared = case.run(tensors(drawn))
            shared += gradients(case, drawn) if differentiates else []
            assert_identical(shared, alone)

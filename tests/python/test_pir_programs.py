"""Paddle 3's JSON programs: what their ops come to, and what is refused."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from umiak import inference

X = np.float32([[1, -2, 3], [-4, 5, -6]])


def tensor(*dims, dtype="f32"):
    return {"#": "0.t_dtensor", "D": [{"#": f"0.t_{dtype}"}, dims, "NCHW", [], 0]}


MATRIX, INDEX, FLAG = tensor(-1, 3), tensor(dtype="i64"), tensor(dtype="bool")


def tagged(name, value):
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [tagged("", item) for item in value]}
    tags = {bool: "0.a_bool", int: "0.a_i64", float: "0.a_f64", str: "0.a_str"}
    return {"#": "1.a_dtype" if name == "dtype" else tags[type(value)], "D": value}


def region(*ops, args=()):
    return {"blocks": [{"args": [{"#": i, "TT": t} for i, t in dict(args).items()], "ops": ops}]}


def op(kind, operands=(), results=(), regions=(), **attrs):
    return {
        "#": kind if "." in kind else f"1.{kind}",
        "A": [{"N": name, "AT": tagged(name, value)} for name, value in attrs.items()],
        "I": [{"%": i} for i in operands],
        "O": [{"%": i, "TT": t} for i, t in dict(results).items()],
        "regions": regions,
    }


def index(result, value):
    return op("full", [], {result: INDEX}, shape=[], value=float(value), dtype="int64")


def indices(result, *values):
    kind = tensor(len(values), dtype="i64")
    return op("full_int_array", [], {result: kind}, value=list(values), dtype="int64")


def listing(*types):
    return {"#": "0.t_vec", "D": types}


@pytest.fixture
def run(tmp_path):
    """Runs ops on X, which is value 1, and gives the values that are asked for."""

    def run(ops, *fetched, version=4):
        ends = [
            op("fetch", [v], {900 + i: MATRIX}, name=f"y{i}", col=i) for i, v in enumerate(fetched)
        ]
        program = {"regions": [region(op("data", [], {1: MATRIX}, name="x"), *ops, *ends)]}
        header = {"magic": "pir", "trainable": True, "version": version}
        path = tmp_path / "model.json"
        path.write_text(json.dumps({"base_code": header, "program": program}))
        predictor = inference.create_predictor(inference.Config(str(path), str(tmp_path / "none")))
        predictor.get_input_handle("x").copy_from_cpu(X)
        predictor.run()
        return [predictor.get_output_handle(f"y{i}").copy_to_cpu() for i in range(len(fetched))]

    return run


def test_constant_operands_keep_all_64_bits(run):
    ops = [indices(2, 1), indices(3, 2**63 - 1), op("slice", [1, 2, 3], {4: MATRIX}, axes=[1])]
    part, end = run(ops, 4, 3)
    assert_array_equal(part, X[:, 1:])
    assert end.tolist() == [2**63 - 1]


def test_a_float_that_json_lacks(run):
    value = {"#": "0.a_f64", "VD": "-INF"}
    (y,) = run([op("full", [], {2: tensor(2)}, shape=[2], value=value, dtype="float32")], 2)
    assert_array_equal(y, [-np.inf, -np.inf])


def test_a_list_of_computed_dims(run):
    ops = [
        op("numel", [1], {2: INDEX}),
        index(3, 1),
        op("0.combine", [2, 3], {4: listing(INDEX, INDEX)}),
        op("reshape", [1, 4], {5: tensor(-1, 1)}),
    ]
    assert_array_equal(run(ops, 5)[0], X.reshape(6, 1))


def test_a_computed_vector_goes_to_a_slot_that_takes_its_items(run):
    parts = listing(tensor(-1, -1), tensor(-1, -1))
    ops = [
        indices(2, -1, 2),
        op("abs", [2], {3: tensor(2, dtype="i64")}),
        index(4, 1),
        op("split", [1, 3, 4], {5: parts}),
        op("0.split", [5], {6: MATRIX, 7: MATRIX}),
    ]
    left, right = run(ops, 6, 7)
    assert_array_equal(left, X[:, :1])
    assert_array_equal(right, X[:, 1:])


def test_an_operand_that_early_releases_kept_as_an_attribute(run):
    (y,) = run([op("mean", [1], {2: tensor(3)}, axis=[0], keepdim=False)], 2, version=1)
    assert_array_equal(y, X.mean(0))


def test_a_constant_that_is_changed_in_place_is_read_by_its_old_id(run):
    ops = [
        index(2, 0),
        op("increment_", [2], {3: INDEX}, value=1.0),
        op("cumsum", [1, 2], {4: MATRIX}),
    ]
    assert_array_equal(run(ops, 4)[0], X.cumsum(1))


def test_a_loop_swaps_its_values_and_fills_an_outer_array(run):
    array = {"#": "1.t_dense_tensor_array", "D": [{"#": "0.t_f32"}, [-1, 3], "NCHW"]}
    body = region(
        op("array_write_", [2, -2, -1], {10: array}),
        op("add", [-1, 4], {11: INDEX}),
        op("less_than", [11, 5], {12: FLAG}),
        op("2.yield", [12, 11, -3, -2]),
        args={-1: INDEX, -2: MATRIX, -3: MATRIX},
    )
    ops = [
        op("create_array", [], {2: array}, dtype="float32"),
        *(index(3, 0), index(4, 1), index(5, 3)),
        op("less_than", [3, 5], {6: FLAG}),
        op("relu", [1], {7: MATRIX}),
        op("while", [6, 3, 1, 7], {20: INDEX, 21: MATRIX, 22: MATRIX}, [body]),
        op("array_to_tensor", [2], {23: MATRIX, 24: tensor(-1, dtype="i32")}, use_stack=True),
    ]
    rounds, last, start = run(ops, 23, 21, 3)
    assert_array_equal(rounds, [X, X.clip(0), X])
    assert_array_equal(last, X.clip(0))
    assert start == 0


def branches(limit):
    then = region(op("relu", [1], {5: MATRIX}), op("2.yield", [5]))
    return [
        op("numel", [1], {2: INDEX}),
        index(3, limit),
        op("less_than", [2, 3], {4: FLAG}),
        op("if", [4], {6: MATRIX}, [then, region(op("2.yield", [1]))]),
    ]


@pytest.mark.parametrize(("limit", "expected"), [(7, X.clip(0)), (6, X)])
def test_a_branch(run, limit, expected):
    assert_array_equal(run(branches(limit), 6)[0], expected)


def test_unknown_ops_and_settings_are_all_listed(run):
    ops = [
        op("conjure", [1], {2: MATRIX}),
        op("cumprod", [2], {3: MATRIX}, dim=0, reverse=True),
        op("3.custom", [3], {4: MATRIX}),
    ]
    with pytest.raises(NotImplementedError, match=r"3\.custom, pd_op\.conjure, pd_op\.cumprod"):
        run(ops, 4)


def test_a_long_list_of_unknown_ops_is_whole(run):
    names = [f"conjure_{i:04}" for i in range(1000)]
    with pytest.raises(NotImplementedError, match=r"model\.json: umiak lacks") as refusal:
        run([op(name, [1], {i: MATRIX}) for i, name in enumerate(names, 1000)], 1)
    assert str(refusal.value).endswith(", ".join(f"pd_op.{name}" for name in names))


def test_a_newer_version_is_refused(run):
    with pytest.raises(NotImplementedError, match="version is 5"):
        run([], 1, version=5)


@pytest.mark.parametrize(
    ("ops", "cause"),
    [
        ([op("relu", [7], {2: MATRIX})], "value 7 is never defined"),
        ([op("relu", [2], {2: MATRIX})], "value 2 is used before"),
        ([op("relu", [1], {1: MATRIX})], "value 1 is defined twice"),
        ([*branches(0), op("relu", [5], {9: MATRIX})], "value 5 is used outside its region"),
        ([op("relu", [1, 1], {2: MATRIX})], "relu: it cannot have 2 operands"),
        ([op("add", [1, 0], {2: MATRIX})], "add: it lacks its operand 'Y'"),
        ([op("relu", [1])], "lacks its result"),
        ([op("relu", [1], {2: MATRIX, 3: MATRIX})], "cannot have 2 results"),
        ([op("stack", [1], {2: MATRIX})], "must be a list"),
        ([op("0.split", [1], {2: MATRIX})], "not a list"),
        ([op("cast", [1], {2: MATRIX}, dtype="float8_e5m2")], "float8_e5m2"),
        ([op("if", [1], {2: MATRIX}, [region(), region()])], "yields 0 values, not 1"),
        ([op("2.yield")], "can only end a region"),
    ],
)
def test_a_malformed_program_is_refused(run, ops, cause):
    with pytest.raises(ValueError, match=rf"model\.json.*{cause}"):
        run(ops, 1)

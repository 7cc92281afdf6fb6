"""Every case of op_table.py on an accelerator, against the CPU. Each variant of a kernel has to be
compiled, so the whole is slow until the driver has cached them."""

import op_values
import pytest
from op_calls import SMALL, tensors
from op_gradients import like, pull_back, tracked
from op_values import assert_close, dtype_of, read
from test_every_op import EDGES, LAYOUTS, dtypes_of, each, is_valid, places, varying

from devices import chosen, moved
from umiak import _C
from umiak.device import counters

pytestmark = pytest.mark.slow


# What a device leaves to the CPU, as docs/gpu.md lists it.
ON_THE_HOST = """
    anchor_generator beam_search beam_search_decode cholesky chunk_eval ctc_align density_prior_box
    edit_distance eig eigh eigvals eigvalsh generate_proposals lu matrix_nms multiclass_nms nms
    prior_box qr randperm svd svdvals swap_rows triangular_solve
""".split()  # noqa: SIM905


def placed(drawn, device, layout):
    """The layouts make views, so they have to start from a tensor that is there already."""
    plain = op_values.tensor
    op_values.tensor = lambda values, dtype: moved(plain(values, dtype), device)
    try:
        return moved(tensors(drawn, layout or op_values.tensor), device)
    finally:
        op_values.tensor = plain


def outcome(case, drawn, device, layout, differentiates):
    with chosen(device):
        arguments = placed(drawn, device, layout)
        inputs = [arguments[i].detach() for i in varying(drawn)] if differentiates else []
        for place, tensor in zip(varying(drawn), tracked(inputs)):
            arguments[place] = tensor
        results = case.run(arguments)
        if inputs:
            results = [*results, *pull_back(results, inputs, moved(like(results, 0), device))]
    return results


def compare(case, drawn, device, layout=None, differentiates=False):
    expected = outcome(case, drawn, "cpu", layout, differentiates)
    before = counters()
    results = outcome(case, drawn, device, layout, differentiates)
    is_complex = any(dtype_of(x).startswith("complex") for x in results) or "complex" in repr(drawn)
    assert is_complex or (counters() - before).last_fallback in (None, *ON_THE_HOST)
    assert len(results) == len(expected)
    for result, reference in zip(results, expected):
        assert (result.dtype, result.lod()) == (reference.dtype, reference.lod())
        assert _C.device_of(result) == ("cpu" if case.op == "shape" else device)
        slack = 4 if dtype_of(result).endswith("16") else 4 * case.slack
        assert_close(result, read(reference), slack)


@each()
def test_float32_and_its_gradients(case, device):
    drawn = case.draw(dtypes_of(case, "float32")[0])
    compare(case, drawn, device, differentiates=case.differentiable)


@each()
def test_other_dtypes(case, device):
    for dtype in filter(case.accepts, case.tried):
        is_real = dtype in op_values.REAL
        compare(case, case.draw(dtype), device, differentiates=case.differentiable and is_real)


@each(lambda case: places(case.draw("float32")))
def test_strided_inputs(case, device):
    drawn = case.draw(dtypes_of(case, "float32")[0], {**SMALL, "n": 19, "m": 11, "k": 9})
    for layout in LAYOUTS:
        compare(case, drawn, device, layout)


@each()
def test_0d_empty_and_single_inputs(case, device):
    for sizes in EDGES:
        drawn = case.draw(dtypes_of(case, "float32")[0], sizes)
        if is_valid(case, drawn):
            compare(case, drawn, device)


@each(lambda case: case.large)
def test_large_inputs(case, device):
    for sizes in case.large:
        drawn = case.draw(dtypes_of(case, "float32")[0], sizes)
        compare(case, drawn, device, differentiates=case.differentiable)

import math

import pytest

import umiak
from umiak.tensor import printing


def body(x):
    return [line[len("Tensor(") :] for line in repr(x)[:-1].splitlines()[1:]]


def test_the_whole_text():
    assert str(umiak.to_tensor([[1, -2.5]], stop_gradient=False)) == (
        "Tensor(shape=[1, 2], dtype=float32, place=Place(cpu), stop_gradient=False,\n"
        "       [[ 1.        , -2.50000000]])"
    )


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (3, ["3"]),
        ([], ["[]"]),
        ([True, False], ["[True , False]"]),
        ([-math.inf, 1, math.nan], ["[-inf.,  1.  ,  nan ]"]),
        ([-0.0, 1], ["[-0., 1. ]"]),
        ([1 + 2j, -2 - 1j], ["[ (1.00000000+2.00000000j), (-2.00000000-1.00000000j)]"]),
        ([[[1], [20]], [[3], [4]]], ["[[[1 ],", "  [20]],", "", " [[3 ],", "  [4 ]]]"]),
        (list(range(1001)), ["[0   , 1   , 2   , ..., 998 , 999 , 1000]"]),
    ],
)
def test_elements(data, lines):
    assert body(umiak.to_tensor(data)) == lines


def test_options(monkeypatch):
    monkeypatch.setattr(printing, "_options", dict(printing._options))
    umiak.set_printoptions(precision=1, threshold=3, edgeitems=1, sci_mode=True)
    assert body(umiak.arange(1.0, 21.0)) == ["[1.0e+00, ..., 2.0e+01]"]
    umiak.set_printoptions(threshold=9, linewidth=14)
    assert body(umiak.arange(4)) == ["[0, 1,", " 2, 3]"]


def test_a_number_takes_a_format():
    assert f"{umiak.to_tensor(0.5)} {umiak.to_tensor([0.25]):.1%}" == "0.5 25.0%"


def test_other_kinds_of_tensor():
    assert "lengths=[[1, 2]]" in repr(umiak.ragged.from_sequences([[1], [2, 3]]))
    assert repr(umiak.nn.Linear(1, 1).bias).startswith("Parameter containing:\nTensor(shape=[1]")
    assert "name=x, shape=[-1, 2]" in repr(umiak.fluid.data("x", [None, 2]))

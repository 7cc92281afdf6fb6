import numpy as np
import pytest

from agreement import DisagreementError, check

REFERENCE = np.array([[1.0, -2.0], [0.0, 4.0]], np.float32)


def test_rounding_is_accepted_even_next_to_zero():
    check("row", [REFERENCE + np.float32(1e-5)], [REFERENCE])


@pytest.mark.parametrize("value", [0.01, np.nan, np.inf])
def test_one_wrong_value_is_named(value):
    wrong = REFERENCE.copy()
    wrong[1, 0] = value
    with pytest.raises(
        DisagreementError, match=rf"row: output 1 has {value} against 0 at \[1, 0\]"
    ):
        check("row", [REFERENCE, wrong], [REFERENCE, REFERENCE])


def test_tolerance_follows_the_scale_of_the_output():
    with pytest.raises(DisagreementError):
        check("row", [REFERENCE * np.float32(2e-9)], [REFERENCE * np.float32(1e-9)])


@pytest.mark.parametrize("loss", [2.001, np.inf])
def test_losses_are_compared(loss):
    with pytest.raises(DisagreementError):
        check("row", [np.array(2.0, np.float32)], [np.array(loss, np.float32)])


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([], "0 outputs against 1"),
        ([REFERENCE[None]], r"float32\[1, 2, 2\] against float32\[2, 2\]"),
        ([REFERENCE.astype(np.float64)], "float64"),
    ],
)
def test_count_shape_and_dtype_must_match(outputs, message):
    with pytest.raises(DisagreementError, match=message):
        check("row", outputs, [REFERENCE])

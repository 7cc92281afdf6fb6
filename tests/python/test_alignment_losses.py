"""The gradients and options of the CTC and transducer losses. ops/cases_alignment.py has their
values."""

import numpy as np
import pytest

import umiak
from checks import check, close, leaf, noise
from umiak import nn
from umiak.nn.functional import ctc_loss, rnnt_loss

LABELS, FRAMES, COUNTS = np.int32([[1, 1, 2], [3, 2, 0], [0, 0, 0]]), [6, 4, 2], [3, 2, 0]
LOGITS, JOINT = noise(6, 3, 4), noise(3, 6, 4, 4)


def apply(loss, x, labels=LABELS, frames=FRAMES, counts=COUNTS, **options):
    return loss(x, *map(umiak.to_tensor, (labels, frames, counts)), **options)


def gradient(loss, values, **options):
    x = leaf(values, "float64")
    apply(loss, x, **options).backward()
    return x.grad.numpy()


@pytest.mark.parametrize(
    ("loss", "values"), [(nn.CTCLoss(), LOGITS), (nn.RNNTLoss(fastemit_lambda=0), JOINT)]
)
def test_finite_differences(loss, values):
    step = 1e-6 * noise(*values.shape, seed=1).astype("float64")
    ahead, behind = (apply(loss, umiak.to_tensor(values + s)).item() for s in (step, -step))
    assert np.vdot(gradient(loss, values), step) == pytest.approx((ahead - behind) / 2, rel=1e-6)


def test_the_mean_is_over_labels_then_sequences(evaluate):
    each = apply(ctc_loss, umiak.to_tensor(LOGITS), reduction="none").numpy()
    close(evaluate(nn.CTCLoss(), LOGITS, LABELS, FRAMES, COUNTS), np.mean(each / [3, 2, 1]))


def test_options_that_scale_only_the_gradient():
    plain = gradient(ctc_loss, LOGITS)
    close(gradient(ctc_loss, LOGITS, norm_by_times=True), plain / np.reshape(FRAMES, (3, 1)))
    plain = gradient(rnnt_loss, JOINT, fastemit_lambda=0)
    close(gradient(rnnt_loss, JOINT, fastemit_lambda=1), plain * [1, 2, 2, 2])


def test_too_few_frames_give_no_loss_and_no_gradient():
    assert apply(ctc_loss, leaf(LOGITS), frames=[3, 4, 2], reduction="none")[0] == 0
    assert not gradient(ctc_loss, LOGITS, frames=[3, 4, 2])[:, 0].any()


def test_an_impossible_label():
    logits = np.where(np.arange(4) == 3, -np.inf, LOGITS)
    assert apply(ctc_loss, leaf(logits), reduction="none")[1] == np.inf
    assert apply(ctc_loss, leaf(logits), reduction="none", zero_infinity=True)[1] == 0
    assert np.isfinite(gradient(ctc_loss, logits, zero_infinity=True)).all()


def test_a_long_sequence_does_not_underflow():
    loss = apply(ctc_loss, umiak.zeros([4000, 1, 2]), [[1]], [4000], [1])
    check(loss, 4000 * np.log(2) - np.log(4000 * 4001 / 2), tolerance=1e-6)


def test_a_second_derivative_is_refused():
    x = leaf(LOGITS)
    (first,) = umiak.grad(apply(ctc_loss, x), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        first.square().sum().backward()


@pytest.mark.parametrize(("loss", "values"), [(ctc_loss, LOGITS), (rnnt_loss, JOINT)])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": [7, 1, 1]}, "an input length"),
        ({"counts": [4, 0, 0]}, "a label length"),
        ({"counts": [1, 1]}, "a batch of 3"),
        ({"labels": LABELS + 1}, "a label must be from 0 to 3, not 4"),
        ({"blank": 4}, "the blank 4"),
    ],
)
def test_refusals(loss, values, options, message):
    with pytest.raises(ValueError, match=message):
        apply(loss, umiak.to_tensor(values), **options)

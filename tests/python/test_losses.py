import numpy as np
import pytest

import umiak
from checks import check, close, leaf, noise
from umiak.nn import CrossEntropyLoss
from umiak.nn.functional import cross_entropy

LOGITS, LABELS, WEIGHT = noise(3, 4), np.array([1, 0, 3]), np.float32([1, 2, 3, 4])
CHANCES = np.exp(LOGITS) / np.exp(LOGITS).sum(1, keepdims=True)
HOT = np.eye(4, dtype="float32")[LABELS]
SMOOTH = HOT * 0.8 + 0.05
LOSSES, SMOOTH_LOSSES = (-(target * np.log(CHANCES)).sum(1) for target in (HOT, SMOOTH))


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (LABELS, {}, LOSSES.mean()),
        (LABELS.astype("int32"), {"reduction": "sum"}, LOSSES.sum()),
        (LABELS, {"reduction": "none"}, LOSSES),
        (LABELS[:, None], {"reduction": "none"}, LOSSES[:, None]),
        (LABELS, {"ignore_index": 0}, LOSSES[::2].mean()),
        ([0, 0, 0], {"ignore_index": 0}, 0),
        ([1, -100, 3], {}, LOSSES[::2].sum() / 3),  # Paddle counts it if the index is negative
        (LABELS, {"weight": WEIGHT}, np.average(LOSSES, weights=[2, 1, 4])),
        ([1, -100, 3], {"weight": WEIGHT}, np.average(LOSSES, weights=[2, 0, 4])),
        (LABELS, {"label_smoothing": 0.2}, SMOOTH_LOSSES.mean()),
        (LABELS, {"label_smoothing": 0.2, "ignore_index": 0}, SMOOTH_LOSSES[::2].mean()),
        (HOT, {"label_smoothing": 0.2}, SMOOTH_LOSSES.mean()),
        (SMOOTH, {"soft_label": True, "reduction": "none"}, SMOOTH_LOSSES[:, None]),
        (
            SMOOTH,
            {"soft_label": True, "weight": WEIGHT},
            np.average(SMOOTH_LOSSES, weights=SMOOTH @ WEIGHT),
        ),
    ],
)
@pytest.mark.parametrize("use_softmax", [True, False])
def test_options(evaluate, labels, options, expected, use_softmax):
    weight = umiak.to_tensor(WEIGHT) if "weight" in options else None
    loss = CrossEntropyLoss(**{**options, "weight": weight}, use_softmax=use_softmax)
    close(evaluate(loss, LOGITS if use_softmax else CHANCES, labels), expected)


def test_another_axis(evaluate):
    losses = evaluate(CrossEntropyLoss(axis=0, reduction="none"), LOGITS.T, LABELS[None])
    close(losses, LOSSES[None])


@pytest.mark.parametrize(("smoothing", "target"), [(0, HOT), (0.2, SMOOTH)])
def test_the_gradient(smoothing, target):
    x = leaf(LOGITS)
    cross_entropy(x, umiak.to_tensor(LABELS), label_smoothing=smoothing).backward()
    close(x.grad, (CHANCES - target) / 3)


def test_a_masked_class_costs_nothing_and_a_nan_shows():
    logits, target = umiak.to_tensor([[0, -np.inf], [0, np.nan]]), umiak.to_tensor([[1.0, 0]] * 2)
    check(cross_entropy(logits, target, soft_label=True, reduction="none"), [[0], [np.nan]])


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0, 1], {}, r"\[2\]"),
        (LABELS, {"reduction": "avg"}, "avg"),
        (LABELS, {"weight": umiak.ones([3])}, "4 classes"),
        (LABELS, {"label_smoothing": 2}, "label_smoothing"),
        (LABELS, {"label_smoothing": -0.1}, "label_smoothing"),
        (HOT, {"soft_label": True, "ignore_index": 1}, "ignore_index"),
    ],
)
def test_refusals(labels, options, message):
    with pytest.raises(ValueError, match=f"cross_entropy.*{message}"):
        cross_entropy(umiak.to_tensor(LOGITS), umiak.to_tensor(labels), **options)


def test_a_label_that_is_no_class():
    with pytest.raises(IndexError, match="label 4 is not one of 4 classes"):
        cross_entropy(umiak.to_tensor(LOGITS), umiak.to_tensor([0, 4, 0]))

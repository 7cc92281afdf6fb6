"""Each loss and distance against its formula. test_losses.py has cross entropy."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax

import umiak
from checks import check, close, leaf, noise, run, variable
from umiak import nn
from umiak.nn import functional as F

X, Y, Z = (noise(5, 4, seed=seed) for seed in range(3))
P, Q, SIGNS = expit(X), expit(Y), np.sign(Y)
LABELS, WEIGHT = np.array([1, 0, 3, 3, 2]), np.float32([1, 2, 3, 4])
HOT, ERROR = np.eye(4, dtype="float32")[LABELS], abs(X - Y)
OWN, BCE = (X * HOT).sum(1), -Q * np.log(P) - (1 - Q) * np.log(1 - P)
COSINES = (X * Y).sum(1) / np.linalg.norm(X, axis=1) / np.linalg.norm(Y, axis=1)
LISTS = np.array([[1, 3, -1, 0], [-1, 1, 1, 1], [0, 1, 2, 3], [2, -1, 0, 0], [3, 0, 1, -1]])


def relu(x):
    return np.maximum(x, 0)


def distance(a, b, p=2):
    return np.linalg.norm(a - b + 1e-6, p, 1)


def multi_label_margin(row, right):
    return sum(relu(1 - row[i] + row[j]) for i in right for j in range(4) if j not in right) / 4


def unreduced(layer, **options):
    tensors = {k: umiak.to_tensor(v) for k, v in options.items() if isinstance(v, np.ndarray)}
    return layer(**{**options, **tensors}, reduction="none")


# fmt: off
ROW_WISE = [
    (unreduced(nn.L1Loss), [X, Y], ERROR),
    (unreduced(nn.MSELoss), [X, Y], ERROR**2),
    (unreduced(nn.SmoothL1Loss, delta=0.5, is_huber=False), [X, Y],
     np.where(ERROR < 0.5, ERROR**2, ERROR - 0.25)),
    (unreduced(nn.BCELoss, weight=WEIGHT), [P, Q], BCE * WEIGHT),
    (unreduced(nn.BCEWithLogitsLoss, pos_weight=WEIGHT), [X, Q],
     BCE - (WEIGHT - 1) * Q * np.log(P)),
    (lambda p, q: F.log_loss(p, q, 0.1), [P, Q], -Q * np.log(P + 0.1) - (1 - Q) * np.log(1.1 - P)),
    (lambda x, y: F.sigmoid_focal_loss(x, y, reduction="none"), [X, HOT],
     -np.where(HOT, 0.25 * (1 - P) ** 2 * np.log(P), 0.75 * P**2 * np.log(1 - P))),
    (unreduced(nn.MultiLabelSoftMarginLoss, weight=WEIGHT), [X, Q], (BCE * WEIGHT).mean(1)),
    (unreduced(nn.SoftMarginLoss), [X, SIGNS], np.log1p(np.exp(-X * SIGNS))),
    (unreduced(nn.KLDivLoss), [X, Q * HOT], HOT * Q * (np.log(Q) - X)),
    (unreduced(nn.KLDivLoss, log_target=True), [X, Y], np.exp(Y) * (Y - X)),
    (unreduced(nn.PoissonNLLLoss, full=True), [X, 3 * HOT],
     np.exp(X) + HOT * (3 * np.log(3) - 3 + np.log(6 * np.pi) / 2 - 3 * X)),
    (unreduced(nn.GaussianNLLLoss, full=True), [X, Y, P[:, 0]],
     (np.log(2 * np.pi * P[:, :1]) + ERROR**2 / P[:, :1]) / 2),
    (unreduced(nn.NLLLoss, weight=WEIGHT, ignore_index=0), [X, LABELS], -OWN * [2, 0, 4, 4, 3]),
    (unreduced(nn.CrossEntropyLoss, label_smoothing=0.2), [X, LABELS],
     -((HOT * 0.8 + 0.05) * log_softmax(X, 1)).sum(1, keepdims=True)),
    (F.softmax_with_cross_entropy, [X, LABELS], -(HOT * log_softmax(X, 1)).sum(1, keepdims=True)),
    (unreduced(nn.MarginRankingLoss, margin=0.5), [X, Z, SIGNS], relu(0.5 - SIGNS * (X - Z))),
    (unreduced(nn.HingeEmbeddingLoss), [X, SIGNS], np.where(SIGNS > 0, X, relu(1 - X))),
    (unreduced(nn.CosineEmbeddingLoss, margin=-0.5), [X, Y, SIGNS[:, 0]],
     np.where(SIGNS[:, 0] > 0, 1 - COSINES, relu(COSINES + 0.5))),
    (unreduced(nn.TripletMarginLoss, p=1, swap=True), [X, Y, Z],
     relu(1 + distance(X, Y, 1) - np.minimum(distance(X, Z, 1), distance(Y, Z, 1)))),
    (unreduced(nn.TripletMarginWithDistanceLoss, distance_function=nn.PairwiseDistance(3)),
     [X, Y, Z], relu(1 + distance(X, Y, 3) - distance(X, Z, 3))),
    (unreduced(nn.MultiMarginLoss, p=2, weight=WEIGHT), [X, LABELS],
     ((1 - HOT) * relu(1 - OWN[:, None] + X) ** 2).mean(1) * WEIGHT[LABELS]),
    (unreduced(nn.MultiLabelMarginLoss), [X, LISTS],
     list(map(multi_label_margin, X, [[1, 3], [], range(4), [2], [3, 0, 1]]))),
    (lambda x, y: F.margin_cross_entropy(x, y, 1.2, 0.3, 0.1, 4, reduction=None), [P, LABELS],
     -(HOT * log_softmax(4 * np.where(HOT, np.cos(1.2 * np.arccos(P) + 0.3) - 0.1, P), 1))
     .sum(1, keepdims=True)),
    (F.label_smooth, [HOT], HOT * 0.9 + 0.025),
    (nn.CosineSimilarity(), [X, Y], COSINES),
    (nn.PairwiseDistance(), [X, Y], distance(X, Y)),
    (F.normalize, [X], X / np.linalg.norm(X, axis=1, keepdims=True)),
]
WHOLE = [
    (nn.KLDivLoss("batchmean"), [X, Q], (Q * (np.log(Q) - X)).sum() / 5),
    (nn.NLLLoss(ignore_index=3), [X.T[None], LABELS[None]], -OWN[LABELS != 3].mean()),
    (F.dice_loss, [P, LABELS[:, None]], np.mean(1 - 2 * (P * HOT).sum(1) / (P.sum(1) + 1 + 1e-5))),
    (F.npair_loss, [X, Y, LABELS], 0.0001 * (X**2 + Y**2).sum()
     - np.average(log_softmax(X @ Y.T, 1), 1, HOT @ HOT.T).mean()),
]
# fmt: on


@pytest.mark.parametrize(("function", "arrays", "expected"), ROW_WISE + WHOLE)
def test_values_and_gradients_in_both_modes(function, arrays, expected):
    close(function(*map(umiak.to_tensor, arrays)), expected)
    wide = [array.astype("float64") if array.dtype.kind == "f" else array for array in arrays]
    step = 1e-6 * noise(*wide[0].shape, seed=3).astype("float64")
    ahead, behind = (
        function(*map(umiak.to_tensor, [wide[0] + s, *wide[1:]])).square().sum().item()
        for s in (step, -step)
    )
    umiak.enable_static()
    inputs = [variable(f"x{i}", [-1, *a.shape[1:]], a.dtype) for i, a in enumerate(wide)]
    result = function(*inputs)
    fetches = [result, *umiak.static.gradients(result.square().sum(), inputs[0])]
    values, grad = run(fetches, **{f"x{i}": array for i, array in enumerate(wide)})
    close(values, expected)
    assert np.vdot(grad, step) == pytest.approx((ahead - behind) / 2, rel=1e-5)


@pytest.mark.parametrize(("function", "arrays", "expected"), ROW_WISE)
def test_a_ragged_batch_keeps_its_lod(function, arrays, expected):
    first, *others = map(umiak.to_tensor, arrays)
    assert function(umiak.ragged.from_offsets(first, [[0, 2, 5]]), *others).lod() == [[0, 2, 5]]


@pytest.mark.parametrize(
    ("loss", "labels", "scale"),
    [
        (F.binary_cross_entropy_with_logits, [1.0, 1, 0, 0], 1),
        (F.soft_margin_loss, [1.0, 1, -1, -1], 1),
        (lambda *a, **k: F.sigmoid_focal_loss(*a, None, 0.5, 0.5, **k), [1.0, 1, 0, 0], 0.5),
    ],
)
def test_extreme_logits(loss, labels, scale):
    x = leaf([1e4, -1e4, 1e4, -1e4])
    losses = loss(x, umiak.to_tensor(labels), reduction="none") / scale
    losses.sum().backward()
    close(losses, [0, 1e4, 1e4, 0])
    close(x.grad, [0, -1, 1, 0])


def test_certain_probabilities_have_bounded_losses_and_gradients():
    x = leaf([0, 1, 0, 1])
    losses = F.binary_cross_entropy(x, umiak.to_tensor([0.0, 0, 1, 1]), reduction="none")
    losses.sum().backward()
    close(losses, [0, 100, 100, 0])
    close(x.grad[1:3], [1e12, -1e12])


@pytest.mark.parametrize(
    "loss", [F.kl_div, F.binary_cross_entropy, nn.CrossEntropyLoss(soft_label=True)]
)
def test_a_target_distribution_gets_no_gradient(loss):
    x, target = leaf(P), leaf(Q)
    loss(x, target).backward()
    assert x.grad is not None and target.grad is None


def test_a_variance_is_learnt():
    variance = leaf([2])
    F.gaussian_nll_loss(umiak.zeros([1]), umiak.ones([1]), variance).backward()
    close(variance.grad, [(1 / 2 - 1 / 4) / 2])


def test_zero_vectors_have_finite_gradients():
    x = leaf(np.zeros((1, 3)))
    (F.normalize(x).sum() + F.cosine_similarity(x, x) + F.pairwise_distance(x, x, 2, 0)).backward()
    assert np.isfinite(x.grad.numpy()).all()


def test_every_widest_gap_gets_the_gradient():
    x = leaf([2, -2, 1])
    widest = F.pairwise_distance(x, umiak.zeros([3]), np.inf, 0)
    widest.backward()
    check(widest, 2)
    check(x.grad, [1, -1, 0])


def test_the_hierarchical_sigmoid_is_a_distribution():
    layer, x = nn.HSigmoidLoss(4, 6), umiak.to_tensor(X[[0] * 6])
    chances = np.exp(-layer(x, umiak.arange(6)).numpy()[:, 0])
    close(chances @ [2, 2, 1, 1, 1, 1], 1)  # two paths are a step short


def test_a_custom_tree(evaluate):
    def loss(x, weight, table, code):
        return F.hsigmoid_loss(x, table[:, 0], 5, weight, None, table, code, is_sparse=True)

    chance = expit(X[0] @ Y[4]) * expit(-X[0] @ Y[1]) / 2
    close(evaluate(loss, X[:1], Y, [[4, 1, -1]], [[1, 0, -1]]), [[-np.log(chance)]])


@pytest.mark.parametrize("labels", [[0, 9, 4, 2, 6], [0, 1, 1, 0, 2]])
def test_the_adaptive_softmax(evaluate, labels):
    def both(x, label):
        layer = nn.AdaptiveLogSoftmaxWithLoss(4, 10, [3, 6], div_value=2, head_bias=True)
        assert len(layer.parameters()) == 6
        return [*layer(x, label), layer.log_prob(x), layer.predict(x)]

    own, loss, logs, best = (np.array(result) for result in evaluate(both, X, labels))
    close(np.exp(logs).sum(1), np.ones(5))
    close(own, logs[range(5), labels])
    close(loss, -own.mean())
    check(best, logs.argmax(1))


@pytest.mark.parametrize("count", [2, 7])
def test_class_centres(evaluate, count):
    labels = np.int32([7, 2, 7, 4])
    places, sample = evaluate(lambda y: F.class_center_sample(y, 10, count), labels)
    check(places, [2, 0, 2, 1], "int32")
    assert sample.tolist()[:3] == [2, 4, 7] and len(set(sample.tolist())) == max(count, 3)


@pytest.mark.parametrize(
    ("function", "arrays", "message"),
    [
        (F.binary_cross_entropy, [X, Q], "from 0 to 1"),
        (F.binary_cross_entropy_with_logits, [X, Q[:, :1]], r"shape \[5, 4\]"),
        (F.nll_loss, [X, LABELS - 1], "not one of 4 classes"),
        (F.multi_label_margin_loss, [X, LISTS + 1], "a class or -1"),
        (F.gaussian_nll_loss, [X, Y, Z], "negative"),
        (nn.TripletMarginWithDistanceLoss(umiak.subtract), [X, Y, Z], "negative"),
        (lambda y: F.class_center_sample(y, 3, 2), [LABELS], "not one of 3 classes"),
        (lambda: nn.L1Loss("batchmean"), [], "batchmean"),
        (lambda: nn.AdaptiveLogSoftmaxWithLoss(4, 10, [6, 3]), [], "rising"),
    ],
)
def test_refusals(function, arrays, message):
    with pytest.raises(ValueError, match=message):
        function(*map(umiak.to_tensor, arrays))

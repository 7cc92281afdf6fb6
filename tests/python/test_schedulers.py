import math

import pytest

import umiak
from umiak.optimizer import lr


def rates(make, count, *metrics):
    """Each step is taken by a new scheduler, which has only the state of the one before."""
    schedule, seen = make(), []
    for epoch in range(count):
        seen.append(schedule())
        state, schedule = schedule.state_dict(), make()
        schedule.set_state_dict(state)
        schedule.step(*metrics[epoch : epoch + 1])
    return seen


@pytest.mark.parametrize(
    ("kind", "arguments", "expected"),
    [
        (lr.NoamDecay, (4, 4), [0.0, 0.1875, 0.204124, 0.166667]),
        (lr.PiecewiseDecay, ([2, 5], [1, 0.5, 0.1]), [1, 0.5, 0.1, 0.1]),
        (lr.NaturalExpDecay, (1, 0.1), [1.0, 0.740818, 0.548812, 0.40657]),
        (lr.InverseTimeDecay, (1, 0.1), [1.0, 0.769231, 0.625, 0.526316]),
        (lr.ExponentialDecay, (1, 0.9), [1.0, 0.729, 0.531441, 0.38742]),
        (lr.PolynomialDecay, (1, 5, 0.1, 2), [1.0, 0.244, 0.1, 0.1]),
        (lr.PolynomialDecay, (1, 5, 0.1, 1, True), [1.0, 0.46, 0.46, 0.19]),
        (lr.StepDecay, (1, 3, 0.5), [1.0, 0.5, 0.25, 0.125]),
        (lr.MultiStepDecay, (1, [3, 7], 0.5), [1.0, 0.5, 0.5, 0.25]),
        (lr.LinearLR, (1, 7), [0.333333, 0.619048, 0.904762, 1.0]),
        (lr.LambdaDecay, (1, math.cos), [1.0, -0.989992, 0.96017, -0.91113]),
        (lr.MultiplicativeDecay, (1, math.tanh), [1.0, 0.730567, 0.730002, 0.73]),
        (lr.CosineAnnealingDecay, (1, 4, 0.1), [1.0, 0.231802, 0.55, 0.868198]),
        (lr.CosineAnnealingWarmRestarts, (1, 2, 2), [1.0, 0.853553, 1.0, 0.691342]),
        (lr.OneCycleLR, (1, 10), [0.04, 0.950489, 0.388801, 0.0001]),
        (lr.OneCycleLR, (1, 10, 25, 0, 0.3, "linear", True), [0.04, 0.52, 0.024, 0.0]),
        (lr.CyclicLR, (0.1, 1, 2, 3, "triangular2"), [0.1, 0.7, 0.325, 0.25]),
        (lr.CyclicLR, (0.1, 1, 2, None, "exp_range", 0.9), [0.1, 0.42805, 0.578297, 0.274339]),
    ],
)
def test_every_third_rate_is_paddles(kind, arguments, expected):
    assert rates(lambda: kind(*arguments), 10)[::3] == pytest.approx(expected, abs=1e-6)


def test_a_warmup_hands_over_to_its_schedule():
    seen = rates(lambda: lr.LinearWarmup(lr.CosineAnnealingDecay(1, 2), 2, 0, 1), 5)
    assert seen == pytest.approx([0, 0.5, 1, 0.5, 0])


def test_a_plateau_lowers_the_rate_and_then_cools_down():
    metrics = [3, umiak.to_tensor([2.0]), 2, 2, 2, 2, 2, 2]
    seen = rates(lambda: lr.ReduceOnPlateau(1, factor=0.5, patience=1, cooldown=1), 8, *metrics)
    assert seen == [1, 1, 1, 1, 0.5, 0.5, 0.5, 0.25]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: lr.StepDecay("1", 1), TypeError, "learning_rate"),
        (lambda: lr.StepDecay(1, 0), AssertionError, "step_size"),
        (lambda: lr.MultiStepDecay(1, [2, 2]), ValueError, "milestones"),
        (lambda: lr.OneCycleLR(1, 3).step(4), ValueError, "3 steps"),
        (lambda: lr.StepDecay(1, 1).set_state_dict({}), RuntimeError, "last_epoch"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()

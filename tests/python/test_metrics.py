import numpy as np
import pytest
from scipy import stats

import umiak
from checks import check
from umiak import metric

SCORES = np.array([[0.1, 0.2, 0.7], [0.5, 0.3, 0.2], [0.3, 0.6, 0.1], [0.2, 0.3, 0.5]], "float32")
LABELS = np.array([2, 1, 2, 2])


@pytest.mark.parametrize("labels", [LABELS, LABELS[:, None], np.eye(3)[LABELS]])
def test_accuracy_takes_indices_or_one_hot_labels(evaluate, labels):
    accuracy = metric.Accuracy(topk=(1, 2, 5))
    assert accuracy.update(evaluate(accuracy.compute, SCORES, labels)) == [0.5, 0.75, 1]
    accuracy.update(np.zeros([4, 3]))
    assert accuracy.accumulate() == [0.25, 0.375, 0.5]
    assert accuracy.name() == ["acc_top1", "acc_top2", "acc_top5"]
    check(evaluate(lambda x, y: metric.accuracy(x, y, k=2), SCORES, labels), 0.75, "float32")


def test_accuracy_gives_its_counts_and_refuses_other_labels():
    correct, total, scores = umiak.zeros([1]), umiak.zeros([1]), umiak.to_tensor(SCORES)
    metric.accuracy(scores, umiak.to_tensor(LABELS), 1, correct, total)
    assert (correct.item(), total.item()) == (2, 4)
    with pytest.raises(ValueError, match="do not fit"):
        metric.accuracy(scores, umiak.to_tensor([1]))


def test_precision_and_recall():
    scores, labels = np.array([[0.9], [0.6], [0.7], [0.1], [0.2]]), umiak.to_tensor([1, 0, 1, 1, 1])
    for measure, expected in ((metric.Precision(), 2 / 3), (metric.Recall(), 0.5)):
        measure.update(scores, labels)
        assert measure.accumulate() == expected
        measure.reset()
        assert measure.accumulate() == 0


def test_the_areas_under_the_curves():
    random = np.random.default_rng(0)
    scores = random.integers(0, 21, 200) / 20
    labels = random.random(200) < scores
    roc, pr = metric.Auc(), metric.Auc("PR")
    for auc in (roc, pr):
        auc.update(np.stack([1 - scores, scores], 1), labels[:, None])
    wins = stats.mannwhitneyu(scores[labels], scores[~labels]).statistic
    assert roc.accumulate() == pytest.approx(wins / labels.sum() / (~labels).sum())
    precisions = [labels[scores >= score].mean() for score in scores[labels]]
    assert pr.accumulate() == pytest.approx(np.mean(precisions))
    with pytest.raises(ValueError, match="probabilities"):
        roc.update(np.array([[2.0, -1.0]]), np.array([1]))

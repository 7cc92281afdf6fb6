"""Each rank also trains a copy alone on the joined batch, which is what the job must arrive at."""

import contextlib
import copy

import numpy as np
import paddle
import paddle.distributed as dist
import pytest
from checking import run_checks, same
from paddle import nn
from paddle.distributed import _reducer, fleet
from paddle.nn import functional as F

fleet.init(is_collective=True)
RANK, COUNT = fleet.worker_index(), fleet.worker_num()
paddle.seed(RANK)  # so that only DataParallel makes the ranks start alike


def images(step, ranks):
    rows = [np.random.RandomState([step, rank]).randn(4, 3, 6, 6) + rank for rank in ranks]
    return paddle.to_tensor(np.concatenate(rows), "float32")


def sentences(step, ranks):
    draws = [np.random.RandomState([step, rank]) for rank in ranks]
    lengths = [draw.randint(1, 9, 3) for draw in draws]
    words = [draw.randint(0, 40, own.sum()) for draw, own in zip(draws, lengths)]
    return paddle.ragged.from_lengths(np.concatenate(words), np.concatenate(lengths))


def dense(norm=nn.Identity):
    return nn.Sequential(
        nn.Conv2D(3, 5, 3, bias_attr=False),
        norm(5),
        nn.Tanh(),
        nn.Flatten(),
        nn.Linear(80, 7),
        nn.Linear(7, 2),
    )


class Ragged(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.gru = nn.Embedding(50, 6, sparse=True), nn.GRU(6, 4, direction="bidirect")

    def forward(self, x):
        return paddle.static.nn.sequence_pool(self.gru(self.words(x))[0], "average")


def momentum(parameters):
    return paddle.optimizer.Momentum(0.1, parameters=parameters)


def train(model, batches, ranks, optimizer=momentum, steps=4):
    optimizer = fleet.distributed_optimizer(optimizer(model.parameters()))
    for step in range(steps):
        (model(batches(step, ranks)) - 1).square().mean().backward()
        optimizer.step()
        optimizer.clear_grad(set_to_zero=False)


def assert_alike(model, alone):
    for name, expected in alone.state_dict().items():
        ours = model.state_dict()[name]
        dist.all_gather(everyones := [], ours)
        assert all((theirs == ours).all() for theirs in everyones)
        same(ours, expected.numpy(), 2e-5)


def check_a_dense_model():
    for wrap in fleet.distributed_model, lambda model: paddle.DataParallel(model, None, 1e-5, 1e-5):
        model = wrap(dense())
        alone, before = copy.deepcopy(model._layers), model.parameters()[0].numpy()
        train(model, images, [RANK])
        train(alone, images, range(COUNT))
        assert_alike(model, alone)
        assert np.abs(model.parameters()[0].numpy() - before).max() > 1e-2


def check_a_ragged_model_keeps_its_sparse_gradient():
    def lazy_adam(parameters):
        return paddle.optimizer.Adam(0.01, epsilon=1e-3, parameters=parameters, lazy_mode=True)

    model = paddle.DataParallel(Ragged())
    alone = copy.deepcopy(model._layers)
    train(model, sentences, [RANK], lazy_adam)
    train(alone, sentences, range(COUNT), lazy_adam)
    assert_alike(model, alone)
    model(sentences(0, [RANK])).sum().backward()
    assert model._layers.words.weight.grad.is_selected_rows()


def check_batch_norm_sees_the_joined_batch():
    model = paddle.DataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(dense(nn.BatchNorm2D)))
    alone = dense(nn.BatchNorm2D)
    alone.set_state_dict(model.state_dict())
    train(model, images, [RANK])
    train(alone, images, range(COUNT))
    assert_alike(model, alone)


def check_buckets_leave_before_the_backward_pass_ends():
    model, order = paddle.DataParallel(dense(), None, 1e-5, 1e-5), []
    train(model, images, [RANK], steps=1)
    model.parameters()[0].register_hook(lambda _: order.append("the first layer's gradient"))
    with pytest.MonkeyPatch.context() as patch:
        send = _reducer._send_dense
        patch.setattr(_reducer, "_send_dense", lambda *given: order.append("sent") or send(*given))
        train(model, images, [RANK], steps=1)
    assert order == ["sent"] * 4 + ["the first layer's gradient", "sent"]


def check_no_sync_adds_up_locally():
    model = paddle.DataParallel(dense())
    alone = copy.deepcopy(model._layers)
    for step in range(4):
        with contextlib.nullcontext() if step % 2 else model.no_sync():
            model(images(step, [RANK])).mean().backward()
        alone(images(step, range(COUNT))).mean().backward()
        ours, expected = model.parameters()[0].grad, alone.parameters()[0].grad
        assert np.allclose(ours, expected, 1e-5, 1e-6) == bool(step % 2)


class Branching(nn.Layer):
    def __init__(self):
        super().__init__()
        self.branches = nn.LayerList([nn.Linear(1, 1, bias_attr=False) for _ in range(3)])

    def forward(self, branch):
        return self.branches[branch](paddle.ones([1]))


def check_parameters_that_some_ranks_leave_unused():
    model = paddle.DataParallel(Branching())
    for first in 0, 0, 1, 0:
        model(first + (RANK > 0)).backward()
        grads = [None if p.grad is None else p.grad.item() for p in model.parameters()]
        assert grads == pytest.approx(np.roll([1 / COUNT, 1 - 1 / COUNT, None], first).tolist())
        model.clear_gradients(set_to_zero=False)


def check_a_failed_pass_leaves_nothing_behind():
    model = paddle.DataParallel(dense())
    alone = copy.deepcopy(model._layers)
    hook = model.parameters()[0].register_hook(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(model, images, [RANK])
    hook.remove()
    model.clear_gradients()
    train(model, images, [RANK])
    train(alone, images, range(COUNT))
    assert_alike(model, alone)


def check_models_that_differ_are_told_at_the_start():
    with pytest.raises(ValueError, match=r"rank 0 has weight: float32 \[2, 3\], rank 1 has .*4\]"):
        paddle.DataParallel(nn.Linear(2, 3 + RANK))


def check_a_model_fits_its_share_and_evaluates_on_all():
    x = images(0, range(4))
    data = paddle.io.TensorDataset([x, (x.mean([1, 2, 3]) > 1.5).astype("int64").unsqueeze(1)])
    model = paddle.Model(dense())
    alone = copy.deepcopy(model.network)
    model.prepare(momentum(model.parameters()), nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    model.fit(data, data, 16 // COUNT, epochs=3, verbose=0)
    optimizer = momentum(alone.parameters())
    for _ in range(3):
        F.cross_entropy(alone(x), data.tensors[1]).backward()
        optimizer.step()
        optimizer.clear_grad()
    assert_alike(model.network, alone)
    assert len(model.predict(data, verbose=0)[0]) == 16


run_checks(globals())

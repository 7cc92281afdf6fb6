"""What a recording of Paddle 1.8.5 cannot show of fluid's layers: draws, state, 1.6 and errors."""

import numpy as np
import pytest

import umiak
from umiak import fluid
from umiak.fluid import dygraph, layers
from umiak.fluid.initializer import Constant
from umiak.fluid.layer_helper import LayerHelper


@pytest.fixture
def program():
    programs = fluid.program_guard(fluid.Program(), fluid.Program())
    with programs, fluid.scope_guard(fluid.Scope()), fluid.unique_name.guard():
        yield fluid.default_main_program()


@pytest.fixture
def eager():
    with dygraph.guard():
        umiak.seed(0)
        yield


def started():
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    return executor


def state(name):
    return np.array(fluid.global_scope().find_var(name).get_tensor())


@pytest.mark.parametrize("seed", [None, 0, 7])
@pytest.mark.parametrize(("mode", "kept"), [("downgrade_in_infer", 1), ("upscale_in_train", 4)])
def test_dropout_repeats_its_mask_only_with_a_seed(program, seed, mode, kept):
    y = layers.dropout(layers.ones([4000], "float32"), 0.75, False, seed, None, mode)
    executor = started()
    first, second = (executor.run(fetch_list=[y])[0] for _ in range(2))
    assert set(first) == {0, kept}
    assert (first == 0).mean() == pytest.approx(0.75, abs=0.04)
    assert np.array_equal(first, second) == (seed is not None)


def test_dropout_follows_the_layer_that_calls_it(eager):
    class Dropping(dygraph.Layer):
        def forward(self, x):
            return layers.dropout(x, 0.5)

    x, training, testing = umiak.ones([100]), Dropping(), Dropping().eval()
    assert set(training(x).tolist()) == {0, 1}
    assert set(testing(x).tolist()) == {0.5}


@pytest.mark.parametrize("seed", [None, 0, -3])
def test_random_crop_moves_for_each_instance_and_run(program, seed):
    grid = np.arange(20, dtype="float32").reshape(4, 5)
    crop = layers.random_crop(fluid.data("x", [-1, 4, 5]), [2, 3], seed)
    executor, feed = fluid.Executor(), {"x": np.tile(grid, (200, 1, 1))}
    first, second = (executor.run(feed=feed, fetch_list=[crop])[0] for _ in range(2))
    assert set(first[:, 0, 0]) == set(grid[:3, :3].flat)
    assert (first - first[:, :1, :1] == grid[:2, :3]).all()
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    ("sampler", "chances"),
    [
        ("uniform", np.full(4, 0.25)),
        ("log_uniform", np.log([2 / 1, 3 / 2, 4 / 3, 1]) / np.log(4)),
        ("custom_dist", np.array([0.1, 0, 0.6, 0.3])),
    ],
)
def test_nce_draws_by_its_sampler(eager, sampler, chances):
    layer = dygraph.NCE(4, 1, None, Constant(0), Constant(0), 5, sampler, list(chances))
    loss = layer(umiak.ones([4000, 1]), umiak.zeros([4000, 1], "int64"))
    loss.mean().backward()
    # With logits of 0, the model gives each class 1/2.
    noise = 5 * chances
    slopes = noise * 0.25 / (0.5 + noise)
    slopes[0] -= 0.5 * noise[0] / (0.5 + noise[0])
    np.testing.assert_allclose(layer.bias.grad.numpy()[:, 0], slopes / 6, atol=2e-3)


def test_nce_trains_a_sparse_table_in_a_program(program):
    ids = fluid.data("ids", [-1, 1], "int64")
    rows = layers.embedding(ids, [6, 8], is_sparse=True)
    options = {"sampler": "custom_dist", "custom_dist": [1 / 6] * 6, "is_sparse": True}
    loss = layers.mean(umiak.static.nn.nce(rows, ids, 6, num_neg_samples=2, seed=1, **options))
    fluid.optimizer.Adam(0.1).minimize(loss)
    executor, feed = started(), {"ids": np.arange(6)[:, None]}
    losses = [executor.run(feed=feed, fetch_list=[loss])[0][0] for _ in range(30)]
    assert losses[-1] < 0.7 * losses[0]


def test_sampled_softmax_estimates_the_full_loss(program):
    logits, label = fluid.data("logits", [-1, 200]), fluid.data("label", [-1, 1], "int64")
    sampled = layers.sampled_softmax_with_cross_entropy(logits, label, 195)
    full = layers.softmax_with_cross_entropy(logits, label)
    feed = {
        "logits": np.random.default_rng(0).random((3, 200), "float32"),
        "label": [[0], [1], [2]],
    }
    np.testing.assert_allclose(*started().run(feed=feed, fetch_list=[sampled, full]), atol=0.1)


def test_data_norm_learns_in_training_runs_only(program):
    starts = {"batch_size": 10, "batch_sum": 10, "batch_square": 20}
    y = layers.data_norm(fluid.data("x", [-1, 2]), None, 0, starts, summary_decay_rate=0.5)
    executor, feed = started(), {"x": np.array([[1, 2], [3, 5]], "float32")}
    for each in (program.clone(for_test=True), program):
        (found,) = executor.run(each, feed, [y])
        np.testing.assert_allclose(found, (feed["x"] - 1) * 0.5**0.5)
    sums = [state(f"dn.batch_{name}").tolist() for name in ("size", "sum", "square_sum")]
    assert sums == [[7, 7], [9, 12], [14, 27]]


def test_counts_and_ignored_rows_get_no_gradient(eager):
    x = umiak.ones([2, 3], requires_grad=True)
    layers.continuous_value_model(x, umiak.ones([2, 2])).sum().backward()
    assert x.grad.tolist() == [[0, 0, 1]] * 2
    loss = layers.softmax_with_cross_entropy(x, umiak.to_tensor([[0], [1]]), ignore_index=1)
    assert umiak.grad(loss.sum(), x)[0][1].tolist() == [0, 0, 0]


@pytest.mark.parametrize("lengths", [[[2, 0, 1]], [[2, 1], [1, 0, 2]], [[0, 0]]])
def test_rows_keep_a_lod_that_was_not_declared(program, lengths):
    ids = fluid.data("ids", [-1, 1], "int64")
    scores = layers.fc(fluid.embedding(ids, [3, 4]), 3)
    chances, target = layers.softmax(scores), layers.one_hot(ids, 3)
    results = [
        layers.dropout(scores, 0.5, seed=1),
        layers.cross_entropy(chances, ids),
        layers.cross_entropy(chances, target, soft_label=True),
        layers.softmax_with_cross_entropy(scores, ids),
        layers.sigmoid_cross_entropy_with_logits(scores, target),
        layers.bpr_loss(scores, ids),
        layers.smooth_l1(scores, target),
        layers.hsigmoid(scores, ids, 3),
        layers.nce(scores, ids, 3),
        layers.sampled_softmax_with_cross_entropy(scores, ids, 2),
    ]
    fed = fluid.create_lod_tensor(
        np.ones([sum(lengths[-1]), 1], "int64"), lengths, fluid.CPUPlace()
    )
    found = started().run(feed={"ids": fed}, fetch_list=results, return_numpy=False)
    assert [x.lod() for x in found] == [fed.lod()] * len(results)


def test_the_layers_of_1_6_take_a_name_scope_and_read_their_sizes(eager):
    model = dygraph.Sequential(
        dygraph.Conv2D("net", 4, 3, act="relu"),
        dygraph.BatchNorm("net", 4),
        dygraph.Pool2D("net", 2, pool_stride=2),
        dygraph.FC(name_scope="net", size=3),
    )
    assert [model(umiak.ones([2, 5, 6, 6])).shape for _ in range(2)] == [[2, 3]] * 2
    weights = {p.name: p.shape for p in model.parameters() if p.name.endswith("w_0")}
    assert weights == {
        "net/conv2d_0.w_0": [4, 5, 3, 3],
        "net/batch_norm_0.w_0": [4],
        "net/fc_0.w_0": [16, 3],
    }
    ids = umiak.zeros([2, 1], "int64")
    assert dygraph.Embedding("net", [3, 4])(ids).shape == [2, 4]
    assert dygraph.Embedding([3, 4])(ids).shape == [2, 1, 4]


def test_a_layer_helper_appends_ops_in_eager_mode(eager):
    x = umiak.ones([2], requires_grad=True)
    helper = LayerHelper("triple", input=x)
    out = helper.create_variable_for_type_inference(helper.input_dtype())
    helper.append_op("scale", {"X": x}, {"Out": out}, {"scale": 3.0})
    assert (out.tolist(), umiak.grad(out.sum(), x)[0].tolist()) == ([3, 3], [3, 3])


def test_a_layer_helper_keeps_a_global_variable_between_runs(program):
    helper = LayerHelper("counter")
    options = {"shape": [1], "dtype": "float32", "persistable": True}
    count, is_new = helper.create_or_get_global_variable("count", **options)
    helper.set_variable_initializer(count, Constant(5))
    helper.append_op("scale", {"X": count}, {"Out": count}, {"bias": 1.0})
    executor = started()
    assert [executor.run(fetch_list=[count])[0][0] for _ in range(2)] == [6, 7]
    assert (is_new, helper.create_or_get_global_variable("count")[1]) == (True, False)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x, ids: layers.fc([x, x], 2, param_attr=[None] * 3), ValueError, "2 inputs"),
        (lambda x, ids: layers.conv2d(x, 2, 1, param_attr=False), AssertionError, "its weight"),
        (lambda x, ids: layers.embedding(ids[:, 0], [4, 2]), ValueError, "must end in 1"),
        (lambda x, ids: layers.embedding(ids, [4]), ValueError, "rows, width"),
        (lambda x, ids: layers.dropout(x, 2, seed=1), ValueError, "from 0 to 1"),
        (lambda x, ids: layers.pool2d(x), ValueError, "pool_size or global"),
        (lambda x, ids: layers.pool2d(x, 2, "min"), ValueError, "pool_type"),
        (lambda x, ids: layers.adaptive_pool2d(x, 2, "avg", True), ValueError, "pool_type"),
        (lambda x, ids: layers.image_resize(x), ValueError, "out_shape"),
        (lambda x, ids: layers.resize_trilinear(x, scale=2), ValueError, "5 dims"),
        (lambda x, ids: layers.random_crop(x, [5, 2]), ValueError, "cannot be cropped"),
        (lambda x, ids: layers.space_to_depth(x, 2), ValueError, "no blocks of 2"),
        (lambda x, ids: layers.lrn(x, 4), ValueError, "odd"),
        (lambda x, ids: layers.mean_iou(ids, ids, 3), ValueError, "one of 3 classes"),
        (lambda x, ids: layers.bpr_loss(x[:, :, 0, 0], ids), ValueError, "one of 3 classes"),
        (lambda x, ids: layers.hsigmoid(x, ids, 4, is_custom=True), ValueError, "go together"),
        (lambda x, ids: layers.nce(x, ids, 4, sampler="custom_dist"), AssertionError, "4 classes"),
        (lambda x, ids: layers.nce(x[:, :, 0, 0], ids, 3), ValueError, "3"),
    ],
)
def test_bad_arguments_are_named(eager, call, error, cause):
    with pytest.raises(error, match=cause):
        call(umiak.ones([2, 3, 4, 4]), umiak.to_tensor([[0], [3]]))

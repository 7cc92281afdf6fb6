"""fluid's layers without parameters, where a recording of Paddle 1.8.5 cannot be the judge."""

import weakref

import numpy as np
import pytest
from scipy import special, stats

import umiak
from umiak import fluid
from umiak.fluid import layers

X = np.linspace(-4, 4, 12).reshape(3, 4)


@pytest.fixture(autouse=True)
def eager_mode():
    with fluid.dygraph.guard():
        umiak.seed(1)
        yield


def ones(*shape, dtype="float32"):
    return layers.ones(list(shape), dtype)


def slope(function, x):
    x = umiak.to_tensor(x, stop_gradient=False)
    layers.reduce_sum(function(x)).backward()
    return x.grad.numpy()


def test_arguments_that_paddle_dropped_are_honoured():
    x = umiak.to_tensor(X)
    np.testing.assert_allclose(layers.swish(x, 2), X * special.expit(2 * X))
    np.testing.assert_allclose(layers.clamp(x, max=1.0), np.minimum(X, 1))
    np.testing.assert_allclose(layers.scale(x, 2, act="relu"), np.maximum(2 * X, 0))
    assert layers.scale(umiak.to_tensor([10, -5]), 0.5).tolist() == [5, -2]


def test_gradients_that_paddle_got_wrong():
    np.testing.assert_allclose(
        slope(lambda x: layers.soft_relu(x, 2), X), special.expit(X) * (abs(X) < 2)
    )
    np.testing.assert_allclose(slope(lambda x: layers.hard_swish(x, 4, 5, 1), [3.5]), [0.8])
    assert (slope(lambda x: layers.reduce_sum(x, keep_dim=True), X) == 1).all()


def test_an_exclusive_sum_does_not_see_its_own_infinity():
    assert layers.cumsum(umiak.to_tensor([1, np.inf]), exclusive=True).tolist() == [0, 1]


def test_an_eager_result_shares_no_storage_with_its_source():
    x = ones(2, 1)
    copies = [layers.reshape(x, [2]), layers.t(x), layers.squeeze(x, [1]), layers.unbind(x, 1)[0]]
    layers.assign(np.zeros([2, 1], "float32"), x)
    assert all(copy.numpy().all() for copy in copies)


def test_an_eager_assignment_hands_on_the_lod():
    target = ones(3, 4, dtype="float64")
    layers.assign(umiak.ragged.from_lengths(X, [1, 2]), target)
    assert target.lod() == [[0, 1, 3]]


def test_a_0d_tensor_counts_as_one_of_shape_1():
    two = umiak.to_tensor(2)
    assert layers.concat([two, two[None]]).tolist() == [2, 2]
    assert layers.sums([two, two[None]]).tolist() == [4]
    assert layers.fill_constant([two], "int64", two).tolist() == [2, 2]


def test_empty_batches():
    x = layers.zeros([0, 4], "float32")
    assert layers.flatten(layers.unsqueeze(x, [1]), 2).shape == [0, 4]
    assert layers.mul(x, ones(4, 2, 3)).shape == [0, 2, 3]
    assert layers.cumsum(x, 0, exclusive=True).shape == [0, 4]
    assert layers.expand_as(ones(1, 2), x).shape == [0, 4]
    assert layers.pad_constant_like(ones(2, 5), x, 3).tolist() == [[3] * 5] * 2
    assert layers.cos_sim(x, x).shape == [0, 1] and layers.sampling_id(x).shape == [0]
    assert [part.shape for part in layers.unique_with_counts(x[:, 0])] == [[0]] * 3
    no_sequences = umiak.ragged.from_lengths(x, np.int64([]))
    assert layers.add_position_encoding(no_sequences, 1, 1).shape == [0, 4]
    assert layers.fill_constant_batch_size_like(no_sequences, [-1, 2], "int32", 0).shape == [0, 2]


def test_the_rows_of_a_sparse_gradient():
    table = umiak.nn.Embedding(5, 2, sparse=True)
    table(umiak.to_tensor([3, 1, 3])).sum().backward()
    merged = layers.merge_selected_rows(table.weight.grad)
    assert layers.get_tensor_from_selected_rows(merged).tolist() == [[1, 1], [2, 2]]


DRAWS = [
    (lambda seed: layers.uniform_random([999], seed=seed), stats.uniform(-1, 2)),
    (lambda seed: layers.gaussian_random([999], 2, 3, seed), stats.norm(2, 3)),
    (lambda seed: layers.randint(-500, 500, [999], seed=seed), stats.uniform(-500, 1000)),
    (lambda seed: layers.randperm(999, seed=seed), stats.uniform(0, 999)),
    (lambda seed: layers.sampling_id(ones(999, 200) / 200, seed=seed), stats.uniform(0, 200)),
    (lambda seed: layers.Uniform(1.0, 4.0).sample([999], seed), stats.uniform(1, 3)),
    (lambda seed: layers.Normal([0, 5], [9, 2]).sample([999], seed)[:, 1], stats.norm(5, 2)),
    (
        lambda seed: layers.uniform_random_batch_size_like(ones(999), [-1], min=0, seed=seed),
        stats.uniform(),
    ),
    (
        lambda seed: layers.gaussian_random_batch_size_like(ones(999), [-1], std=2, seed=seed),
        stats.norm(0, 2),
    ),
]


@pytest.mark.parametrize(("draw", "distribution"), DRAWS)
def test_draws_follow_their_distribution_and_repeat_only_with_a_seed(draw, distribution):
    fresh, again, seeded, repeated = (draw(seed).tolist() for seed in (0, 0, 7, 7))
    assert fresh != again and seeded == repeated
    assert min(stats.kstest(values, distribution.cdf).pvalue for values in (fresh, seeded)) > 1e-3


def test_an_impossible_category_adds_no_entropy():
    assert layers.Categorical([0, 0, -np.inf]).entropy().item() == pytest.approx(np.log(2))


def test_utils():
    assert layers.utils.convert_to_list(2, 3, "stride") == [2, 2, 2]
    nest = [1, {"a": [2]}]
    copy = layers.utils.copy_mutable_vars(nest)
    assert copy == nest and copy[1] is not nest[1] and layers.utils.hold_mutable_vars(nest)


REFUSALS = [
    (lambda: layers.elementwise_add(ones(2, 3), ones(3), axis=2), ValueError, "line up"),
    (lambda: layers.elementwise_add(ones(2, 3), ones(3), axis=-2), ValueError, "line up"),
    (lambda: layers.elementwise_mul(ones(2), 3), TypeError, "elementwise_mul: a Tensor"),
    (lambda: layers.scale(ones(2), act="sort"), ValueError, "lacks the activation"),
    (lambda: layers.sums([ones(2), ones(1)]), ValueError, "one shape"),
    (lambda: layers.clamp(ones(2)), ValueError, "min or max"),
    (lambda: layers.assign(ones(2), [0, 0]), TypeError, "a Tensor is needed"),
    (lambda: layers.flatten(ones(2), 2), ValueError, "axis"),
    (lambda: layers.expand(ones(2), [1, 2]), ValueError, "one count"),
    (lambda: layers.expand_as(ones(2), ones(3)), ValueError, "repeats"),
    (lambda: layers.pad(ones(2, 2), [1, 1]), ValueError, "4 widths"),
    (lambda: layers.pad_constant_like(ones(2), ones(3)), ValueError, "does not fit"),
    (lambda: layers.mul(ones(2, 2), ones(2, 2), 2), ValueError, "a matrix"),
    (lambda: layers.one_hot(ones(2, 2, dtype="int64"), 3), ValueError, "size 1"),
    (lambda: layers.one_hot(ones(2, 1, dtype="int64"), 1), ValueError, "1"),
    (lambda: layers.unique(ones(2, 2)), ValueError, "a vector"),
    (lambda: layers.eye(2, batch_shape=[0]), TypeError, "positive"),
    (lambda: layers.randint(3, 3, seed=1), ValueError, "no integer"),
    (lambda: layers.clip_by_norm(ones(2), 0.0), ValueError, "positive"),
    (lambda: layers.add_position_encoding(ones(1, 2, 3), 1, 1), ValueError, "even"),
    (lambda: layers.add_position_encoding(ones(2, 4), 1, 1), ValueError, "no LoD"),
    (lambda: layers.Normal("0", 1), TypeError, "str"),
    (lambda: layers.Normal(0, 1).kl_divergence(layers.Uniform(0, 1)), TypeError, "a Normal"),
    (lambda: layers.Categorical([1]).sample([1]), NotImplementedError, "no sample"),
    (lambda: layers.utils.convert_to_list([1], 2, "stride"), ValueError, "stride"),
]


@pytest.mark.parametrize(("call", "error", "words"), REFUSALS)
def test_bad_input_is_refused(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_operators_keep_no_operand_alive_once_fluid_is_in_use():
    with fluid.program_guard(fluid.Program(), fluid.Program()):
        layers.fill_constant([1], "float32", 1) + 1
    values = np.ones(3, "float32")
    alive, x = weakref.ref(values), umiak.from_numpy(values)
    assert (x * 2)[0] == 2 and x[0] == 1
    del x, values
    assert alive() is None

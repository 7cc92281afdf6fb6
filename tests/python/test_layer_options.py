"""What scripts read and change on layers, and the argument forms that they pass."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import umiak
from umiak import nn, static
from umiak.nn import functional as F
from umiak.nn import initializer


@pytest.fixture
def images():
    return umiak.to_tensor(np.random.default_rng(0).normal(size=(2, 4, 6, 6)), "float32")


@pytest.mark.parametrize(
    ("make", "attribute", "value"),
    [
        (lambda v: nn.MaxPool2D(v or 2), "ksize", 3),
        (lambda v: nn.AvgPool2D(2, divisor_override=v), "divisor", 3),
        (lambda v: nn.AdaptiveAvgPool2D(v or 1), "_output_size", 3),
        (lambda v: nn.AdaptiveAvgPool2D(v or 1), "output_size", 3),
        (lambda v: nn.LeakyReLU(v or 0.1), "_negative_slope", 0.5),
        (lambda v: nn.Hardshrink(v or 0.1), "lambd", 0.5),
        (lambda v: nn.ChannelShuffle(v or 1), "_groups", 2),
        (lambda v: nn.Pad2D(1, v or "constant"), "_mode", "reflect"),
        (lambda v: nn.Upsample(scale_factor=v or 2), "scale_factor", 3),
    ],
)
def test_changing_an_attribute_changes_the_layer(images, make, attribute, value):
    layer, expected = make(None), make(value)
    assert getattr(expected, attribute) == value
    setattr(layer, attribute, value)
    for version in (layer, copy.deepcopy(layer), pickle.loads(pickle.dumps(layer))):
        assert_array_equal(version(images).numpy(), expected(images).numpy())


def test_a_subclass_keeps_its_function_and_adds_options(images):
    class Doubled(nn.MaxPool2D):
        def __init__(self, factor):
            super().__init__(2)
            self.factor = factor

        def forward(self, x):
            return super().forward(x) * self.factor

    assert_array_equal(Doubled(2)(images).numpy(), F.max_pool2d(images, 2).numpy() * 2)


def test_repr_shows_the_options_that_matter():
    assert repr(nn.MaxPool2D(2)) == "MaxPool2D(kernel_size=2, stride=None, padding=0)"
    assert repr(nn.Softmax(name="s")) == "Softmax(axis=-1, name=s)"
    assert repr(nn.MSELoss()) == "MSELoss()"
    assert repr(nn.ClipGradByNorm(2)) == "ClipGradByNorm(clip_norm=2.0)"


def test_a_call_may_override_an_unpools_size(images):
    pooled = nn.MaxPool2D(2, return_mask=True)(images)
    assert nn.MaxUnPool2D(2)(*pooled).shape == [2, 4, 6, 6]
    assert nn.MaxUnPool2D(2)(*pooled, output_size=[7, 7]).shape == [2, 4, 7, 7]


@pytest.mark.parametrize(("filters", "biases"), [(1, 2), (3, 1)])
def test_a_convolutions_bias_broadcasts(images, filters, biases):
    weight, bias = umiak.ones([filters, 4, 3, 3]), umiak.arange(1.0, biases + 1)
    expected = F.conv2d(images, weight).numpy() + bias.numpy()[:, None, None]
    assert_allclose(F.conv2d(images, weight, bias).numpy(), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="broadcast"):
        F.conv2d(images, umiak.ones([3, 4, 3, 3]), umiak.ones([2]))


@pytest.mark.parametrize("sparse", [False, True])
def test_paddle_2s_sparse_flag_is_not_taken_for_a_norm(sparse):
    attr = umiak.ParamAttr(initializer=initializer.Constant(3))
    layer, ids = nn.Embedding(5, 2, None, sparse, attr), umiak.to_tensor([1, 4])
    assert layer._sparse is sparse
    assert layer(ids).tolist() == [[3, 3]] * 2
    assert F.embedding(ids, layer.weight, None, sparse).tolist() == [[3, 3]] * 2


def test_renorm_shortens_only_the_rows_named():
    table = umiak.to_tensor([[3.0, 4.0], [3.0, 4.0], [0.3, 0.4]])
    assert F.embedding_renorm_(umiak.to_tensor([0, 2]), table, 1) is table
    assert_allclose(table.numpy(), [[0.6, 0.8], [3, 4], [0.3, 0.4]], rtol=1e-6)


def test_numpy_sizes(images):
    assert nn.Pad2D(np.int64(1))(images).shape == [2, 4, 8, 8]
    assert nn.LayerNorm(np.array([6, 6]))(images).shape == images.shape
    assert F.unfold(images, np.array([2, 3])).shape == [2, 24, 20]


def test_batch_norm_takes_an_operators_name_for_its_activation(images):
    expected = F.hardswish(nn.BatchNorm(4)(images))
    assert_array_equal(nn.BatchNorm(4, "hard_swish")(images).numpy(), expected.numpy())


def test_a_logit_labelled_minus_100_has_no_loss():
    labels = umiak.to_tensor([1.0, -100.0])
    losses = F.binary_cross_entropy_with_logits(umiak.ones([2]), labels, reduction="none")
    assert_allclose(losses.numpy(), [np.log1p(np.exp(-1)), 0], rtol=1e-6)


def test_lengths_may_be_a_column():
    layer, x, lengths = nn.GRU(2, 3), umiak.ones([2, 4, 2]), umiak.to_tensor([4, 2])
    outputs = [layer(x, None, given)[0].numpy() for given in (lengths, lengths[:, None])]
    assert_array_equal(*outputs)


def test_a_transformer_takes_an_empty_batch():
    x = umiak.zeros([0, 5, 8])
    assert nn.Transformer(8, 2, 1, 1, 4)(x, x).shape == [0, 5, 8]


def drawn(how):
    return umiak.create_parameter([3, 3], "float32", default_initializer=how).tolist()


@pytest.mark.parametrize("kind", ["Uniform", "Normal", "TruncatedNormal", "XavierNormal"])
def test_a_programs_seed_restarts_each_initializer(kind):
    how, program = getattr(initializer, kind)(), static.default_main_program()
    assert drawn(how) != drawn(how)
    program.random_seed = 7
    assert drawn(how) == drawn(how)


@pytest.mark.parametrize("kind", ["Uniform", "Normal", "TruncatedNormal", "Xavier", "MSRA"])
def test_the_older_initializers_take_a_seed(kind):
    older = getattr(initializer, f"{kind}Initializer")
    assert drawn(older(seed=1)) == drawn(older(seed=1)) != drawn(older(seed=2))


def test_the_attention_kernel_hint_checks_its_choice():
    from umiak.nn.attention import SDPBackend, sdpa_kernel

    with sdpa_kernel(SDPBackend.MATH), pytest.raises(ValueError, match="SDPBackend"):
        sdpa_kernel(["math"]).__enter__()


@pytest.mark.parametrize(("limit", "expected"), [(1, [0.6, 0.8]), (10, [3, 4])])
def test_clip_by_norm(evaluate, limit, expected):
    limited = evaluate(lambda x: nn.clip.clip_by_norm(x, limit), np.float32([3, 4]))
    assert_allclose(limited.numpy(), expected, rtol=1e-6)


@pytest.mark.parametrize("kernel", [None, 2])
def test_fractional_pooling_of_a_size_that_only_a_run_can_tell(images, kernel):
    layer = nn.FractionalMaxPool2D([4, 3], kernel, 0.3, True)
    expected = layer(images)
    umiak.enable_static()
    results = layer(static.data("x", [-1, 4, -1, -1]))
    assert results[0].shape == [-1, 4, 4, 3]
    for fetched, known in zip(static.Executor().run(None, {"x": images}, results), expected):
        assert_array_equal(fetched, known.numpy())


def test_wrong_operands_are_named():
    with pytest.raises(TypeError, match="cross_entropy: a Tensor is needed, not list"):
        nn.CrossEntropyLoss([1.0, 2.0])(umiak.ones([1, 2]), umiak.to_tensor([0]))
    with pytest.raises(ValueError, match="lacks a batch or a time"):
        nn.RNN(nn.GRUCell(2, 2))(umiak.ones([2]))

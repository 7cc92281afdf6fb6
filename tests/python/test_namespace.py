"""Paddle's import paths, its keyword synonyms, `Size`, and the errors for what umiak lacks."""

import copy
import importlib
import inspect
import pickle
import subprocess
import sys

import pytest

import umiak
from umiak import nn
from umiak.nn import functional as F


def matrix():
    return umiak.to_tensor([[1.0, 4.0, 2.0, 3.0], [8.0, 5.0, 7.0, 6.0]])


@pytest.mark.parametrize(
    ("file", "name", "package"),
    [
        ("nn.layer.common", "Upsample", "nn"),
        ("nn.layer.vision", "PixelShuffle", "nn"),
        ("nn.layer.rnn", "LSTMCell", "nn"),
        ("nn.functional.loss", "ctc_loss", "nn.functional"),
        ("nn.functional.input", "one_hot", "nn.functional"),
        ("nn.initializer.normal", "TruncatedNormal", "nn.initializer"),
        ("tensor.math", "cumsum", "tensor"),
        ("tensor.attribute", "shape", "tensor"),
        ("tensor.linalg", "svd", "linalg"),
        ("optimizer.adamw", "AdamW", "optimizer"),
        ("metric.metrics", "Accuracy", "metric"),
        ("io.dataloader", "BatchSampler", "io"),
        ("io.dataloader.batch_sampler", "BatchSampler", "io"),
    ],
)
def test_a_name_is_in_the_file_where_paddle_has_it(file, name, package):
    found = getattr(importlib.import_module(f"umiak.{file}"), name)
    assert found is getattr(importlib.import_module(f"umiak.{package}"), name)


@pytest.mark.parametrize(
    "module", ["nn", "nn.functional", "nn.layer.common", "metric", "optimizer.lr", "utils"]
)
def test_every_module_says_what_it_lacks(module):
    message = f"umiak lacks 'paddle.{module}.teleport'"
    with pytest.raises(AttributeError, match=message):
        _ = importlib.import_module(f"umiak.{module}").teleport
    with pytest.raises(ImportError, match=message):
        exec(f"from umiak.{module} import teleport")


def test_a_tensor_says_what_it_lacks_but_keeps_the_error_of_a_property():
    class Broken(umiak.Tensor):
        inner = property(lambda self: self.shape.absent)

    with pytest.raises(AttributeError, match=r"umiak lacks 'paddle\.Tensor\.teleport'"):
        _ = matrix().teleport
    with pytest.raises(AttributeError, match="absent"):
        _ = Broken().inner


ALIASED = """
import importlib.util
import paddle.vision.models.alexnet, paddle.nn.layer.vision, paddle.metric.metrics
from paddle.nn.layer.conv import _ConvNd
assert callable(paddle.vision.models.alexnet)
assert importlib.util.find_spec("paddle.teleport") is None
for name in ("paddle.teleport", "paddle.nn.teleport", "paddle.device.teleport"):
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        print(error.name == name, error)
"""


def test_importing_a_missing_module_says_so():
    output = subprocess.check_output([sys.executable, "-m", "umiak", "-c", ALIASED], text=True)
    names = ("teleport", "nn.teleport", "device.teleport")
    assert output.splitlines() == [f"True umiak lacks 'paddle.{name}'" for name in names]


def test_synonyms_reach_functions_methods_and_constructors():
    x = matrix()
    assert umiak.sum(input=x, dim=1).tolist() == x.sum(dim=1).tolist() == [10, 26]
    assert umiak.subtract(input=x, other=x).sum() == 0
    assert umiak.cat(tensors=[x, x], dim=1).shape == [2, 8]
    assert umiak.zeros(size=[2, 3]).shape == [2, 3]
    assert x.flatten(start_dim=0, end_dim=1).shape == [8]
    assert x.norm(dim=1, p=1).tolist() == umiak.linalg.norm(A=x, ord=1, dim=1).tolist() == [10, 26]
    assert F.mse_loss(input=x, target=x + 2) == 4
    assert nn.LayerNorm(4, eps=1e12)(x).abs().max() < 1e-5
    assert x.add_(other=x)[0, 0] == 2


def test_pytorchs_orders_of_arguments():
    x, first = matrix(), umiak.to_tensor([0])
    assert x.transpose(0, 1).shape == x.transpose(dim0=-1, dim1=0).shape == [4, 2]
    assert x[None].transpose(2, 0, 1).shape == [4, 1, 2]
    assert x.sum(1, True).tolist() == [[10], [26]]
    assert x.index_select(1, first).tolist() == [[1], [8]]
    assert x.gather(dim=1, index=umiak.to_tensor([[1], [2]])).tolist() == [[4], [7]]
    assert x.index_add(1, first, x[:, 1:2])[:, 0].tolist() == [5, 13]
    assert nn.LPPool1D(1, 3, 3, True)(input=x[None]).shape == [1, 2, 2]
    with pytest.raises(ValueError, match="axis 2 is out of range"):
        x.transpose(0, 2)


def test_size_is_a_count_that_can_be_called_for_the_dims(tmp_path):
    size = matrix().size
    assert size == 8 and size() == (2, 4) and size(-1) == size(dim=1) == 4
    umiak.save({"size": size}, str(tmp_path / "state"))
    assert umiak.load(str(tmp_path / "state")) == {"size": copy.deepcopy(size)} == {"size": 8}


def test_the_tensor_package_makes_a_tensor_when_called():
    x = umiak.tensor([1, 2], dtype="float64", requires_grad=True)
    assert x.tolist() == [1, 2] and x.dtype == umiak.float64 and not x.stop_gradient


def test_a_parameter_outranks_a_synonym():
    found = umiak.searchsorted(umiak.to_tensor([1, 3, 5]), input=umiak.to_tensor([4]))
    assert found.tolist() == [2]
    assert F.interpolate(umiak.ones([1, 1, 2, 2]), size=[3, 3]).shape == [1, 1, 3, 3]


def test_both_names_are_refused():
    with pytest.raises(ValueError, match="'axis' is given twice"):
        umiak.sum(matrix(), dim=0, axis=1)


@pytest.mark.parametrize("name", ["max", "min", "sort", "split"])
def test_functions_that_differ_from_pytorchs_refuse_its_keywords(name):
    with pytest.raises(TypeError, match="dim"):
        getattr(matrix(), name)(dim=0)


def test_median_by_dim_is_the_lower_one():
    assert matrix().median(axis=1).tolist() == [2.5, 6.5]
    assert matrix().median(dim=1, mode="avg").tolist() == [2.5, 6.5]
    assert [part.tolist() for part in matrix().median(dim=1)] == [[2, 6], [2, 3]]


def test_exported_functions_are_plain_functions():
    assert inspect.isfunction(umiak.sum)
    assert list(inspect.signature(umiak.sum).parameters)[:2] == ["x", "axis"]
    assert umiak.sum.__name__ == "sum" and umiak.sum.__doc__ == umiak.tensor.reduction.sum.__doc__
    assert inspect.ismethod(matrix().sum) and copy.deepcopy(umiak.sum) is umiak.sum
    assert umiak.linalg.matmul is umiak.matmul is umiak.Tensor.matmul
    for function in (umiak.sum, umiak.tanh, umiak.add_, F.relu, umiak.tensor.math.add):
        assert pickle.loads(pickle.dumps(function)) is function
    assert pickle.loads(pickle.dumps(nn.Tanh()))(matrix()).equal_all(matrix().tanh())


def test_a_shape_serves_as_a_list_and_as_a_tuple():
    shape = umiak.ones([2, 3, 4]).shape
    assert isinstance(shape, list) and isinstance(shape, umiak.Size)
    assert shape == [2, 3, 4] and shape == (2, 3, 4) and shape != (2, 3)
    assert shape[1:] == (3, 4) and shape[-1] == 4 and shape.numel() == 24
    assert (1,) + shape[:1] + (5,) + [6] == (1, 2, 5, 6)
    assert str(shape) == "paddle.Size([2, 3, 4])" and f"{shape}" == "[2, 3, 4]"
    assert copy.deepcopy(shape) == pickle.loads(pickle.dumps(shape, 0)) == (2, 3, 4)


def test_a_shape_changes_in_place_as_a_list_does():
    shape = alias = matrix().shape
    dims = other_alias = [1]
    shape += (5,)
    shape[0] = 7
    dims += shape
    assert alias == [7, 4, 5] and other_alias == [1, 7, 4, 5]


def test_a_checkpoint_holds_a_shape(tmp_path):
    umiak.save({"shape": matrix().shape}, str(tmp_path / "state"))
    assert umiak.load(str(tmp_path / "state")) == {"shape": [2, 4]}

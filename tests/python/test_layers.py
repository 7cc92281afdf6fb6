import copy
import pickle
import weakref

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, noise, starting_at
from umiak import nn
from umiak.nn import functional


class TiedPair(nn.Layer):
    def __init__(self):
        super().__init__()
        self.gain = self.create_parameter([1], default_initializer=nn.initializer.Constant(2))
        self.first = self.second = nn.Linear(2, 2, bias_attr=False)

    def forward(self, x):
        return self.second(self.first(x)) * self.gain


def test_a_shared_member_is_trained_once_and_saved_twice():
    net = TiedPair()
    assert [p.name for p in net.parameters()] == ["tied_pair_0.w_0", "linear_0.w_0"]
    assert list(net.state_dict()) == ["gain", "first.weight", "second.weight"]
    assert net.sublayers() == [net.first]


def test_members_follow_assignment_and_deletion():
    net = TiedPair()
    with pytest.raises(TypeError, match="gain"):
        net.gain = umiak.ones([1])
    with pytest.raises(KeyError, match="dot"):
        net.add_parameter("a.b", net.gain)
    net.gain = None
    del net.first
    assert list(net.state_dict()) == ["second.weight"]


def test_train_and_eval_reach_sublayers():
    net = TiedPair()
    assert not net.eval().first.training
    assert net.train().first.training
    assert not net.train(False).first.training


def test_loading_state_reports_what_does_not_fit():
    layer = nn.Linear(1, 2)
    with pytest.warns(UserWarning, match="bias"):
        report = layer.set_state_dict({"weight": counting(1, 2), "extra": 1})
    assert report == (["bias"], ["extra"])
    with pytest.raises(ValueError, match="float64"):
        layer.set_state_dict({"weight": noise(1, 2), "bias": np.zeros(2)})
    check(layer.weight, [[0, 1]])


def test_a_deep_copy_is_trained_on_its_own():
    net = TiedPair()
    twin = copy.deepcopy(net)
    twin(umiak.ones([2])).sum().backward()
    assert net.gain.grad is None and twin.parameters()[0].grad is not None
    assert twin.first is twin.second and twin.gain.name != net.gain.name


def test_sequential(evaluate):
    a, w, b = noise(4, 5, 3), noise(3, 2), noise(2)

    def function(x):
        return nn.Sequential(nn.Linear(3, 2, starting_at(w), starting_at(b)), nn.ReLU())(x)

    close(evaluate(function, a), np.maximum(a @ w + b, 0))


def test_sequential_is_indexed_and_printed():
    net = nn.Sequential(("table", nn.Embedding(5, 2, padding_idx=0)), ("out", nn.Softmax()))
    assert net["out"] is net[-1] is net[1:][0]
    assert repr(net).splitlines() == [
        "Sequential(",
        "  (table): Embedding(5, 2, padding_idx=0, sparse=False, scale_grad_by_freq=False)",
        "  (out): Softmax(axis=-1)",
        ")",
    ]


def test_linear_starts_from_xavier_weights_and_zeros():
    layer = nn.Linear(500, 100)
    assert 0.099 < layer.weight.abs().max() <= 0.1
    check(layer.bias, np.zeros(100))


@pytest.mark.parametrize("sparse", [False, True])
def test_embedding_skips_the_padding_row(sparse):
    table = nn.Embedding(4, 1, -1, sparse=sparse, weight_attr=starting_at(counting(4, 1) + 1))
    rows = table(umiak.to_tensor([[2, 3], [2, 0]]))
    check(rows, [[[3], [0]], [[3], [1]]])
    rows.sum().backward()
    assert table.weight.grad.is_selected_rows() == sparse
    check(table.weight.grad, [[1], [0], [2], [0]])


def test_sparse_and_dense_gradients_add_up():
    table = leaf(np.ones([3, 1]))
    for ids in ([0], [0, 2]):
        functional.embedding(umiak.to_tensor(ids), table, sparse=True).sum().backward()
    (table * 10).sum().backward()
    check(table.grad, [[12], [10], [11]])


def test_embedding_options():
    table = leaf([[3, 4], [0, 1], [6, 8]])
    ids = umiak.to_tensor([0, 0, 1])
    functional.embedding(ids, table, max_norm=2.5, scale_grad_by_freq=True).sum().backward()
    close(table, [[1.5, 2], [0, 1], [6, 8]])
    check(table.grad, [[1, 1], [1, 1], [0, 0]])
    assert nn.Embedding(1, 1, dtype="float64").weight.dtype is umiak.float64


@pytest.mark.parametrize("bad", [-1, 3])
def test_embedding_refuses_an_id_that_is_no_row(bad):
    with pytest.raises(ValueError, match=f"id {bad} "):
        nn.Embedding(3, 2)(umiak.to_tensor([0, bad]))


def test_softmax(evaluate):
    result = evaluate(lambda x: functional.softmax(x, 0, "float64"), [[1000, 0], [1000, -1000]])
    check(result, [[0.5, 1], [0.5, 0]], "float64", tolerance=1e-12)


def test_hooks_change_inputs_and_outputs_until_removed():
    layer = nn.Identity()
    before = layer.register_forward_pre_hook(lambda _, inputs: inputs[0] + "b")
    layer.register_forward_pre_hook(
        lambda _, inputs, kwargs: ((kwargs["input"] + "a",), {}), prepend=True, with_kwargs=True
    )
    layer.register_forward_post_hook(lambda _, inputs, output: output + "c")
    assert layer(input="") == "abc"
    before.remove()
    assert layer(input="") == "ac"


def test_only_a_hook_that_asks_for_it_runs_after_an_error():
    layer, calls = nn.Layer(), []
    layer.register_forward_post_hook(lambda *_: calls.append("plain"))
    layer.register_forward_post_hook(lambda *_: calls.append("always"), always_call=True)
    with pytest.raises(NotImplementedError):
        layer()
    assert calls == ["always"]


def test_only_registered_persistable_buffers_are_saved():
    layer = nn.Layer()
    layer.register_buffer("steps", umiak.zeros([]))
    layer.register_buffer("cache", umiak.zeros([]), persistable=False)
    layer.mask = umiak.ones([])
    layer.steps = layer.steps + 1
    assert [name for name, _ in layer.named_buffers()] == ["steps", "cache", "mask"]
    assert nn.Sequential(layer).state_dict(structured_name_prefix="a.") == {"a.0.steps": 1}
    layer.register_state_dict_hook(lambda state: {key.upper(): x for key, x in state.items()})
    assert list(layer.state_dict()) == ["STEPS"]


def test_attributes_follow_edits_of_the_registries_in_copies_too():
    for net in (TiedPair(), copy.deepcopy(TiedPair()), pickle.loads(pickle.dumps(TiedPair()))):
        net._sub_layers["first"] = other = nn.Identity()
        net._parameters.pop("gain")
        assert net.first is other and not hasattr(net, "gain")


def test_a_layer_is_freed_with_its_last_reference():
    reference = weakref.ref(TiedPair())
    assert reference() is None


def test_casts_keep_the_objects_and_spare_ids():
    layer = nn.Linear(1, 1)
    layer.register_buffer("ids", umiak.arange(2))
    weight = layer.weight
    layer(umiak.ones([1])).sum().backward()
    assert layer.to(dtype="float64").weight is weight and weight.trainable
    assert (weight.dtype, layer.ids.dtype) == (umiak.float64, umiak.int64)
    layer(umiak.ones([1], "float64")).sum().backward()
    check(weight.grad, [[2]], "float64")


def test_a_layer_list_numbers_its_layers_afresh():
    a, b, c = (nn.Linear(1, 1, bias_attr=False) for _ in range(3))
    layers = nn.LayerList([a, b])
    layers.insert(-1, c)
    assert layers.pop(0) is a and list(layers) == [c, b] and layers.get_sublayer("1") is b
    assert list(layers.state_dict()) == ["0.weight", "1.weight"]
    with pytest.raises(IndexError, match="2"):
        layers[2]


def test_dicts_and_lists_of_members():
    weight = nn.Parameter(umiak.ones([1]))
    members = {"items": nn.ParameterList([weight]), "b": nn.ParameterDict({"w": weight})}
    layers = nn.LayerDict(members)
    assert dict(layers.items()) == members and layers["items"][-1] is weight
    assert list(layers.state_dict()) == ["items.0", "b.w"]


def test_bilinear(evaluate):
    a, b, w = noise(4, 2), noise(4, 3), noise(5, 2, 3)
    result = evaluate(lambda *x: nn.Bilinear(2, 3, 5, starting_at(w))(*x), a, b)
    close(result, np.einsum("ni,kij,nj->nk", a, w, b))


def test_unflatten(evaluate):
    check(evaluate(nn.Unflatten(0, [2, -1]), counting(6)), counting(2, 3))

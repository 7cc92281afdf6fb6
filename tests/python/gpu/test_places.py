"""Tensors, layers and creation functions in places."""

import os
import subprocess
import sys

import numpy as np
import pytest

import umiak
from umiak import fluid, nn, ragged
from umiak.device import as_place, counters, device_guard


def test_a_place_knows_itself(device):
    kind, number = device.split(":")
    place = umiak.CUDAPlace(int(number)) if kind == "gpu" else umiak.CustomPlace(kind, int(number))
    assert (repr(place), place.get_device_id()) == (f"Place({device})", int(number))
    assert (place.is_gpu_place(), place.is_custom_place()) == (kind == "gpu", kind == "opencl")
    assert place == as_place(device) != umiak.CPUPlace()
    with pytest.raises(ValueError, match="is not available"):
        umiak.set_device(f"{kind}:63")
    assert umiak.get_device() == "cpu"


def test_a_tensor_goes_there_and_back(device):
    x = umiak.to_tensor([[1.5, 2.0]], place=device, stop_gradient=False)
    assert f"place=Place({device})" in repr(x)
    assert (x.tolist(), x[0, 1].item(), x.to(device) is x) == ([[1.5, 2.0]], 2.0, True)
    assert umiak.ones([1]).to(x).place == x.new_zeros([1]).place == x.place
    home = x.cpu()
    assert home.place.is_cpu_place()
    (home * 3).sum().backward()
    assert (x.grad.place, x.grad.tolist()) == (x.place, [[3, 3]])


def test_the_environment_chooses_for_a_script(device):
    script = "import umiak; print(umiak.to_tensor([1]).place)"
    environment = {**os.environ, "UMIAK_DEVICE": device}
    shown = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert shown.strip() == f"Place({device})"


MAKERS = {
    "zeros": lambda **where: umiak.zeros([3], **where),
    "empty": lambda **where: umiak.empty([3], **where),
    "arange": lambda **where: umiak.arange(3, **where),
    "rand": lambda **where: umiak.rand([3], **where),
    "as_tensor": lambda **where: umiak.as_tensor([1, 2], **where),
}


@pytest.mark.parametrize("name", MAKERS)
def test_creation_takes_a_device_or_the_chosen_one(device, name):
    before = counters()
    assert MAKERS[name](device=device).place == as_place(device)
    assert (counters() - before).uploads <= (name == "as_tensor") + (counters() - before).fallbacks
    with device_guard(device):
        assert MAKERS[name]().place == as_place(device)
        assert MAKERS[name](device="cpu").place.is_cpu_place()


@pytest.mark.parametrize("make", [umiak.zeros_like, umiak.empty_like, umiak.rand_like])
def test_a_like_is_in_the_same_place(device, make):
    assert make(umiak.ones([3], device=device)).place == as_place(device)
    with device_guard(device):
        assert make(umiak.ones([3], device="cpu")).place.is_cpu_place()


def test_mixed_places_are_refused(device):
    x = umiak.ones([2], device=device)
    for here in (umiak.ones([2]), umiak.to_tensor([1.0, 2.0]), nn.Linear(2, 2).bias):
        with pytest.raises(ValueError, match=f"on cpu, but another is on {device}"):
            x + here


def test_shapes_arrays_and_pinned_memory_join_any_place(device):
    x = umiak.ones([2, 2], device=device)
    before = counters()
    sizes = umiak.shape(x).astype("float32") * 2
    assert (sizes.tolist(), counters()) == ([4, 4], before)
    pinned = x.pin_memory()
    assert pinned.place.is_cuda_pinned_place() and pinned.cpu().place.is_cpu_place()
    total = x * sizes + np.float32([1, 2]) + pinned
    assert (total.place, total.tolist()) == (x.place, [[6, 7], [6, 7]])


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: ragged.from_lengths(rows, [1, 2]),
        lambda rows: ragged.from_offsets(rows, [0, 1, 3]),
        lambda rows: ragged.from_sequences([rows[:1], rows[1:]]),
        lambda rows: ragged.from_sequences([[1.0], [2.0, 3.0]]),
        lambda rows: ragged.from_padded(rows[[0, 0, 1, 2]].reshape(2, 2), [1, 2]),
        lambda rows: ragged.collate([rows[:1], rows[1:]]),
        lambda rows: fluid.create_lod_tensor(rows, [[1, 2]], umiak.get_device()),
    ],
)
def test_a_ragged_batch_of_plain_data_is_on_the_chosen_device(device, make):
    with device_guard(device):
        batch = make(np.float32([1, 2, 3]))
    assert (batch.place, batch.lod()) == (as_place(device), [[0, 1, 3]])
    assert (batch + umiak.ones([3])).tolist() == [2, 3, 4]


def test_a_loaders_workers_make_their_tensors_on_the_cpu(device):
    class Squares(umiak.io.Dataset):
        def __len__(self):
            return 2

        def __getitem__(self, index):
            return umiak.to_tensor([index + 1.0]) ** 2

    with device_guard(device):
        (batch,) = umiak.io.DataLoader(Squares(), batch_size=2, num_workers=1)
        assert (batch * umiak.ones([1])).tolist() == [[1], [4]]


def test_a_layer_moves_with_its_gradients(device):
    layer = nn.Linear(2, 3)
    weight, expected = layer.weight, layer(umiak.ones([1, 2]))
    expected.sum().backward()
    assert layer.to(device).weight is weight
    assert weight.place == weight.grad.place == as_place(device) and not weight.stop_gradient
    np.testing.assert_allclose(layer(umiak.ones([1, 2], device=device)), expected, rtol=1e-6)
    assert layer.cpu().bias.place.is_cpu_place()


def test_an_executor_runs_on_its_place(device, static_mode):
    main, startup, scope = umiak.static.Program(), umiak.static.Program(), umiak.static.Scope()
    with umiak.static.program_guard(main, startup):
        layer = nn.Linear(2, 3)
        y = layer(umiak.static.data("x", [None, 2]))
    umiak.static.Executor("cpu").run(startup, scope=scope)
    results = []
    for place in (device, "cpu"):
        feed = {"x": np.ones([1, 2], "float32")}
        results += umiak.static.Executor(place).run(main, feed, [y], scope=scope)
        assert scope.find_var(layer.weight.name).get_tensor().place == as_place(place)
    np.testing.assert_allclose(*results, rtol=1e-6)

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import umiak
from checks import check, leaf, run, start_up, starting_at

SIDE = 256  # enough for a product to use the pool and release the GIL


def in_threads(function, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, items))


def test_modes_belong_to_their_thread():
    umiak.enable_static()
    with umiak.no_grad():
        modes = in_threads(lambda _: (umiak.is_grad_enabled(), umiak.in_dynamic_mode()), [0])
    assert modes == [(True, True)]


def test_threads_add_to_one_gradient():
    weight = leaf(np.ones([SIDE, SIDE]))
    in_threads(lambda k: (weight * k).sum().backward(), range(2000))
    check(weight.grad, np.full([SIDE, SIDE], sum(range(2000))))


def test_threads_share_one_program(static_mode):
    layer = umiak.nn.Linear(SIDE, SIDE, starting_at(np.eye(SIDE)))
    y = layer(umiak.static.data("x", [None, SIDE])).sum()
    start_up()
    sums = in_threads(lambda rows: run(y, x=np.ones([rows, SIDE], "float32"))[0], range(0, 400, 10))
    assert sums == [rows * SIDE for rows in range(0, 400, 10)]


def test_an_error_stays_in_its_thread():
    def attempt(size):
        with pytest.raises(ValueError, match=rf"\[{size}\]"):
            umiak.ones([size]) + umiak.ones([2])

    in_threads(attempt, range(3, 100))


def large_product():
    x = umiak.ones([SIDE, SIDE])
    return (x @ x).mean().item()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_pool_works_on_both_sides_of_a_fork():
    assert large_product() == SIDE
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(large_product).get(timeout=30) == SIDE
    assert large_product() == SIDE


def trained(seed):
    """From no generator, since threads would take turns at that."""
    draw = np.random.RandomState(seed)
    model = umiak.nn.Sequential(
        umiak.nn.Linear(SIDE, SIDE), umiak.nn.ReLU(), umiak.nn.Linear(SIDE, 2)
    )
    for parameter in model.parameters():
        parameter.set_value(draw.randn(*parameter.shape).astype("float32") / 16)
    adam = umiak.optimizer.Adam(parameters=model.parameters())
    for _ in range(10):
        model(umiak.to_tensor(draw.randn(64, SIDE), "float32")).square().mean().backward()
        adam.step()
        adam.clear_grad()
    return model[0].weight.numpy().tobytes()


def test_threads_train_separate_models_as_each_would_alone():
    assert in_threads(trained, range(6)) == list(map(trained, range(6)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_trains_though_another_thread_was_training_as_it_forked():
    expected = trained(0)
    with ThreadPoolExecutor(1) as background:
        others = background.map(trained, range(8))
        for _ in range(4):
            with multiprocessing.get_context("fork").Pool(1) as children:
                assert children.apply_async(trained, [0]).get(timeout=30) == expected
        assert next(others) == expected

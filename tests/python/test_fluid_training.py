"""fluid's training, where Paddle 1.8.5 cannot be the reference."""

import numpy as np
import pytest

import umiak
from umiak import compat, fluid
from umiak.fluid import dygraph, layers, optimizer


def constant(name, value):
    start = fluid.initializer.Constant(value)
    return layers.create_parameter([1], "float32", name, default_initializer=start)


def history(variable, steps):
    executor = fluid.Executor()
    executor.run(fluid.default_startup_program())
    return [executor.run(fetch_list=[variable])[0].item() for _ in range(steps)]


def test_lookahead_goes_back_part_of_the_way():
    weight = constant("w", 10)
    optimizer.LookaheadOptimizer(optimizer.SGD(1.0), alpha=0.25, k=2).minimize(weight * 1)
    assert history(weight, 4) == [9, 9.5, 8.5, 9]


def test_recompute_is_its_optimizer():
    weight = constant("w", 10)
    recompute = optimizer.RecomputeOptimizer(optimizer.SGD(1.0))
    recompute._set_checkpoints([weight])
    recompute.minimize(weight * 2)
    assert history(weight, 2) == [8, 6]


def test_a_clip_that_is_set_reaches_only_its_parameters():
    a, b = constant("a", 0), constant("b", 0)
    fluid.clip.set_gradient_clip(fluid.clip.GradientClipByValue(1), [a.name])
    optimizer.SGD(1.0).minimize((a + b) * 5)
    assert (history(a, 1), history(b, 1)) == ([-1], [-5])


def test_a_fetch_joins_the_results_of_the_places():
    shares = [[[1.0], [2.0, 3.0]], [[], [4.0]]]
    feed = [{"x": umiak.ragged.from_sequences(share).unsqueeze(1)} for share in shares]
    x = fluid.data("x", [None, 1], lod_level=1)
    compiled = fluid.CompiledProgram(fluid.default_main_program())
    sums = layers.sequence_pool(x, "sum")
    compiled = compiled.with_data_parallel(places=fluid.cpu_places(2))
    assert fluid.Executor().run(compiled, feed, [sums])[0].ravel().tolist() == [1, 5, 0, 4]
    with pytest.raises(TypeError, match="the same names"):
        fluid.Executor().run(compiled, [feed[0], {}], [sums])


def test_an_eager_warmup_starts_from_its_start():
    warmup = dygraph.LinearLrWarmup(0.9, 4, 0.1, 0.5)
    assert [float(warmup()) for _ in range(4)] == pytest.approx([0.2, 0.3, 0.4, 0.9])


@pytest.mark.parametrize("by_epoch", [False, True])
def test_an_optimizer_resumes_with_its_decay(by_epoch):
    def train(steps, saved=None):
        with dygraph.guard():
            weight = constant("w", 1)
            decay = dygraph.StepDecay(0.1, 1) if by_epoch else dygraph.NaturalExpDecay(0.1, 1, 0.5)
            adam = optimizer.Adam(decay, parameter_list=[weight])
            if saved:
                weight.set_value(saved[0])
                adam.set_dict(saved[1])
            for _ in range(steps):
                (weight * weight).backward()
                adam.minimize(weight)
                if by_epoch:
                    decay.epoch()
            return weight.numpy(), adam.state_dict()

    assert train(2, train(1))[0] == train(3)[0] != train(2)[0]


def test_a_truncated_normal_is_cut_by_its_deviation():
    with dygraph.guard():
        start = fluid.initializer.TruncatedNormal(5.0, 0.1)
        values = layers.create_parameter([999], "float32", default_initializer=start).numpy()
    assert 0.18 < np.abs(values - 5).max() <= 0.2001


def test_enable_dygraph_lasts_until_it_is_disabled():
    fluid.enable_dygraph()
    assert layers.ones([1], "float32").numpy() == 1
    fluid.disable_dygraph()
    assert not fluid.in_dygraph_mode()


def test_adadelta_warns_that_it_has_no_rate():
    weight = constant("w", 0)
    with pytest.warns(UserWarning, match="rate of 1"):
        optimizer.Adadelta(0.01, epsilon=1.0, rho=0.25).minimize(weight * 2)
    assert history(weight, 1) == [-1]  # 2 * sqrt(1 / (0.75 * 4 + 1))


def test_ftrl_has_an_l2_apart_from_its_l1():
    weight = constant("w", 0)
    optimizer.Ftrl(1.0, l1=1.0, l2=2.5).minimize(weight * 3)
    assert history(weight, 1) == [-0.25]  # (1 - 3) / (3 + 2 * 2.5)


def test_compat():
    words = [b"a", "b"]
    assert compat.to_text(words, inplace=True) is words
    assert (words, compat.to_bytes({"k": "é"})) == (["a", "b"], {b"k": "é".encode()})
    assert [compat.round(x) for x in (0.5, -2.5)] == [1, -3]


def test_a_parameter_has_the_clip_of_its_attr():
    attr = fluid.ParamAttr(
        "w", fluid.initializer.Constant(0), gradient_clip=fluid.clip.GradientClipByValue(1)
    )
    weight = layers.create_parameter([1], "float32", attr=attr)
    optimizer.SGD(1.0).minimize(weight * 5)
    assert history(weight, 2) == [-1, -2]


def test_a_seeded_program_draws_a_new_mask_at_each_run():
    fluid.default_main_program().random_seed = 1
    dropped = layers.dropout(layers.ones([64], "float32"), 0.5)
    first, second = (fluid.Executor().run(fetch_list=[dropped])[0] for _ in range(2))
    assert (first != second).any()


def test_a_failure_on_one_place_changes_nothing():
    weight = constant("w", 1)
    optimizer.SGD(1.0).minimize(layers.reshape(layers.data("x", [1]), [1]) * weight)
    executor, one = fluid.Executor(), {"x": np.ones((1, 1), "float32")}
    executor.run(fluid.default_startup_program())
    with pytest.raises(ValueError, match="reshape"):
        executor.run(feed=[one, one, {"x": np.ones((2, 1), "float32")}])
    assert executor.run(feed=one, fetch_list=[weight])[0].item() == 0


def test_trainers_take_batches_in_turn(monkeypatch):
    monkeypatch.setenv("PADDLE_TRAINERS_NUM", "3")
    monkeypatch.setenv("PADDLE_TRAINER_ID", "1")
    assert list(fluid.contrib.reader.distributed_batch_reader(lambda: range(8))()) == [1, 4]


def test_the_size_of_a_program(capsys):
    layers.fc(fluid.data("x", [None, 3]), 2)
    assert fluid.contrib.memory_usage(fluid.default_main_program(), 5) == (32, 232, "B")
    fluid.contrib.model_stat.summary(fluid.default_main_program())
    assert capsys.readouterr().out.endswith("Total PARAMs: 8\n")

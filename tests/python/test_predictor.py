"""`paddle.inference`, its older forms, and load_inference_model, on models that umiak saves."""

import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import umiak as paddle
from umiak import fluid, inference, static
from umiak.fluid import core

RNG = np.random.default_rng(0)
WEIGHT = RNG.standard_normal((64, 32), np.float32) / 8


def rows(count):
    return RNG.standard_normal((count, 64), np.float32)


def hidden_of(x):
    return np.tanh(x @ WEIGHT)


def assert_close(got, expected):
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5)


def save(prefix, build):
    """`build` gives the inputs and the outputs."""
    main, startup = static.Program(), static.Program()
    paddle.enable_static()
    try:
        with static.scope_guard(static.Scope()), static.program_guard(main, startup):
            inputs, outputs = build()
            static.Executor().run(startup)
            static.save_inference_model(str(prefix), inputs, outputs, None, program=main)
    finally:
        paddle.disable_static()
    return prefix


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Gives tanh(x @ WEIGHT), and that plus `shift`."""

    def build():
        x, shift = static.data("x", [None, 64]), static.data("shift", [1])
        attr = paddle.ParamAttr("w", paddle.nn.initializer.Assign(WEIGHT))
        hidden = paddle.tanh(x @ static.create_parameter([64, 32], "float32", attr=attr))
        return [x, shift], [hidden, hidden + shift]

    return save(tmp_path_factory.mktemp("model") / "net", build)


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    """A predictor that counts up to its input."""

    def build():
        end = static.data("end", [1], "int64")
        start = paddle.zeros([1], "int64")
        return [end], static.nn.while_loop(lambda i: i < end, lambda i: [i + 1], [start])

    folder = save(tmp_path_factory.mktemp("counter") / "net", build).parent
    return inference.create_predictor(inference.Config(folder))


@pytest.fixture
def config(prefix):
    return inference.Config(f"{prefix}.pdmodel", f"{prefix}.pdiparams")


@pytest.fixture
def predictor(config):
    return inference.create_predictor(config)


def contents(prefix):
    return [prefix.with_suffix(end).read_bytes() for end in (".pdmodel", ".pdiparams")]


def feed(predictor, x, shift=0.0):
    predictor.get_input_handle("x").copy_from_cpu(x)
    predictor.get_input_handle("shift").copy_from_cpu(np.float32([shift]))


def output(predictor, index=0):
    return predictor.get_output_handle(predictor.get_output_names()[index])


def through_handles(predictor, x):
    feed(predictor, x)
    predictor.run()
    return output(predictor).copy_to_cpu()


def test_handles_that_are_taken_once_serve_runs_of_any_shape(predictor):
    assert predictor.get_input_names() == ["x", "shift"]
    x, shifted = predictor.get_input_handle("x"), output(predictor, 1)
    assert (x.shape(), x.type()) == ([-1, 64], inference.DataType.FLOAT32)
    predictor.get_input_handle("shift").copy_from_cpu(np.float32([2]))
    batches, results = [rows(3), np.asfortranarray(rows(5)), rows(0)], []
    for batch in batches:
        x.reshape(batch.shape)
        x.copy_from_cpu(batch)
        predictor.run()
        assert shifted.shape() == [len(batch), 32]
        results.append(shifted.copy_to_cpu())
        predictor.try_shrink_memory()
    for batch, result in zip(batches, results):
        assert_close(result, hidden_of(batch) + 2)


def test_an_input_is_copied_unless_it_is_shared(predictor):
    x = rows(2)
    feed(predictor, x)
    expected = hidden_of(x)
    x[:] = 0
    predictor.run()
    assert_close(output(predictor).copy_to_cpu(), expected)
    shared = paddle.to_tensor(rows(2))
    predictor.get_input_handle("x").share_external_data(shared)
    shared.scale_(0.5)
    predictor.run()
    assert_close(output(predictor).copy_to_cpu(), hidden_of(shared.numpy()))


def test_a_lod_may_come_before_its_rows(predictor):
    predictor.get_input_handle("x").set_lod([[0, 1, 4]])
    through_handles(predictor, rows(4))
    assert output(predictor).lod() == [[0, 1, 4]]


def test_a_run_on_tensors_is_untouched_by_the_callers_modes(predictor, monkeypatch):
    monkeypatch.setattr(paddle.amp.casting, "_on_cpu", True)
    x = paddle.to_tensor(rows(2), stop_gradient=False)
    with paddle.amp.auto_cast(level="O2"):
        hidden, _ = predictor.run([x, np.float32([1])])
    assert hidden.stop_gradient
    assert_close(hidden.numpy(), hidden_of(x.numpy()))
    paddle.enable_static()
    assert_close(through_handles(predictor, batch := rows(1)), hidden_of(batch))


def test_misuse_is_named(predictor):
    with pytest.raises(RuntimeError, match="'x' has no data"):
        predictor.run()
    with pytest.raises(RuntimeError, match=r"no input 'y', only \['x', 'shift'\]"):
        predictor.get_input_handle("y")
    with pytest.raises(ValueError, match="has 2 inputs, but is given 1"):
        predictor.run([rows(1)])
    with pytest.raises(ValueError, match=r"input 1 .* with values"):
        predictor.run([rows(1), None])
    with pytest.raises(ValueError, match="is an output"):
        output(predictor).copy_from_cpu(rows(1))
    with pytest.raises(TypeError, match="ndarray"):
        predictor.get_input_handle("x").copy_from_cpu([1.0])
    with pytest.raises(ValueError, match="names no model"):
        inference.create_predictor(inference.Config())


def test_a_failed_run_leaves_no_older_result(predictor):
    through_handles(predictor, rows(2))
    with pytest.raises(ValueError, match="matmul"):
        through_handles(predictor, rows(2)[:, :5])
    with pytest.raises(RuntimeError, match="run the predictor"):
        output(predictor).copy_to_cpu()


def test_each_way_to_name_the_model(prefix):
    program, params = contents(prefix)
    in_memory, by_parts = inference.Config(), inference.Config()
    in_memory.set_model_buffer(program + b"spare", len(program), params, len(params))
    by_parts.set_prog_file(f"{prefix}.pdmodel")
    by_parts.set_params_file(f"{prefix}.pdiparams")
    folder, x = prefix.parent, rows(2)
    for config in in_memory, by_parts, inference.Config(folder), inference.Config(folder, "net"):
        predictor = inference.create_predictor(inference.Config(config))
        assert_close(through_handles(predictor, x), hidden_of(x))
    with pytest.raises(ValueError, match="does not hold"):
        in_memory.set_model_buffer(program, len(program) + 1, params, len(params))


def test_an_engine_that_is_lacking_warns_once(config, monkeypatch):
    monkeypatch.setattr(inference.switches, "_warned_of", set())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            config.enable_tensorrt_engine(precision_mode=inference.PrecisionType.Half)
            config.set_trt_dynamic_shape_info({}, {}, {})
            config.enable_mkldnn()
    assert [("TensorRT" in str(w.message), w.filename) for w in caught] == [(True, __file__)]
    assert config.mkldnn_enabled() and not config.tensorrt_engine_enabled()
    assert_close(through_handles(inference.create_predictor(config), x := rows(2)), hidden_of(x))


@pytest.mark.parametrize("count", [1, 1000])
def test_a_predictors_thread_count_changes_no_result_and_no_other_run(config, predictor, count):
    before, x = paddle.runtime.num_threads(), rows(2000)
    config.set_cpu_math_library_num_threads(count)
    limited = through_handles(inference.create_predictor(config), x)
    assert paddle.runtime.num_threads() == before
    assert np.array_equal(limited, through_handles(predictor, x))


def test_clones_have_their_own_handles(config):
    pool = inference.PredictorPool(config, 2)
    pairs = [(pool.retrieve(0), rows(1)), (pool.retrive(1), rows(2))]
    for predictor, x in pairs:
        feed(predictor, x)
    for predictor, x in pairs:
        predictor.run()
        assert_close(output(predictor).copy_to_cpu(), hidden_of(x))
    with pytest.raises(ValueError, match="no predictor 2"):
        pool.retrieve(2)


def test_four_threads_on_one_predictor_give_one_threads_results(predictor):
    batches = [rows(count) for count in RNG.integers(1, 1500, 40)]
    expected = [through_handles(predictor, x) for x in batches]
    all_fed = threading.Barrier(4, timeout=60)

    def work(x):
        feed(predictor, x)
        all_fed.wait()
        predictor.run()
        return predictor.run([x, np.float32([0])])[0].numpy(), output(predictor).copy_to_cpu()

    with ThreadPoolExecutor(4) as pool:
        for results, alone in zip(pool.map(work, batches), expected):
            assert all(np.array_equal(result, alone) for result in results)


def test_one_thread_may_run_what_another_fed(predictor):
    with ThreadPoolExecutor(1) as pool:
        for x in rows(1), rows(2):
            feed(predictor, x)
            pool.submit(predictor.run).result()
            assert_close(output(predictor).copy_to_cpu(), hidden_of(x))


def test_another_thread_runs_during_an_endless_loop_and_can_interrupt_it(counter):
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            counter.run([np.int64([2**62])])
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)
    assert counter.run([np.int64([200])])[0].tolist() == [200]


def test_paddle_tensors_are_matched_by_order_or_by_name(prefix):
    x = rows(3)
    flat = core.PaddleTensor(x.ravel(), "shift")
    flat.shape, flat.lod = [3, 64], [[0, 2, 3]]
    shift = core.PaddleTensor()
    shift.name, shift.shape, shift.data = "x", [1], core.PaddleBuf([2])
    config = core.AnalysisConfig(str(prefix.parent))
    hidden, shifted = core.create_paddle_predictor(config).run([flat, shift])
    assert (hidden.lod, hidden.dtype) == ([[0, 2, 3]], core.PaddleDType.FLOAT32)
    assert hidden.data.float_data() == hidden.as_ndarray().ravel().tolist()
    assert_close(shifted.as_ndarray(), hidden_of(x) + 2)

    config.switch_specify_input_names(True)
    flat.name, shift.name = "x", "shift"
    predictor = core.create_paddle_predictor(config.to_native_config()).clone()
    assert_close(predictor.run([shift, flat])[1].as_ndarray(), hidden_of(x) + 2)
    with pytest.raises(ValueError, match="inputs are"):
        predictor.run([flat, flat])
    flat.shape = [4, 64]
    with pytest.raises(ValueError, match="768 bytes"):
        predictor.run([flat, shift])


def test_zero_copy_run(config):
    predictor, x = core.create_paddle_predictor(config), rows(2)
    assert predictor.get_input_tensor_shape() == {"x": [-1, 64], "shift": [1]}
    predictor.get_input_tensor("x").copy_from_cpu(x)
    predictor.get_input_tensor("shift").copy_from_cpu(np.float32([0]))
    predictor.zero_copy_run()
    name = predictor.get_output_names()[0]
    assert_close(predictor.get_output_tensor(name).copy_to_cpu(), hidden_of(x))


@pytest.mark.parametrize(
    "load",
    [
        lambda prefix: static.load_inference_model(str(prefix), None),
        lambda prefix: static.load_inference_model(
            prefix.parent, None, model_filename="net", params_filename="net.pdiparams"
        ),
        lambda prefix: fluid.io.load_inference_model(
            prefix.parent, None, "net.pdmodel", "net.pdiparams"
        ),
        lambda prefix: fluid.io.load_inference_model(None, None, *contents(prefix)),
    ],
)
def test_a_loaded_program_runs_with_its_weights_in_the_scope(prefix, load):
    program, names, fetches = load(prefix)
    assert names == ["x", "shift"]
    assert [weight.name for weight in program.all_parameters()] == ["w"]
    given = {"x": rows(2), "shift": np.float32([1])}
    for fetch in fetches[1], fetches[1].name:
        assert_close(static.Executor().run(program, given, [fetch])[0], hidden_of(given["x"]) + 1)
    weight = static.global_scope().find_var("w").get_tensor()
    assert np.array_equal(weight.numpy(), WEIGHT)
    weight.set(WEIGHT * 0, paddle.CPUPlace())
    assert not static.Executor().run(program, given, fetches)[0].any()


def test_any_variable_of_a_loaded_program_can_be_fetched(prefix):
    program, params = contents(prefix)
    program = static.deserialize_program(program)
    static.deserialize_persistables(program, params, None)
    given = {"x": rows(2), "shift": np.float32([1])}
    values = static.Executor().run(program, given, list(program.global_block().vars))
    product = given["x"] @ WEIGHT
    assert any(x.shape == product.shape and np.allclose(x, product, atol=1e-5) for x in values)


def test_a_loaded_program_can_be_trained_further(prefix):
    paddle.enable_static()
    program, _, (hidden, _) = static.load_inference_model(prefix, None)
    with static.program_guard(program, startup := static.Program()):
        loss = (hidden**2).mean()
        paddle.optimizer.SGD(1.0).minimize(loss)
    executor, given = static.Executor(), {"x": rows(8)}
    executor.run(startup)
    first, second = (executor.run(program, given, [loss])[0] for _ in range(2))
    assert second < first


def test_a_failed_load_leaves_the_scope_alone(prefix, tmp_path):
    program, params = contents(prefix)
    (tmp_path / "cut.pdmodel").write_bytes(program)
    (tmp_path / "cut.pdiparams").write_bytes(params + b"\0")
    with pytest.raises((ValueError, RuntimeError), match=r"cut\.pdiparams"):
        static.load_inference_model(tmp_path / "cut", None)
    assert static.global_scope().find_var("w") is None

import os
import sys
from unittest import mock

import numpy as np
import pytest

import umiak
from checks import close, noise
from umiak import callbacks, io, nn, optimizer
from umiak.static import InputSpec

X = noise(24, 4)
DATA = io.TensorDataset([X, (X[:, :1] > 0).astype("int64")])


@pytest.fixture(params=["eager", "static"])
def either_mode(request):
    if request.param == "static":
        umiak.enable_static()


def make_model(rate=0.1, kind=optimizer.Adam, classes=2, **options):
    umiak.seed(0)
    network = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, classes))
    model = umiak.Model(network, InputSpec([None, 4], name="x"), InputSpec([None, 1], "int64", "y"))
    trainer = kind(rate, parameters=model.parameters())
    model.prepare(trainer, nn.CrossEntropyLoss(), umiak.metric.Accuracy(), **options)
    return model


class Recorder(callbacks.Callback):
    def __init__(self):
        self.events = []

    def __getattribute__(self, name):
        if name.startswith("on_"):
            return lambda *arguments: self.events.append(name[3:])
        return super().__getattribute__(name)


def test_fit_evaluate_and_predict_agree(either_mode, capsys):
    model = make_model()
    model.fit(DATA, DATA, batch_size=(10, 24), epochs=6, log_freq=2)
    assert "Epoch 6/6\nstep 2/3 - loss: " in capsys.readouterr().out
    results = model.evaluate(DATA, batch_size=24, verbose=1)
    assert "acc: 1.0000" in capsys.readouterr().out
    assert results["acc"] == 1 and 0 < results["loss"][0] < 0.1
    (batches,) = model.predict(DATA, batch_size=10, verbose=0)
    (scores,) = model.predict(DATA, batch_size=10, stack_outputs=True, verbose=3)
    assert [len(batch) for batch in batches] == [10, 10, 4]
    assert np.array_equal(scores.argmax(1), X[:, 0] > 0)
    (loss,), accuracies = model.eval_batch(*DATA.tensors)
    assert ([float(loss)], accuracies) == (results["loss"], [1])


def test_a_saved_run_resumes_exactly(either_mode, tmp_path):
    model = make_model(optimizer.lr.ExponentialDecay(0.1, 0.5))
    model.fit(DATA, batch_size=8, save_dir=tmp_path / "run", verbose=0)
    names = ["0.pdopt", "0.pdparams", "final.pdopt", "final.pdparams"]
    assert sorted(os.listdir(tmp_path / "run")) == names
    outcomes = []
    for _ in range(2):
        model.fit(DATA, batch_size=8, verbose=0)
        outcomes.append(model.predict_batch(X)[0])
        model.load(tmp_path / "run" / "final.pdparams")
    np.testing.assert_array_equal(*outcomes)


def test_weights_that_do_not_fit_are_refused_or_skipped(tmp_path):
    trained, wider = make_model(), make_model(classes=3)
    trained.train_batch(*DATA.tensors)
    trained.save(tmp_path / "epoch.1")
    with pytest.raises(ValueError, match=r"'2.weight' has the shape \[8, 3\]"):
        wider.load(tmp_path / "epoch.1")
    with pytest.warns(UserWarning, match="skipped"):
        wider.load(tmp_path / "epoch.1", skip_mismatch=True)
    close(wider.network[0].weight, trained.network[0].weight.numpy())


def test_accumulated_gradients_make_one_step():
    halves, whole = make_model(0.05, optimizer.SGD), make_model(0.1, optimizer.SGD)
    halves.fit(DATA, batch_size=12, accumulate_grad_batches=5, verbose=0)
    whole.train_batch(*DATA.tensors)
    close(halves.predict_batch(X)[0], whole.predict_batch(X)[0])


@pytest.mark.filterwarnings("ignore")
def test_mixed_precision_trains():
    model = make_model(amp_configs={"level": "O1", "init_loss_scaling": 8.0})
    model.fit(DATA, batch_size=8, epochs=5, verbose=0)
    assert model.evaluate(DATA, verbose=0)["acc"] == 1
    with pytest.raises(ValueError, match="typo"):
        make_model(amp_configs={"typo": 1})


def test_events_come_in_order_and_num_iters_counts_training_batches():
    recorder = Recorder()
    make_model().fit(DATA, DATA, (12, 24), eval_freq=2, verbose=0, callbacks=recorder, num_iters=3)
    step = ["train_batch_begin", "train_batch_end"]
    evaluation = ["eval_begin", "eval_batch_begin", "eval_batch_end", "eval_end"]
    epochs = [
        "epoch_begin",
        *step,
        *step,
        "epoch_end",
        *evaluation,
        "epoch_begin",
        *step,
        "epoch_end",
    ]
    assert recorder.events == ["train_begin", *epochs, "train_end"]


@pytest.mark.parametrize(("hooks", "steps"), [(None, 6), (callbacks.LRScheduler(False, True), 2)])
def test_the_schedule_steps_by_batch_or_epoch(hooks, steps):
    schedule = optimizer.lr.ExponentialDecay(1.0, 0.5)
    make_model(schedule).fit(DATA, batch_size=8, epochs=2, verbose=0, callbacks=hooks)
    assert schedule() == 0.5**steps


def test_early_stopping_keeps_the_best_and_a_later_fit_runs_in_full(tmp_path):
    model, recorder = make_model(rate=0.0), Recorder()
    hooks = [callbacks.EarlyStopping(patience=2), recorder]
    model.fit(DATA, DATA, 24, 9, save_dir=tmp_path, verbose=0, callbacks=hooks)
    assert recorder.events.count("epoch_end") == 3 and (tmp_path / "best_model.pdparams").exists()
    model.fit(DATA, batch_size=24, epochs=2, verbose=0, callbacks=recorder)
    assert recorder.events.count("epoch_end") == 5


def test_a_plateau_lowers_the_rate():
    model, rates = make_model(rate=1.0), []
    watcher = callbacks.ReduceLROnPlateau("acc", 0.5, patience=1, cooldown=2, min_lr=0.3)
    watcher.set_model(model)
    for accuracy in (0.1, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2):
        watcher.on_eval_end({"acc": accuracy})
        rates.append(model._optimizer.get_lr())
    assert rates == [1, 1, 0.5, 0.5, 0.3, 0.3, 0.3]


def test_dashboards_get_each_step(monkeypatch):
    visualdl, wandb = mock.Mock(), mock.Mock(run=None)
    monkeypatch.setitem(sys.modules, "visualdl", visualdl)
    monkeypatch.setitem(sys.modules, "wandb", wandb)
    hooks = [callbacks.VisualDL("logs"), callbacks.WandbCallback("project")]
    make_model().fit(DATA, DATA, batch_size=12, verbose=0, callbacks=hooks)
    writer, run = visualdl.LogWriter.return_value, wandb.init.return_value
    losses = [call.kwargs for call in writer.add_scalar.mock_calls if "loss" in call.kwargs["tag"]]
    assert [(c["tag"], c["step"]) for c in losses] == [
        ("train/loss", 1),
        ("train/loss", 2),
        ("eval/loss", 0),
    ]
    assert set(run.log.call_args.args[0]) == {"epoch", "eval/loss", "eval/acc"}
    assert writer.close.call_count == run.finish.call_count == 1


def test_misuse_is_named():
    with pytest.raises(AssertionError, match="prepare"):
        umiak.Model(nn.Linear(4, 2)).fit(DATA, verbose=0)
    with pytest.raises(ValueError, match="used up"):
        make_model().fit(iter(io.DataLoader(DATA, batch_size=24)), epochs=2, verbose=0)


def test_summary_counts_each_parameter_once(either_mode, capsys):
    shared = nn.Linear(4, 4)
    shared.bias.trainable = False
    network = nn.Sequential(shared, nn.Dropout(), shared)
    counts = umiak.Model(network, InputSpec([None, 4], name="x")).summary()
    assert counts == umiak.summary(network, (5, 4)) == {"total_params": 20, "trainable_params": 16}
    assert "[[5, 4]]" in capsys.readouterr().out and network[1].training


def test_flops(capsys):
    def count_tanh(layer, inputs, output):
        layer.total_ops += inputs[0].size

    network = nn.Sequential(nn.Conv2D(2, 4, 3, groups=2), nn.Tanh(), nn.Flatten(), nn.Linear(16, 3))
    assert umiak.flops(network, [1, 2, 4, 4]) == 16 * (9 + 1) + 16 * 3
    assert umiak.flops(network, [1, 2, 4, 4], {nn.Tanh: count_tanh}, print_detail=True) == 208 + 16
    assert "conv2d_0" in capsys.readouterr().out and len(network.state_dict()) == 4

import json
import os
import threading

import numpy as np
import pytest

import umiak
from umiak import fluid, inference, nn, profiler, static
from umiak.profiler import ProfilerState, RecordEvent, SortedKeys, SummaryView


def recording(**options):
    return profiler.Profiler(**{"on_trace_ready": lambda _: None, **options})


def table(capsys, recorded, view=SummaryView.OperatorView, **options):
    """The cells of each row, by its name with its indent."""
    recorded.summary(views=view, **options)
    _, head, _, *lines = capsys.readouterr().out.strip().splitlines()
    start = head.index("Calls")
    return {line[:start].rstrip(): line[start:].split() for line in lines}


def trace(recorded, folder):
    recorded.export(folder / "trace.json")
    return json.loads((folder / "trace.json").read_text())["traceEvents"]


def test_a_training_step_shows_its_ops_and_their_gradients(capsys):
    layer, x = nn.Linear(8, 4), umiak.ones([2, 8])
    with recording() as recorded:
        for _ in range(3):
            layer(x).tanh().sum().backward()
    rows = table(capsys, recorded, op_detail=False)
    calls = {name: cells[0] for name, cells in rows.items()}
    assert {"linear": "3", "tanh": "3", "linear_grad": "3"}.items() <= calls.items()
    totals = [float(cells[1]) for cells in rows.values()]
    assert totals == sorted(totals, reverse=True)
    assert 0 < sum(float(cells[5]) for cells in rows.values()) <= 101
    assert "  matmul" not in rows
    assert table(capsys, recorded)["  matmul"][0] == "3"


def test_the_trace_nests_ops_in_marks_and_steps(tmp_path):
    x = umiak.ones([3, 5])
    with recording(record_shapes=True, profile_memory=True) as recorded, RecordEvent("mine"):
        x.exp()
    step, mark, op = trace(recorded, tmp_path)
    assert [each["name"] for each in (step, mark, op)] == ["ProfileStep#0", "mine", "exp"]
    assert op["args"] == {"input_shapes": [[3, 5]], "output_shapes": [[3, 5]], "bytes": 60}
    assert step["ts"] <= mark["ts"] <= op["ts"]
    assert op["ts"] + op["dur"] <= mark["ts"] + mark["dur"] + 0.01
    assert (op["ph"], op["pid"], op["tid"]) == ("X", os.getpid(), threading.get_ident())


def test_only_scheduled_steps_are_recorded(tmp_path):
    scheduler = profiler.make_scheduler(closed=1, ready=1, record=2, repeat=2, skip_first=1)
    assert [scheduler(step).value for step in range(11)] == [0, 0, 1, 2, 3, 0, 1, 2, 3, 0, 0]
    export = profiler.export_chrome_tracing(tmp_path / "log", "worker")
    with recording(scheduler=scheduler, on_trace_ready=export, record_shapes=True) as recorded:
        for step in range(11):
            umiak.zeros([step])
            recorded.step()
    traces = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("log/worker_time_*"))]
    marks = [[e["name"] for e in each["traceEvents"] if "#" in e["name"]] for each in traces]
    assert marks == [["ProfileStep#3", "ProfileStep#4"], ["ProfileStep#7", "ProfileStep#8"]]
    made = {tuple(*e["args"]["output_shapes"]) for e in traces[1]["traceEvents"] if e["args"]}
    assert made == {(7,), (8,)}


def test_a_pair_is_a_range_of_steps():
    ends, states = [], []
    with recording(scheduler=(2, 4), on_trace_ready=lambda p: ends.append(p.step_num)) as recorded:
        for _ in range(5):
            states.append(recorded.current_state.value)
            recorded.step()
    assert (ends, states) == ([4], [0, 1, 2, 3, 0])
    assert recorded.current_state is ProfilerState.CLOSED


def test_a_predictor_shows_its_operators_by_thread(tmp_path, capsys):
    network = nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.ReLU(), nn.Softmax()).eval()
    umiak.jit.save(network, str(tmp_path / "m"), [static.InputSpec([1, 3, 8, 8])])
    predictor = inference.create_predictor(inference.Config(str(tmp_path), "m"))
    image = umiak.ones([1, 3, 8, 8])
    with recording() as recorded:
        thread = threading.Thread(target=predictor.run, args=([image],))
        thread.start()
        thread.join()
    assert {"conv2d", "  conv", "softmax", "  softmax"} <= set(table(capsys, recorded))
    recorded.summary(thread_sep=True, views=[SummaryView.OperatorView])
    assert f"Thread {thread.ident}: Operator Summary" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("work", "shapes", "flops"),
    [
        (umiak.matmul, ([5, 2, 3], [3, 7]), 2 * 5 * 2 * 3 * 7),
        (lambda x, y: umiak.matmul(x, y, True, True), ([3, 2], [4, 7, 3]), 2 * 4 * 2 * 3 * 7),
        (umiak.matmul, ([3], [4, 3, 7]), 2 * 4 * 3 * 7),
        (nn.functional.conv2d, ([2, 3, 5, 5], [4, 3, 3, 3]), 2 * 2 * 4 * 9 * 27),
        (umiak.add, ([2], [2]), 0),
    ],
)
def test_flops_are_those_of_products(work, shapes, flops):
    operands = [umiak.ones(shape) for shape in shapes]
    with recording(with_flops=True) as recorded:
        work(*operands)
    assert sum(event.flops for event in recorded._events) == flops


def test_memory_counts_new_results_alone(capsys):
    x = umiak.ones([10, 100])
    with recording(profile_memory=True) as recorded:
        x.exp().t().sin_()
        x[:5].exp()
    assert table(capsys, recorded, SummaryView.MemoryView) == {"exp": ["2", "6,000", "4,000"]}


def test_a_decorated_function_may_recurse(capsys):
    @RecordEvent("down")
    def down(depth):
        return depth and down(depth - 1)

    down(5)
    with recording() as recorded:
        down(2)
    assert (
        table(capsys, recorded, SummaryView.UDFView, sorted_by=SortedKeys.GPUMax)["down"][0] == "3"
    )


def test_a_timer_alone_gives_rates_and_records_nothing(capsys):
    with profiler.Profiler(timer_only=True) as timer:
        timer.step(num_samples=8)
        assert timer.step_info("images").endswith(" images/s")
        timer.step()
        assert timer.step_info().endswith(" steps/s")
    timer.summary()
    assert not capsys.readouterr().out
    with pytest.raises(RuntimeError, match="no recording"):
        timer.export("never.json")


def test_misuse_is_refused():
    with recording() as recorded, pytest.raises(RuntimeError, match="another profiler"):
        recording().start()
    with pytest.raises(ValueError, match="time unit"):
        recorded.summary(time_unit="h")
    with pytest.raises(NotImplementedError, match="KernelView"):
        recorded.summary(views=SummaryView.KernelView)
    with pytest.raises(NotImplementedError, match="'pb'"):
        recorded.export("never.pb", "pb")
    with pytest.raises(ValueError, match="range of steps"):
        recording(scheduler=(3, 3))


def test_fluid_has_it_under_its_old_names(tmp_path, capsys):
    x = umiak.to_tensor(np.ones(3))
    with fluid.profiler.profiler("CPU", "calls", tmp_path / "profile"):
        x.cos()
        fluid.profiler.reset_profiler()
        x.sin().exp().exp()
    assert [line.split()[0] for line in capsys.readouterr().out.split("\n")[3:5]] == ["exp", "sin"]
    assert "cos" not in (tmp_path / "profile").read_text()

"""A predictor's resident memory. Each figure is from a new process, whose heap has no slack."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import umiak
from residence import megabytes, needs_proc
from umiak import inference, nn
from umiak.static import InputSpec

DETECTOR = Path(__file__).resolve().parents[3] / "shared" / "models" / "ppocr_v3_det"
RUNS, SETTLING_RUNS = 2000, 500

pytestmark = needs_proc


def in_a_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def open_predictor(folder):
    config = inference.Config(str(folder))
    config.set_cpu_math_library_num_threads(1)
    return inference.create_predictor(config)


def growth_over_runs(folder, sides, leaked_bytes=0):
    predictor, rng, leaked = open_predictor(folder), np.random.default_rng(0), []
    for run in range(RUNS):
        if run == SETTLING_RUNS:
            settled = megabytes("RssAnon")
        image = np.ones((1, 3, *rng.choice(sides, 2)), "float32")
        predictor.get_input_handle("x").copy_from_cpu(image)
        predictor.run()
        predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
        leaked.append(b"x" * leaked_bytes)
    return megabytes("RssAnon") - settled


def peak_of_loading(folder):
    before = megabytes("VmRSS")
    open_predictor(folder)
    return megabytes("VmHWM") - before


@pytest.mark.parametrize("leaked_bytes", [0, 1024], ids=["flat", "a leak shows"])
def test_memory_over_runs_at_random_sizes(tmp_path, leaked_bytes):
    net = nn.Sequential(
        nn.Conv2D(3, 8, 3, padding=1),
        nn.BatchNorm2D(8),
        nn.ReLU(),
        nn.MaxPool2D(2),
        nn.Conv2D(8, 8, 3, groups=8),
        nn.Conv2D(8, 1, 1),
    )
    net.eval()
    umiak.jit.save(net, str(tmp_path / "net"), [InputSpec([1, 3, None, None], name="x")])
    growth = in_a_new_process(growth_over_runs, tmp_path, range(8, 48), leaked_bytes)
    assert (growth > 1) == bool(leaked_bytes), f"it grew by {growth} MB"


@pytest.mark.slow
@pytest.mark.skipif(not DETECTOR.exists(), reason="needs ../shared")
def test_a_real_detectors_memory_stays_flat():
    assert in_a_new_process(growth_over_runs, DETECTOR, range(32, 257, 32)) < 2


def test_loading_holds_the_weights_once(tmp_path):
    table = nn.Embedding(8192, 1000, weight_attr=nn.initializer.Constant(1))
    umiak.jit.save(table, str(tmp_path / "table"), [InputSpec([None], "int64")])
    size = (tmp_path / "table.pdiparams").stat().st_size / 2**20
    assert 0.9 * size < in_a_new_process(peak_of_loading, tmp_path) < 1.5 * size

"""Published programs run with random weights, and one network agrees across the two formats."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import umiak
from umiak import static
from umiak.static.loading import read_model

PROGRAMS = Path(__file__).resolve().parents[3] / "shared" / "models" / "programs"
pytestmark = pytest.mark.skipif(not PROGRAMS.exists(), reason="the programs are not there")

IMAGES = np.random.default_rng(0).standard_normal((2, 3, 96, 64), np.float32)


def random_value(rng, weight):
    """Of a size that lets the signal neither die out nor blow up."""
    if weight.ndim > 1:
        fan_in = np.prod(weight.shape[1:]) if weight.ndim == 4 else weight.shape[0]
        return rng.standard_normal(weight.shape) / np.sqrt(fan_in)
    is_shift = re.search(r"\.(b_0|w_1)", weight.name)  # a bias or a mean
    return rng.uniform(-0.1, 0.1, weight.shape) + (not is_shift)


def in_order_of_use(names, content):
    """Layer by layer, and by name within a layer, since the formats order operands differently."""
    if content.startswith(b"{"):
        ops = json.loads(content)["program"]["regions"][0]["blocks"][0]["ops"]
        by_id = {op["O"]["%"]: op["A"][3] for op in ops if op["#"] == "p"}
        uses = [by_id.get(operand["%"]) for op in ops for operand in op.get("I", ())]
        position = {name: at for at, name in enumerate(uses)}
    else:  # a block's operators follow its variables
        position = {name: content.rfind(name.encode()) for name in names}
    of_layer = {name.partition(".")[0]: position.get(name, -1) for name in sorted(names)}
    return sorted(names, key=lambda name: (of_layer[name.partition(".")[0]], name))


def run(name, *inputs):
    (file,) = (PROGRAMS / name).iterdir()
    content, rng, scope = file.read_bytes(), np.random.default_rng(1), static.Scope()
    program, feed_names, fetches, weights = read_model(content, None)
    for weight in map(weights.get, in_order_of_use(weights, content)):
        value = umiak.to_tensor(random_value(rng, weight), weight.dtype)
        scope.var(weight.name).get_tensor().set(value.numpy(), umiak.CPUPlace())
    return static.Executor().run(program, dict(zip(feed_names, inputs)), fetches, scope=scope)[0]


def test_the_detector_is_one_network_in_both_formats():
    older, newer = run("ppocr_v4_det", IMAGES), run("ppocr_v5_det", IMAGES)
    assert older.shape == (2, 1, 96, 64)
    assert np.abs(older[0] - older[1]).max() > 1e-3  # the images are not drowned by the biases
    np.testing.assert_allclose(newer, older, atol=1e-5)


@pytest.mark.parametrize(("name", "letters"), [("ppocr_v4_rec", 6625), ("ppocr_v5_rec", 18385)])
def test_a_recogniser_gives_a_distribution_for_each_step(name, letters):
    probabilities = run(name, IMAGES[:, :, :48])
    assert probabilities.shape == (2, 8, letters)
    np.testing.assert_allclose(probabilities.sum(-1), 1, atol=1e-4)


def test_the_tagger_does_not_read_past_a_length():
    ids = np.random.default_rng(2).integers(1, 100, (2, 9))
    tags = run("lac_v2", ids, np.int64([9, 5]))
    assert tags.shape == (2, 9)
    assert tags[1, :5].tolist() == run("lac_v2", ids[1:, :5], np.int64([5]))[0].tolist()

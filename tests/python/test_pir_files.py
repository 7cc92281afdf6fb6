"""The JSON of Paddle 3's programs, as it is read and as it is written."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import umiak
from umiak import inference, nn
from umiak.static import InputSpec

CONSTANT = """{"base_code": {"magic": "pir", "version": 1}, "program": {"regions": [{"blocks": [
 {"ops": [
  {"#": "1.full", "I": [],
   "A": [{"N": "value", "AT": {"#": "0.a_f64", "D": VALUE}},
         {"N": "dtype", "AT": {"#": "1.a_dtype", "D": "float64"}}],
   "O": [{"%": 1, "TT": {"#": "0.t_dtensor", "D": [{"#": "0.t_f64"}, []]}}]},
  {"#": "1.fetch", "I": [{"%": 1}], "O": [{"%": 2}], "spare": SPARE,
   "A": [{"N": "name", "AT": {"#": "0.a_str", "D": "NAME"}},
         {"N": "col", "AT": {"#": "0.a_i32", "D": 0}}]}]}]}]}}"""


def constant(value="1.0", name="y", spare="null"):
    return CONSTANT.replace("VALUE", value).replace("NAME", name).replace("SPARE", spare)


def outputs_of(path, *inputs):
    config = inference.Config(str(path), str(path.with_suffix(".pdiparams")))
    predictor = inference.create_predictor(config)
    for name, values in zip(predictor.get_input_names(), inputs):
        predictor.get_input_handle(name).copy_from_cpu(values)
    predictor.run()
    names = predictor.get_output_names()
    return {name: predictor.get_output_handle(name).copy_to_cpu() for name in names}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "model.json").write_text(text, encoding="utf-8")
        return outputs_of(tmp_path / "model.json")

    return read


@pytest.mark.parametrize(
    "text",
    ["-7", "0.1", "-12.5E+2", "9.999999747378752e-06", "5e-324", "1e-99999999999", "9" * 30],
)
def test_numbers_are_read_exactly(read, text):
    assert read(constant(value=text)) == {"y": float(text)}


def test_escapes_become_utf8(read):
    assert list(read(constant(name=r"a\n\"\/\u00e9\u4E2D\ud83d\ude00é"))) == ['a\n"/é中😀é']


def test_deep_nesting_is_read_up_to_the_limit(read):
    assert read(constant(spare="[" * 248 + "]" * 248)) == {"y": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (constant(value="01"), "leading zero"),
        (constant(value="1."), "a digit"),
        (constant(value="1e999"), "too large"),
        (constant(value="1" * 401), "more than 400 digits"),
        (constant(name=r"\ud83d."), "surrogate"),
        (constant(name=r"\ude00"), "surrogate"),
        (constant(name=r"\u0000"), r"U\+0000"),
        (constant(name=r"\x41"), "escape"),
        (constant(name=r"\u12g4"), "hexadecimal"),
        (constant(name="a\nb"), "end of a string"),
        (constant(spare="[1,]"), "a value"),
        (constant(spare="[" * 249 + "]" * 249), "nested more than 256"),
        (constant(spare="[" * 10**6), "nested more than 256"),
        (constant() + "{}", "2 trailing bytes"),
        ('{"name": "another file"}', "not a PIR program"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_refused(read, text, cause):
    with pytest.raises(ValueError, match=rf"model\.json.*{cause}"):
        read(text)


def test_every_truncation_is_refused(read):
    for size in range(1, len(constant())):
        with pytest.raises(ValueError, match="its JSON"):
            read(constant()[:size])


class Looping(nn.Layer):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)

    def forward(self, x):
        def step(count, h):
            h = umiak.static.nn.cond(count % 2 == 0, lambda: self.fc(h).tanh(), lambda: h / 2)
            return count + 1, h

        start = umiak.zeros([], "int64")
        return umiak.static.nn.while_loop(lambda count, h: count < 3, step, [start, x])[1]


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(4, 3, direction="bidirect")

    def forward(self, x):
        return self.lstm(x)[0]


NETWORKS = {
    "cnn": lambda: nn.Sequential(nn.Conv2D(3, 2, 3), nn.BatchNorm2D(2), nn.MaxPool2D(2)),
    "lstm": Recurrent,
    "transformer": lambda: nn.TransformerEncoderLayer(4, 2, 8),
    "loop": Looping,
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_saved_network_is_version_1_and_reads_back(tmp_path, name):
    shape = [3, 4, 4] if name == "cnn" else [5, 4]
    x = np.random.default_rng(0).standard_normal([2, *shape], "float32")
    net = NETWORKS[name]()
    net.eval()
    umiak.jit.save(net, str(tmp_path / "net"), input_spec=[InputSpec([None, *shape])])
    (tmp_path / "net.pdmodel").unlink()
    header = json.loads((tmp_path / "net.json").read_text())["base_code"]
    assert header == {"magic": "pir", "trainable": True, "version": 1}
    (y,) = outputs_of(tmp_path / "net.json", x).values()
    assert_allclose(y, net(umiak.to_tensor(x)).numpy(), rtol=1e-5, atol=1e-6)


def test_what_paddle_3_would_get_wrong_is_written_another_way(tmp_path):
    def halves(x):
        return nn.functional.adaptive_max_pool2d(x, 2).split(2, axis=-1)

    x = np.random.default_rng(0).standard_normal([1, 2, 5, 6], "float32")
    traced = umiak.jit.to_static(halves, input_spec=[InputSpec([None, 2, 5, 6])])
    umiak.jit.save(traced, str(tmp_path / "net"))
    program = json.loads((tmp_path / "net.json").read_text())["program"]
    ops = program["regions"][0]["blocks"][0]["ops"]
    names = [op["#"] for op in ops]
    axis = ops[names.index("1.split_with_num") - 1]
    assert "1.max_pool2d_with_index" in names
    assert [attr["AT"]["D"] for attr in axis["A"] if attr["N"] == "value"] == [3]
    for got, half in zip(outputs_of(tmp_path / "net.json", x).values(), halves(umiak.to_tensor(x))):
        assert_allclose(got, half.numpy())

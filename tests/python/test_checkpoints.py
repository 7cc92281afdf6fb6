import argparse
import fractions
import io
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

import umiak
from checks import check, close, counting, noise, run, start_up
from umiak import nn, static
from umiak.framework import io as checkpoints
from umiak.optimizer import Adam
from umiak.optimizer.lr import StepDecay
from umiak.utils import unique_name
from umiak.utils.atomic import replacing

RECORDED = Path(__file__).resolve().parents[3] / "shared" / "models" / "checkpoints"
needs_recorded = pytest.mark.skipif(not RECORDED.exists(), reason="needs ../shared")


def saved(obj, protocol=4):
    buffer = io.BytesIO()
    umiak.save(obj, buffer, protocol)
    return buffer.getvalue()


def loaded(data, **options):
    return umiak.load(io.BytesIO(data), **options)


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_a_state_dict_is_bare_arrays_and_names_that_numpy_1_reads(protocol):
    layer = nn.Linear(2, 3)
    data = saved(layer.state_dict(), protocol)
    assert b"numpy.core" in data and b"numpy._core" not in data and b"umiak" not in data
    names = {"weight": "linear_0.w_0", "bias": "linear_0.b_0"}
    assert pickle.loads(data)["StructuredToParameterName@@"] == names
    assert {key: tensor.name for key, tensor in loaded(data).items()} == names
    arrays = loaded(data, return_numpy=True, keep_name_table=True)
    assert isinstance(arrays["weight"], np.ndarray) and len(arrays) == 3
    check(layer.weight, arrays["weight"])


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_nested_objects(protocol):
    x = umiak.to_tensor(counting(2, 3)).T.astype("bfloat16")
    plain = [
        None,
        True,
        -(2**70),
        0.5,
        1j,
        "é",
        b"\xff",
        {1, (2, 3)},
        np.float32(2),
        np.dtype("i4"),
    ]
    arrays = {"empty": np.zeros([0, 2]), "odd": np.asfortranarray(counting(2, 3, dtype=">i2"))}
    result = loaded(saved({"plain": plain, "deep": [(x, x)], **arrays}, protocol))
    assert result["plain"] == plain
    [(first, second)] = result["deep"]
    assert first is second and first.name == x.name
    check(first, counting(2, 3).T, "bfloat16")
    for key, array in arrays.items():
        np.testing.assert_array_equal(result[key], array)


def test_a_buffer_holds_one_object_after_another():
    buffer = io.BytesIO(saved(umiak.ones([])) + saved(np.zeros(2)))
    check(umiak.load(buffer), 1, "float32")
    check(umiak.load(buffer), [0, 0], "float64")


def test_old_protocols_cut_large_arrays(monkeypatch):
    monkeypatch.setattr(checkpoints, "_LARGEST_PIECE", 16)
    data = saved({"w": umiak.to_tensor(counting(2, 5))}, 2)
    assert "w@@.2" in pickle.loads(data)
    check(loaded(data)["w"], counting(2, 5))


class Calls:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def test_a_static_tensor_of_paddles():
    check(loaded(pickle.dumps(Calls(eval, ("data", {"data": counting(2)})))), [0, 1])


def test_no_code_is_run(tmp_path):
    folder = str(tmp_path / "made")
    code = f"__import__('os').mkdir({folder!r})"
    for call in (Calls(os.mkdir, (folder,)), Calls(eval, (code, {"data": 0}))):
        with pytest.raises(ValueError, match=r"mkdir|evaluate"):
            loaded(pickle.dumps(call))
    assert not os.path.exists(folder)


def test_saving_warns_of_what_will_not_load():
    with pytest.warns(UserWarning, match="Fraction"):
        saved([fractions.Fraction()])


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_scripts_options_are_plain_data(protocol):
    options = argparse.Namespace(rate=0.1, folder=Path("/data/run"), mean=umiak.ones([2]))
    found = loaded(saved({"options": options}, protocol))["options"]
    assert (found.rate, found.folder, found.mean.tolist()) == (0.1, Path("/data/run"), [1, 1])


def doubling(depth):
    value = ()
    for _ in range(depth):
        value = (value, value)
    return value


def array_of(shape, data):
    function, arguments, _ = np.zeros(1).__reduce__()
    return Calls(function, arguments, (1, shape, np.dtype("u1"), False, data))


BLOB = bytes(10_000)
BAD_FILES = {
    "a length past the end": b"\x80\x04\x8e" + (2**50).to_bytes(8, "little"),
    "a shape without data": pickle.dumps(array_of((2**40,), b"x")),
    "one blob for many arrays": pickle.dumps([array_of((10_000,), BLOB) for _ in range(100)]),
    "bytes by length": pickle.dumps(Calls(bytearray, (2**50,))),
    "a key without end": b"\x80\x02}" + pickle.dumps(doubling(80), 2)[2:-1] + b"Ns.",
    "deep nesting": b"\x80\x02)" + b"\x85" * 20_000 + b".",
    "objects": pickle.dumps(np.array([None])),
    "nothing": b"",
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_refused(name):
    with pytest.raises(ValueError, match="not a checkpoint"):
        loaded(BAD_FILES[name])


def test_what_a_file_shares_is_not_copied():
    first, second = loaded(pickle.dumps(doubling(80)))
    assert first is second


@pytest.mark.parametrize("protocol", [2, 4])
def test_damage_gives_a_value_error_at_worst(protocol):
    data, rng = saved([nn.Linear(1, 2).state_dict(), {1}], protocol), random.Random(0)
    for end in range(0, len(data), 3):
        with pytest.raises(ValueError, match="not a checkpoint"):
            loaded(data[:end])
    for _ in range(300):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] = rng.randrange(256)
        try:
            loaded(damaged)
        except ValueError as error:
            assert "not a checkpoint" in str(error)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "new" / "model.pdparams"
    umiak.save(umiak.ones([]), path)
    with pytest.raises(ValueError, match="state_dict"):
        umiak.save([umiak.zeros([10_000]), nn.Linear(1, 1)], path)
    check(umiak.load(path), 1)
    assert os.listdir(path.parent) == [path.name]


def test_replacing_follows_a_link_and_keeps_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o600)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
        file.flush()
        assert target.read_bytes() == b"old"
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


class Training:
    def __init__(self, x, y, folder=None):
        self.x, self.y = umiak.to_tensor(x), umiak.to_tensor(y)
        with unique_name.guard():
            self.net = nn.Sequential(nn.Linear(4, 8), nn.LayerNorm(8), nn.Tanh(), nn.Linear(8, 2))
        self.schedule = StepDecay(0.05, step_size=2, gamma=0.5)
        self.optimizer = Adam(self.schedule, parameters=self.net.parameters())
        if folder:
            self.net.set_state_dict(umiak.load(folder / "model.pdparams"))
            self.optimizer.set_state_dict(umiak.load(folder / "model.pdopt"))

    def losses(self, count):
        for _ in range(count):
            loss = nn.functional.mse_loss(self.net(self.x), self.y)
            loss.backward()
            self.optimizer.step()
            self.optimizer.clear_grad()
            self.schedule.step()
            yield float(loss)


def test_a_resumed_run_continues_bit_for_bit(tmp_path):
    first = Training(noise(5, 4), noise(5, 2))
    list(first.losses(3))
    umiak.save(first.net.state_dict(), tmp_path / "model.pdparams")
    umiak.save(first.optimizer.state_dict(), tmp_path / "model.pdopt")
    assert list(Training(noise(5, 4), noise(5, 2), tmp_path).losses(4)) == list(first.losses(4))


def test_a_resumed_program_continues_bit_for_bit(static_mode, tmp_path):
    loss = nn.Linear(4, 2)(static.data("x", [None, 4])).square().mean()
    Adam(0.1).minimize(loss)
    program, path = static.default_main_program(), str(tmp_path / "model")
    with pytest.raises(ValueError, match="startup"):
        static.save(program, path)
    start_up()
    run(x=noise(5, 4))
    static.save(program, path)
    assert sorted(os.listdir(tmp_path)) == ["model.pdopt", "model.pdparams"]
    expected = [run(loss, x=noise(5, 4)) for _ in range(3)]
    with static.scope_guard(static.Scope()):
        static.load(program, path)
        assert [run(loss, x=noise(5, 4)) for _ in range(3)] == expected
    static.set_program_state(program, static.load_program_state(path))
    assert run(loss, x=noise(5, 4)) == expected[0]


@needs_recorded
@pytest.mark.parametrize("name", ["adam_2.6.2", "adam_3.3.1"])
def test_paddles_checkpoints_resume_as_recorded(name):
    recorded = np.load(RECORDED / name / "expected.npz")
    training = Training(recorded["0.in0"], recorded["0.in1"], RECORDED / name)
    close(training.net(training.x), recorded["0.out0"])
    close(np.array(list(training.losses(4))), recorded["0.out1"].ravel())


@needs_recorded
def test_a_checkpoint_of_paddle_1_resumes_as_recorded(static_mode):
    folder = RECORDED / "adam_1.8.5"
    recorded = np.load(folder / "expected.npz")
    x, y = static.data("x", [None, 4]), static.data("y", [None, 2])
    loss = nn.functional.mse_loss(static.nn.fc(static.nn.fc(x, 8, activation="tanh"), 2), y)
    state = static.load_program_state(str(folder / "model"))
    schedule = StepDecay(0.05, 2, 0.5, last_epoch=state.pop("@LR_DECAY_COUNTER@").item())
    Adam(schedule).minimize(loss)
    start_up()
    static.set_program_state(static.default_main_program(), state)
    for expected in recorded["0.out1"].ravel():
        close(run(loss, x=recorded["0.in0"], y=recorded["0.in1"])[0], expected)
        schedule.step()


def test_saving_a_ragged_batch_in_a_pickle_warns_that_the_lod_is_left_out(tmp_path):
    batch = umiak.ragged.from_sequences([[1], [2, 3]])
    with pytest.warns(UserWarning, match="keep no LoD"):
        umiak.save({"words": batch}, tmp_path / "batch")
    assert umiak.load(tmp_path / "batch")["words"].tolist() == [1, 2, 3]

"""Every op gives the same results from a saved model as it does at once."""

import numpy as np
import pytest
from op_calls import SEED, tensors
from op_cases import CASES

import umiak
from umiak import fluid, static

SAVED = [case for case in CASES if not case.writes and case.op != "empty"]


def saved(case, arguments, prefix):
    """Saves a call whose inputs have an unknown first dim, and returns its feed."""
    feed = {}

    def declare(name, x):
        if isinstance(x, list):
            return [declare(f"{name}_{k}", item) for k, item in enumerate(x)]
        if not isinstance(x, umiak.Tensor):
            return x
        feed[name] = x
        shape = [-1 if axis == 0 and dim > 1 else dim for axis, dim in enumerate(x.shape)]
        return static.data(name, shape, x.dtype, x.lod_level)

    with fluid.program_guard(program := static.Program()):
        results = case.apply([declare(f"x{i}", x) for i, x in enumerate(arguments)])
    static.save_inference_model(
        prefix, [program.global_block().var(name) for name in feed], results, None, program=program
    )
    umiak.seed(SEED)
    test_program = program.clone(for_test=True)
    return feed, static.Executor().run(test_program, feed, results, return_numpy=False)


@pytest.mark.filterwarnings("ignore:only umiak can load", "ignore:no .json file")
@pytest.mark.parametrize("case", SAVED, ids=[case.op for case in SAVED])
def test_round_trip(case, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # for speed
    for dtype in filter(case.accepts, ["float32", "int64"]):
        feed, expected = saved(case, tensors(case.draw(dtype)), tmp_path / "m")
        (tmp_path / "m.json").unlink(missing_ok=True)
        with static.scope_guard(static.Scope()):
            program, _, fetches = static.load_inference_model(str(tmp_path / "m"), None)
            umiak.seed(SEED)
            results = static.Executor().run(program, feed, fetches, return_numpy=False)
        for got, wanted in zip(results, expected):
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
            np.testing.assert_allclose(got.numpy(), wanted.numpy(), rtol=1e-5, atol=1e-6)

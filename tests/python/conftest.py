"""Every test starts in eager mode, with programs, a scope, names and flags of its own."""

import pytest

import umiak
from umiak import _C, static
from umiak.framework import program


@pytest.fixture(autouse=True)
def fresh_state():
    flags = umiak.get_flags("FLAGS_retain_grad_for_all_tensor")
    height = _C.frame_height()
    umiak.seed(0)
    with (
        static.program_guard(static.Program(), static.Program()),
        static.scope_guard(static.Scope()),
        umiak.utils.unique_name.guard(),
    ):
        yield
    umiak.disable_static()
    program.mode.insists_on_eager = False  # as in a process that never chose a mode
    umiak.set_flags(flags)
    umiak.set_default_dtype("float32")
    umiak.set_grad_enabled(True)
    assert _C.frame_height() == height, "the binding has leaked a tensor"


@pytest.fixture
def static_mode():
    umiak.enable_static()


def _evaluate_eagerly(function, *arrays):
    return function(*map(umiak.to_tensor, arrays))


def _evaluate_in_a_program(function, *arrays):
    feed = {f"x{i}": umiak.to_tensor(array) for i, array in enumerate(arrays)}
    with umiak.fluid.program_guard(static.Program(), static.Program()):
        result = function(*(static.data(name, x.shape, x.dtype) for name, x in feed.items()))
        static.Executor().run(static.default_startup_program())
        fetched = static.Executor().run(feed=feed, fetch_list=result, return_numpy=False)
    return fetched if isinstance(result, (list, tuple)) else fetched[0]


@pytest.fixture(params=[_evaluate_eagerly, _evaluate_in_a_program], ids=["eager", "static"])
def evaluate(request):
    """`evaluate(function, *arrays)` gives the function's real results, once in each mode."""
    return request.param

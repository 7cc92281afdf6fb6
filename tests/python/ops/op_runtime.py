"""Running a test on each instruction set of this CPU."""

import pytest

from umiak import runtime


@pytest.fixture(params=runtime.instruction_sets())
def instruction_set(request):
    """Also restores the thread count."""
    before = runtime.instruction_set(), runtime.num_threads()
    runtime.set_instruction_set(request.param)
    yield
    runtime.set_instruction_set(before[0])
    runtime.set_num_threads(before[1])

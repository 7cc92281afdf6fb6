"""`paddle.base`: the low-level names, as Paddle 3 has them."""

from .._C import Tensor as Variable
from ..device import CPUPlace, CUDAPinnedPlace, CUDAPlace, CustomPlace, is_compiled_with_cuda
from ..framework import ParamAttr, Program, get_flags, set_flags
from ..framework.program import default_main_program, default_startup_program, program_guard
from ..static import (
    BuildStrategy,
    CompiledProgram,
    Executor,
    Scope,
    cpu_places,
    device_guard,
    global_scope,
    gradients,
    name_scope,
    scope_guard,
)
from ..utils import unique_name
from . import core, framework
from .data_feeder import DataFeeder
from .lod_tensor import create_lod_tensor, create_random_int_lodtensor

"""`paddle.fluid`, as it last behaved. It only adapts arguments to the rest of umiak."""

from ..base import (
    CPUPlace,
    CUDAPlace,
    Executor,
    ParamAttr,
    Program,
    Scope,
    Variable,
    create_lod_tensor,
    default_main_program,
    default_startup_program,
    get_flags,
    global_scope,
    gradients,
    is_compiled_with_cuda,
    scope_guard,
    set_flags,
    unique_name,
)
from ..framework.program import legacy_data as data
from . import core, dygraph, framework, layers
from .core import LoDTensor
from .framework import in_dygraph_mode, program_guard

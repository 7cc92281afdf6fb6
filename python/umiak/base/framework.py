"""Programs and modes, under the names of `paddle.base.framework`."""

from .._C import Tensor as Variable
from ..framework import (
    Block,
    Parameter,
    Program,
    get_flags,
    in_dynamic_or_pir_mode,
    in_pir_mode,
    set_flags,
    use_pir_api,
)
from ..framework.dtypes import as_dtype as convert_np_dtype_to_dtype_
from ..framework.program import default_main_program, default_startup_program, program_guard
from ..framework.program import in_dynamic_mode as in_dygraph_mode

__all__ = [
    "Block",
    "Parameter",
    "Program",
    "Variable",
    "convert_np_dtype_to_dtype_",
    "default_main_program",
    "default_startup_program",
    "get_flags",
    "in_dygraph_mode",
    "in_dynamic_or_pir_mode",
    "in_pir_mode",
    "program_guard",
    "set_flags",
    "use_pir_api",
]

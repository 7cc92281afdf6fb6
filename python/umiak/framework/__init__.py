"""Dtypes, flags, modes, programs and parameters."""

from ..device import CPUPlace, CUDAPlace, CustomPlace
from .dtypes import get_default_dtype, set_default_dtype
from .flags import get_flags, set_flags
from .parameter import ParamAttr, Parameter
from .program import Block, Program, in_dynamic_mode, in_pir_mode, use_pir_api
from .random import seed

in_dygraph_mode = in_dynamic_or_pir_mode = in_dynamic_mode

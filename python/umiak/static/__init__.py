"""Static graphs: build a program once, and run it with an Executor."""

from .._C import Tensor as Variable
from ..device import CPUPlace
from ..framework.parameter import create_parameter
from ..framework.program import (
    Program,
    data,
    default_main_program,
    default_startup_program,
    program_guard,
)
from ..metric import accuracy
from . import amp, io, nn
from .averaging import ExponentialMovingAverage
from .backward import append_backward, gradients
from .callbacks import Print, py_func
from .compiler import (
    BuildStrategy,
    CompiledProgram,
    ExecutionStrategy,
    cpu_places,
    cuda_places,
    device_guard,
    name_scope,
)
from .executor import Executor
from .input import InputSpec
from .io import *
from .metrics import auc
from .scope import Scope, global_scope, scope_guard
from .variables import create_global_var
from .weight_norm import WeightNormParamAttr

"""`paddle.fluid`, as it last behaved. It only adapts arguments to the rest of umiak."""

from .. import _namespace
from ..base import (
    CPUPlace,
    CUDAPlace,
    Executor,
    Program,
    Scope,
    Variable,
    create_lod_tensor,
    create_random_int_lodtensor,
    default_main_program,
    default_startup_program,
    get_flags,
    global_scope,
    gradients,
    is_compiled_with_cuda,
    scope_guard,
    set_flags,
)
from ..device import is_compiled_with_xpu
from ..framework.program import legacy_data as data
from ..static import WeightNormParamAttr, append_backward
from . import core, framework, lod_tensor, unique_name
from .compiler import BuildStrategy, CompiledProgram, ExecutionStrategy
from .core import CUDAPinnedPlace, LoDTensor, LoDTensorArray, Tensor, VarBase
from .executor import ParallelExecutor, memory_optimize, release_memory
from .framework import (
    cpu_places,
    cuda_places,
    device_guard,
    in_dygraph_mode,
    name_scope,
    program_guard,
    require_version,
)
from .param_attr import ParamAttr

_DYGRAPH_LAYERS = """BCELoss BatchNorm BilinearTensorProduct Conv2D Conv2DTranspose Conv3D
    Conv3DTranspose Dropout Embedding FC Flatten GRUUnit GroupNorm InstanceNorm L1Loss Layer
    LayerNorm Linear MSELoss NCE NLLLoss PRelu Pool2D SpectralNorm"""

_namespace.defer(
    __name__,
    [
        "average",
        "backward",
        "clip",
        "contrib",
        "data_feeder",
        "dataloader",
        "dygraph",
        "evaluator",
        "initializer",
        "input",
        "install_check",
        "io",
        "layer_helper",
        "layers",
        "metrics",
        "nets",
        "optimizer",
        "parallel_executor",
        "profiler",
        "reader",
        "regularizer",
        "transpiler",
        "wrapped_decorator",
    ],
    DataFeeder="data_feeder",
    disable_dygraph="dygraph",
    disable_imperative="dygraph",
    embedding="input",
    enable_dygraph="dygraph",
    enable_imperative="dygraph",
    load="io",
    load_dygraph="dygraph",
    load_program_state="io",
    one_hot="input",
    save="io",
    save_dygraph="dygraph",
    set_program_state="io",
    **dict.fromkeys(_DYGRAPH_LAYERS.split(), "dygraph"),
)

"""`paddle.fluid`, as it last behaved. It only adapts arguments to the rest of umiak."""

from .. import _namespace
from ..base import (
    CPUPlace,
    CUDAPlace,
    Executor,
    ParamAttr,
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
    unique_name,
)
from ..framework.program import legacy_data as data
from . import core, framework, lod_tensor
from .core import LoDTensor
from .framework import in_dygraph_mode, program_guard

_DYGRAPH_LAYERS = """BCELoss BatchNorm BilinearTensorProduct Conv2D Conv2DTranspose Conv3D
    Conv3DTranspose Dropout Embedding FC Flatten GRUUnit GroupNorm InstanceNorm L1Loss Layer
    LayerNorm Linear MSELoss NCE NLLLoss PRelu Pool2D SpectralNorm"""

_namespace.defer(
    __name__,
    [
        "average",
        "backward",
        "clip",
        "compiler",
        "contrib",
        "data_feeder",
        "dygraph",
        "executor",
        "initializer",
        "input",
        "io",
        "layer_helper",
        "layers",
        "metrics",
        "nets",
        "optimizer",
        "profiler",
        "reader",
        "regularizer",
    ],
    DataFeeder="data_feeder",
    disable_dygraph="dygraph",
    disable_imperative="dygraph",
    embedding="input",
    enable_dygraph="dygraph",
    enable_imperative="dygraph",
    load="io",
    load_dygraph="dygraph",
    one_hot="input",
    save="io",
    save_dygraph="dygraph",
    **dict.fromkeys(_DYGRAPH_LAYERS.split(), "dygraph"),
)

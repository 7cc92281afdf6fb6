"""The many methods of Config that choose among Paddle's engines and tune them.

umiak has one engine. So each of these is a hint that changes no result, or a switch for something
that umiak lacks, which warns once and leaves the model as it is.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, Callable

from .kinds import PrecisionType

Method = Callable[..., Any]

_warned_of: set[str] = set()


def warn_of_lack(feature: str, depth: int = 1) -> None:
    """Warns, once in a process, the code that is `depth` calls above the caller."""
    if feature not in _warned_of:
        _warned_of.add(feature)
        warnings.warn(
            f"umiak has no {feature}, and runs the model without it", stacklevel=2 + depth
        )


def _hint(self: Switches, *args: Any, **options: Any) -> None:
    """A hint, which changes no result."""


def _asks_for(feature: str) -> Method:
    def switch(self: Switches, *args: Any, **options: Any) -> None:
        warn_of_lack(feature)

    switch.__doc__ = f"Warns once that umiak has no {feature}."
    return switch


def _configures(feature: str) -> Method:
    def refuse(self: Switches) -> Any:
        raise NotImplementedError(f"umiak has no {feature} to configure")

    refuse.__doc__ = f"An error, since umiak has no {feature}."
    return refuse


def _always(answer: object) -> Method:
    def query(self: Switches) -> Any:
        return answer

    query.__doc__ = f"{answer!r}, since umiak lacks what this asks about."
    return query


def _remembered(name: str, default: bool) -> tuple[Method, Method]:
    """A hint that can be read back: its setter and its getter."""

    def switch(self: Switches, x: bool = True) -> None:
        """A hint, which changes no result."""
        vars(self)[name] = bool(x)

    def query(self: Switches) -> bool:
        """The hint as it was last given."""
        return bool(vars(self).get(name, default))

    return switch, query


class PassBuilder:
    """A list of the names of Paddle's passes. They are hints, and it starts empty."""

    def __init__(self, passes: Iterable[str] = ()) -> None:
        self._passes = list(passes)
        self._analysis_passes: list[str] = []

    def all_passes(self) -> list[str]:
        """The names, in order."""
        return list(self._passes)

    def set_passes(self, passes: Iterable[str]) -> None:
        """Replaces the names."""
        self._passes = list(passes)

    def append_pass(self, name: str) -> None:
        """Adds a name at the end."""
        self._passes.append(name)

    def insert_pass(self, index: int, name: str) -> None:
        """Adds a name before this index."""
        self._passes.insert(index, name)

    def delete_pass(self, name: str) -> None:
        """Removes a name, if it is there."""
        self._passes = [other for other in self._passes if other != name]

    def analysis_passes(self) -> list[str]:
        """The names in a second list, of analyses."""
        return list(self._analysis_passes)

    def append_analysis_pass(self, name: str) -> None:
        """Adds a name to the second list."""
        self._analysis_passes.append(name)

    def debug_string(self) -> str:
        """The names, one a line."""
        return "".join(f"{name}\n" for name in self._passes)

    def turn_on_debug(self) -> None:
        """Warns once that umiak draws no graphs between passes."""
        warn_of_lack("debugger of passes")


class Switches:
    """The base of Config."""

    switch_use_feed_fetch_ops, use_feed_fetch_ops_enabled = _remembered("_feed_fetch_ops", False)
    enable_new_ir, new_ir_enabled = _remembered("_new_ir", False)
    disable_glog_info, glog_info_disabled = _remembered("_is_quiet", False)
    enable_onednn, onednn_enabled = _remembered("_onednn", True)

    def disable_onednn(self) -> None:
        """A hint, which changes no result."""
        self.enable_onednn(False)

    enable_mkldnn, disable_mkldnn, mkldnn_enabled = enable_onednn, disable_onednn, onednn_enabled

    enable_memory_optim = enable_new_executor = set_optimization_level = _hint
    enable_save_optim_model = set_optim_cache_dir = use_optimized_model = _hint
    set_mkldnn_cache_capacity = set_mkldnn_op = disable_mkldnn_fc_passes = _hint
    set_onednn_cache_capacity = set_onednn_op = disable_onednn_fc_passes = _hint
    exp_sparse_conv_using_buffer = enable_custom_passes = _hint

    enable_profile = _asks_for("profiler in a predictor")
    switch_ir_debug = _hint

    exp_enable_use_cutlass = _hint
    memory_pool_init_size_mb = _always(0)
    fraction_of_gpu_memory_for_pool = _always(0.0)

    enable_mkldnn_bfloat16 = enable_onednn_bfloat16 = _asks_for("bfloat16 engine")
    enable_mkldnn_int8 = enable_onednn_int8 = enable_quantizer = _asks_for("int8 engine")
    mkldnn_int8_enabled = onednn_int8_enabled = _always(False)
    quantizer_config = _configures("int8 engine")
    set_bfloat16_op = enable_low_precision_io = _hint
    exp_disable_mixed_precision_ops = exp_enable_mixed_precision_ops = _hint

    enable_tensorrt_engine = collect_shape_range_info = _asks_for("TensorRT")
    enable_tensorrt_dla = enable_tensorrt_explicit_quantization = _hint
    enable_tensorrt_inspector = enable_tensorrt_memory_optim = enable_tensorrt_varseqlen = _hint
    enable_tuned_tensorrt_dynamic_shape = set_trt_dynamic_shape_info = _hint
    exp_disable_tensorrt_ops = exp_disable_tensorrt_dynamic_shape_ops = _hint
    exp_disable_tensorrt_subgraph = exp_specify_tensorrt_subgraph_precision = _hint
    mark_trt_engine_outputs = set_tensorrt_optimization_level = _hint
    tensorrt_engine_enabled = tensorrt_dla_enabled = tensorrt_inspector_enabled = _always(False)
    tensorrt_dynamic_shape_enabled = tuned_tensorrt_dynamic_shape = _always(False)
    tensorrt_explicit_quantization_enabled = tensorrt_varseqlen_enabled = _always(False)
    shape_range_info_collected = trt_allow_build_at_runtime = _always(False)
    shape_range_info_path = _always("")
    tensorrt_optimization_level = _always(0)
    tensorrt_precision_mode = _always(PrecisionType.Float32)

    enable_onnxruntime = _asks_for("ONNX Runtime")
    disable_onnxruntime = enable_ort_optimization = _hint
    enable_openvino_engine = _asks_for("OpenVINO")
    enable_lite_engine = _asks_for("Paddle Lite")
    nnadapter = _configures("Paddle Lite")
    enable_cinn = _asks_for("CINN")
    enable_dlnne = _asks_for("DLNNE")
    onnxruntime_enabled = openvino_engine_enabled = lite_engine_enabled = _always(False)

    enable_opencl = _asks_for("OpenCL")
    enable_ipu = _asks_for("IPU")
    load_ipu_config = set_ipu_config = set_ipu_custom_info = _hint
    enable_xpu = _asks_for("XPU")
    set_xpu_config = set_xpu_device_id = _hint
    xpu_config = _configures("XPU")
    use_opencl = use_xpu = _always(False)
    xpu_device_id = _always(0)

    set_dist_config = _asks_for("distributed predictor")
    dist_config = _configures("distributed predictor")

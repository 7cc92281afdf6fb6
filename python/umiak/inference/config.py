"""Which model a predictor runs, where, and on how many threads."""

from __future__ import annotations

import copy
import operator
import os
from typing import TYPE_CHECKING

from .. import _C
from ..device import as_place
from .kinds import PrecisionType
from .switches import PassBuilder, Switches, warn_of_lack

if TYPE_CHECKING:
    from ..framework.records import Path
    from .older import NativeConfig

_NO_LIMIT = 2**31 - 1


def _first_bytes(buffer: bytes | str, size: int) -> bytes:
    content = buffer.encode() if isinstance(buffer, str) else bytes(memoryview(buffer))
    if not 0 <= size <= len(content):
        raise ValueError(f"set_model_buffer: a buffer of {len(content)} bytes does not hold {size}")
    return content[:size]


class Config(Switches):
    """What `create_predictor` needs. It takes what `set_model` does, or a Config to copy."""

    Precision = PrecisionType
    Float32, Int8, Half, Bfloat16 = PrecisionType

    def __init__(self, model: Config | Path = "", params: Path = "") -> None:
        self._threads = _NO_LIMIT
        self._device = "cpu"
        self._matches_names = False
        self._optimises = True
        self._passes = PassBuilder()
        if isinstance(model, Config):
            vars(self).update(copy.deepcopy(vars(model)))
        else:
            self.set_model(model, params)

    def set_model(self, model: Path, params: Path = "") -> None:
        """Takes a model's folder; its program and weight files; or a folder and their prefix."""
        model, params = os.fspath(model), os.fspath(params)
        self._buffers: tuple[bytes, bytes] | None = None
        if not params and not os.path.isfile(model):
            self._folder, self._program, self._params = model, "", ""
        elif os.path.isdir(model) and not os.path.isfile(params):
            prefix = os.path.join(model, params)
            suffix = ".json" if os.path.isfile(f"{prefix}.json") else ".pdmodel"
            self._folder, self._program, self._params = "", prefix + suffix, f"{prefix}.pdiparams"
        else:
            self._folder, self._program, self._params = "", model, params

    def set_prog_file(self, path: Path) -> None:
        """Names the program's file."""
        self._program, self._buffers = os.fspath(path), None

    def set_params_file(self, path: Path) -> None:
        """Names the file of all the weights."""
        self._params, self._buffers = os.fspath(path), None

    def set_model_buffer(
        self, program: bytes | str, program_size: int, params: bytes | str, params_size: int
    ) -> None:
        """Takes the contents of the two files in place of their names."""
        self.set_model("")
        self._buffers = _first_bytes(program, program_size), _first_bytes(params, params_size)

    def model_dir(self) -> str:
        """The model's folder, or "" if its files were named."""
        return self._folder

    def prog_file(self) -> str:
        """The program's file, or ""."""
        return self._program

    def params_file(self) -> str:
        """The weights' file, or ""."""
        return self._params

    def model_from_memory(self) -> bool:
        """Whether `set_model_buffer` gave the model."""
        return self._buffers is not None

    def _choose(self, kind: str, number: int, precision: int) -> None:
        if kind not in ("gpu", "opencl") or not _C.device_count(kind):
            warn_of_lack("GPU" if kind == "gpu" else "custom device", depth=2)
            return
        self._device = as_place(f"{kind}:{operator.index(number)}")._device
        if precision != PrecisionType.Float32:
            warn_of_lack("conversion of a model's precision", depth=2)

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int = 0,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """Runs the model on a card. Without one it warns, and the model stays on the CPU.

        The pool's size is a hint.
        """
        self._choose("gpu", device_id, precision_mode)

    def enable_custom_device(
        self, device_type: str, device_id: int = 0, precision: PrecisionType = PrecisionType.Float32
    ) -> None:
        """The same for 'opencl'."""
        self._choose(device_type, device_id, precision)

    def disable_gpu(self) -> None:
        """Undoes `enable_use_gpu`."""
        if self.use_gpu():
            self._device = "cpu"

    def use_gpu(self) -> bool:
        """Whether the model will run on a card."""
        return self._device.startswith("gpu")

    def gpu_device_id(self) -> int:
        """The card's number."""
        return int(self._device.partition(":")[2]) if self.use_gpu() else 0

    def set_cpu_math_library_num_threads(self, count: int) -> None:
        """Limits the threads of each run. It never raises `umiak.runtime.num_threads()`."""
        self._threads = min(max(operator.index(count), 1), _NO_LIMIT)

    def cpu_math_library_num_threads(self) -> int:
        """The limit that was set, or else the process's number of threads."""
        return _C.num_threads() if self._threads == _NO_LIMIT else self._threads

    def switch_specify_input_names(self, x: bool = True) -> None:
        """Has PaddleTensors matched to the inputs by their names, rather than by their order."""
        self._matches_names = bool(x)

    def specify_input_name(self) -> bool:
        """What `switch_specify_input_names` chose."""
        return self._matches_names

    def switch_ir_optim(self, x: bool = True) -> None:
        """With False, each operator runs by itself: nothing is folded or fused, which is slower."""
        self._optimises = bool(x)

    def ir_optim(self) -> bool:
        """What `switch_ir_optim` chose."""
        return self._optimises

    def pass_builder(self) -> PassBuilder:
        """The names of passes, which are hints."""
        return self._passes

    def delete_pass(self, name: str) -> None:
        """A hint, which changes no result."""
        self._passes.delete_pass(name)

    def to_native_config(self) -> NativeConfig:
        """The same files and threads in the oldest API's terms."""
        from .older import NativeConfig

        native = NativeConfig()
        native.model_dir, native.prog_file = self._folder, self._program
        native.param_file, native.specify_input_name = self._params, self._matches_names
        native.use_gpu, native.device = self.use_gpu(), self.gpu_device_id()
        native.set_cpu_math_library_num_threads(self._threads)
        return native

    def summary(self) -> str:
        """The settings that count, one a line."""
        files = {
            "model_dir": self._folder,
            "model_file": self._program,
            "params_file": self._params,
        }
        settings = {
            **({"model_from_memory": True} if self._buffers else files),
            "device": self._device != "cpu" and self._device,
            "cpu_math_thread": self.cpu_math_library_num_threads(),
        }
        return "".join(f"{name}: {value}\n" for name, value in settings.items() if value)

    def _open(self) -> object:
        if self._buffers is not None:
            return _C.model_read(*self._buffers, not self._optimises, self._device)
        if not (self._program or self._folder):
            raise ValueError("(InvalidArgument) the Config names no model; call set_model")
        program = os.fsencode(self._program or self._folder)
        return _C.model_open(
            program, os.fsencode(self._params) or None, not self._optimises, self._device
        )

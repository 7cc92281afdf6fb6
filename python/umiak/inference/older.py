"""The inference API of 1.x, which `fluid.core` exports."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _C
from ..tensor.interop import real_tensor
from .config import Config
from .handles import Lod, with_lod
from .kinds import data_type_of, numpy_dtype_of
from .predictor import Predictor

if TYPE_CHECKING:
    from numpy.typing import NDArray


class PaddleBuf:
    """Bytes without a type: so many zeros, those of an array, or a list's numbers as float32."""

    def __init__(self, data: int | Sequence[float] | NDArray[Any] = 0) -> None:
        self.reset(np.zeros(data, np.uint8) if isinstance(data, int) else data)

    def reset(self, data: Sequence[float] | NDArray[Any]) -> None:
        """Replaces the bytes with a copy of these."""
        array = np.array(data, None if isinstance(data, np.ndarray) else np.float32, order="C")
        self._bytes: NDArray[Any] = array.reshape(-1).view(np.uint8)

    def resize(self, length: int) -> None:
        """Makes it at least this long."""
        self._bytes = np.pad(self._bytes, (0, max(length - self.length(), 0)))

    def length(self) -> int:
        """The number of bytes."""
        return len(self._bytes)

    def empty(self) -> bool:
        """Whether it has no bytes."""
        return not self.length()

    def tolist(self, dtype: str) -> list[Any]:
        """The bytes as numbers of this dtype."""
        return list(self._bytes.view(dtype).tolist())

    def float_data(self) -> list[float]:
        """`tolist("float32")`."""
        return self.tolist("float32")

    def int32_data(self) -> list[int]:
        """`tolist("int32")`."""
        return self.tolist("int32")

    def int64_data(self) -> list[int]:
        """`tolist("int64")`."""
        return self.tolist("int64")


class PaddleTensor:
    """An input or an output of `run`, whose `name`, `shape`, `dtype`, `data` and `lod` can be set.

    Without `copy` it shares the elements of a contiguous array.
    """

    def __init__(
        self, data: NDArray[Any] | None = None, name: str = "", lod: Lod = (), copy: bool = True
    ) -> None:
        array = np.zeros(0, np.float32) if data is None else np.asarray(data)
        self.name = name
        self.shape = [] if data is None else list(array.shape)
        self.dtype = data_type_of(array.dtype)
        self.lod = [list(level) for level in lod]
        self.data = PaddleBuf(array if copy else 0)
        if not copy:
            self.data._bytes = array.ravel().view(np.uint8)

    def _view(self) -> NDArray[Any]:
        dtype = numpy_dtype_of(self.dtype)
        if self.data.length() != dtype.itemsize * np.prod(self.shape, dtype=object):
            raise ValueError(
                f"(InvalidArgument) the PaddleTensor '{self.name}' has {self.data.length()} bytes, "
                f"which is not {dtype} {self.shape}"
            )
        return self.data._bytes.view(dtype).reshape(self.shape)

    def as_ndarray(self) -> NDArray[Any]:
        """The elements, in a new array."""
        return self._view().copy()

    def _tensor(self) -> _C.Tensor:
        return with_lod(real_tensor(self._view()), self.lod)


class NativeConfig:
    """The oldest description of a predictor, whose attributes are set directly."""

    def __init__(self) -> None:
        self.model_dir = self.prog_file = self.param_file = ""
        self.use_gpu = self.specify_input_name = False
        self.device = 0
        self.fraction_of_gpu_memory = -1.0
        self._config = Config()

    def set_cpu_math_library_num_threads(self, count: int) -> None:
        """As Config's."""
        self._config.set_cpu_math_library_num_threads(count)

    def cpu_math_library_num_threads(self) -> int:
        """As Config's."""
        return self._config.cpu_math_library_num_threads()

    def _as_config(self) -> Config:
        config = Config(self._config)
        config.set_model(self.model_dir)
        config.set_prog_file(self.prog_file)
        config.set_params_file(self.param_file)
        config.switch_specify_input_names(self.specify_input_name)
        if self.use_gpu:
            config.enable_use_gpu(0, self.device)
        return config


class AnalysisPredictor(Predictor):
    """A Predictor with the methods of 1.x."""

    def __init__(self, config: Config | NativeConfig) -> None:
        if isinstance(config, NativeConfig):
            config = config._as_config()
        super().__init__(config)
        self._matches_names = config.specify_input_name()

    get_input_tensor = Predictor.get_input_handle
    get_output_tensor = Predictor.get_output_handle

    def get_input_tensor_shape(self) -> dict[str, list[int]]:
        """The inputs' declared dims, by name."""
        return {name: list(declared.shape) for name, declared in self._inputs}

    def zero_copy_run(self) -> bool:
        """Runs on what the handles were fed."""
        return bool(super().run())

    def _in_order(self, inputs: Sequence[PaddleTensor]) -> Sequence[PaddleTensor]:
        names, given = self.get_input_names(), [tensor.name for tensor in inputs]
        if sorted(names) != sorted(given):
            raise ValueError(f"(InvalidArgument) the model's inputs are {names}, not {given}")
        return [inputs[given.index(name)] for name in names]

    def run(self, inputs: Sequence[PaddleTensor] | None = None) -> Any:
        """Runs on a PaddleTensor for each input, and returns one for each output."""
        if inputs is None:
            return self.zero_copy_run()
        if not all(isinstance(tensor, PaddleTensor) for tensor in inputs):
            raise TypeError("run takes a list of PaddleTensors")
        ordered = self._in_order(inputs) if self._matches_names else inputs
        results = self._run([tensor._tensor() for tensor in ordered])
        return [
            PaddleTensor(result.numpy(), name, result.lod(), copy=False)
            for (name, _), result in zip(self._outputs, results)
        ]


def create_paddle_predictor(config: Config | NativeConfig) -> AnalysisPredictor:
    """Loads the model that an AnalysisConfig or a NativeConfig names."""
    return AnalysisPredictor(config)

"""A program's inputs: variables to feed, readers that feed them, and files."""

from __future__ import annotations

from collections.abc import Sequence

from ... import _C
from ..._C import Tensor, ops
from ...base.data_feeder import Field
from ...base.reader import BatchSource
from ...device import PlaceLike, as_place
from ...framework import dtypes, records
from ...framework.dtypes import DTypeLike, as_dtype
from ...framework.program import as_callback, building, legacy_data, program_of
from ...reader.decorator import Reader
from ...utils import unique_name

__all__ = ["create_py_reader_by_data", "data", "double_buffer", "load", "py_reader", "read_file"]


def _with_batch_dim(shape: Sequence[int | None]) -> list[int]:
    dims = [-1 if dim is None or dim < 0 else dim for dim in shape]
    return dims if -1 in dims else [-1, *dims]


def data(
    name: str,
    shape: Sequence[int | None],
    append_batch_size: bool = True,
    dtype: DTypeLike = "float32",
    lod_level: int = 0,
    type: dtypes.Storage = dtypes.Storage.DENSE_TENSOR,
    stop_gradient: bool = True,
) -> Tensor:
    """An input with a batch dim in front, unless a dim is open. Its feeds are not checked.

    So it takes a row-sparse feed too, whichever `type` it has.
    """
    if not isinstance(shape, (list, tuple)):
        raise TypeError(f"data: the shape must be a list, not {shape!r}")
    if type not in (dtypes.Storage.DENSE_TENSOR, dtypes.Storage.SELECTED_ROWS):
        raise NotImplementedError(f"data: only a tensor can be fed, not {type!r}")
    dims = _with_batch_dim(shape) if append_batch_size else shape
    variable = legacy_data(name, dims, dtype, lod_level)
    del variable._feed_check
    variable.stop_gradient = stop_gradient
    return variable


class ProgramReader(BatchSource):
    """What `py_reader` makes, for `read_file`."""

    def __init__(self, fields: Sequence[Field], capacity: int, name: str | None) -> None:
        if not fields:
            raise ValueError("a reader needs at least one field")
        super().__init__([f._replace(shape=_with_batch_dim(f.shape)) for f in fields], capacity)
        self._declared = fields
        self.name = name or unique_name.generate("create_py_reader")

    def decorate_tensor_provider(self, func: Reader) -> None:
        """Takes a reader of batches, each with an array or a Tensor for each field."""
        self._use_batches(func)

    def decorate_paddle_reader(self, paddle_reader: Reader) -> None:
        """Takes a reader of lists of samples, such as `paddle.batch` makes."""
        self._use_sample_lists(paddle_reader)

    decorate_batch_generator = decorate_tensor_provider
    decorate_sample_list_generator = decorate_paddle_reader


def py_reader(
    capacity: int,
    shapes: Sequence[Sequence[int]],
    dtypes: Sequence[DTypeLike],
    lod_levels: Sequence[int] | None = None,
    name: str | None = None,
    use_double_buffer: bool = True,
) -> ProgramReader:
    """A reader that keeps `capacity` batches ready. It is given a generator, and then started."""
    levels = [0] * len(shapes) if lod_levels is None else lod_levels
    if not len(shapes) == len(dtypes) == len(levels):
        raise ValueError("py_reader: shapes, dtypes and lod_levels differ in length")
    fields = [
        Field(f"field {number}", list(shape), as_dtype(dtype), level)
        for number, (shape, dtype, level) in enumerate(zip(shapes, dtypes, levels))
    ]
    return ProgramReader(fields, capacity, name)


def create_py_reader_by_data(
    capacity: int,
    feed_list: Sequence[Tensor],
    name: str | None = None,
    use_double_buffer: bool = True,
) -> ProgramReader:
    """`py_reader`, for fields that are like these variables."""
    if not isinstance(feed_list, (list, tuple)):
        raise TypeError(f"feed_list must be a list of variables, not {type(feed_list).__name__}")
    return ProgramReader(list(map(Field.of, feed_list)), capacity, name)


def double_buffer(
    reader: ProgramReader, place: PlaceLike = None, name: str | None = None
) -> ProgramReader:
    """The reader itself, which works ahead already."""
    as_place(place)
    return reader


def read_file(reader: ProgramReader) -> Tensor | list[Tensor]:
    """The variable, or the several, that the reader feeds in each run."""
    if not isinstance(reader, ProgramReader):
        raise TypeError(f"read_file takes what py_reader made, not {type(reader).__name__}")
    owner = unique_name.generate("read_file")
    variables = [
        data(f"{owner}.tmp_{number}", field.shape, False, field.dtype, field.lod_level)
        for number, field in enumerate(reader._declared)
    ]
    reader._feed(variables)
    return variables[0] if len(variables) == 1 else variables


def load(out: Tensor, file_path: records.Path, load_as_fp16: bool | None = None) -> None:
    """Has each run give `out` the tensor in a file of `save_vars`, as float16 if asked."""

    def read() -> list[Tensor]:
        tensor = records.read_one(file_path)
        with building(None):
            return [ops.cast(tensor, dtypes.float16) if load_as_fp16 else tensor]

    if out._value_index is None:
        out._become(*read())
        return
    (result,) = _C.program_call(program_of(out)._handle, as_callback(read), [], [out])
    if out.persistable:
        out._write(result)
    else:
        out._become(result)

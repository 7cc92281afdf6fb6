"""Static programs, the names of their variables, and the mode that says where ops go."""

from __future__ import annotations

import contextlib
import os
import sys
import weakref
from _thread import _local  # threading.local, without the time to import threading
from collections.abc import Iterator, Mapping, Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any, Callable

from .. import _C
from .._C import Tensor
from ..autograd import as_list
from ..device import PlaceLike, set_device
from ..utils import unique_name
from .dtypes import DTypeLike, Storage, as_dtype

if TYPE_CHECKING:
    from ..static.scope import Scope


def _by_item(slots: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    return [(slot, item) for slot, held in (slots or {}).items() for item in as_list(held)]


def apply_operator(
    type: str,
    inputs: Mapping[str, Any] | None,
    outputs: Mapping[str, Any] | None,
    attrs: Mapping[str, Any] | None,
    resolve: Callable[[Any], Tensor] = lambda variable: variable,
) -> list[tuple[Tensor, Tensor]]:
    """Applies an operator by Paddle's name for it, and pairs output variables with results."""
    operands = tuple((slot, resolve(item)) for slot, item in _by_item(inputs))
    given = tuple(pair for pair in (attrs or {}).items() if pair[1] is not None)
    targets = [(slot, resolve(item)) for slot, item in _by_item(outputs)]
    slots = tuple(slot for slot, _ in targets)
    *results, (spare, _) = _C.paddle_apply(type, operands, given, (*slots, None))
    filled = {slot for slot, result in results if result is not None}
    for slot, result in [*results, (spare, None)]:
        if result is None and (slot in filled or (slot and slot == spare and not filled)):
            raise ValueError(
                f"(InvalidArgument) {type}: its output '{slot}' needs one variable for each result"
            )
    pairs = []
    for (slot, target), (_, result) in zip(targets, results):
        if result is None:
            # Outputs such as XShape only serve Paddle's own gradients; fetching one is an error.
            target._lacking = f"the output '{slot}' of {type}"
        else:
            pairs.append((target, result))
    return pairs


class Block:
    """A program's variables, by name."""

    idx = 0
    parent_idx = -1

    def __init__(self, program: Program) -> None:
        self.program = program
        self.vars: dict[str, Tensor] = {}
        self._stored: set[str] = set()  # the names of those that live in the scope

    def _find(self, name: str) -> Tensor | None:
        # A result is named when somebody first asks, which may be after it was cloned.
        program: Program | None = self.program
        while program is not None and name not in program.global_block().vars:
            program = program._original
        return None if program is None else program.global_block().vars[name]

    def has_var(self, name: str) -> bool:
        return self._find(name) is not None

    def var(self, name: str) -> Tensor:
        found = self._find(name)
        if found is None:
            hint = "; `gradients` gives a result's gradient" if name.endswith("@GRAD") else ""
            raise ValueError(f"the program has no variable named '{name}'{hint}")
        return found

    _find_var_recursive, _var_recursive = _find, var

    def all_parameters(self) -> list[Tensor]:
        return [var for var in self.vars.values() if getattr(var, "is_parameter", False)]

    def iter_parameters(self) -> Iterator[Tensor]:
        return iter(self.all_parameters())

    def create_parameter(
        self, shape: Sequence[int], dtype: DTypeLike, name: str | None = None, **attr: Any
    ) -> Tensor:
        """A parameter with the options of a `ParamAttr`."""
        from .parameter import ParamAttr, create_parameter

        with building(self.program), program_guard(self.program):
            return create_parameter(shape, dtype, attr=ParamAttr(name, **attr))

    def create_var(
        self,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: DTypeLike = None,
        lod_level: int | None = None,
        persistable: bool = False,
        stop_gradient: bool = False,
        type: Storage = Storage.DENSE_TENSOR,
    ) -> Tensor:
        """A variable to feed, or for `append_op` to write. A persistable one lives in the scope."""
        if type not in (Storage.DENSE_TENSOR, Storage.SELECTED_ROWS):
            raise NotImplementedError(f"create_var: a variable holds a tensor, not {type!r}")
        name = name or unique_name.generate("_generated_var")
        dims = [-1 if dim is None else dim for dim in shape or ()]
        levels = -1 if persistable else lod_level or 0
        variable = _C.program_declare(self.program._handle, name, as_dtype(dtype), dims, levels)
        variable.stop_gradient = stop_gradient
        vars(variable).update(_name=name, persistable=persistable, is_data=True)
        self.vars[name] = variable
        if persistable:
            self._stored.add(name)
        return variable

    def _clone_variable(self, var: Tensor, force_persistable: bool = True) -> Tensor:
        """A variable of the same name and kind here, which shares its value through the scope."""
        persistable = force_persistable or var.persistable
        return self.create_var(var.name, var.shape, var.dtype, var.lod_level, persistable)

    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        stop_gradient: bool = False,
    ) -> None:
        """Adds an operator by Paddle's name for it, and makes its output variables the results."""
        with building(self.program):
            for target, result in apply_operator(type, inputs, outputs, attrs, self._resolve):
                if stop_gradient:
                    result.stop_gradient = True
                if target.persistable:
                    target._write(result)
                else:
                    target._become(result)

    def _resolve(self, variable: Tensor | str) -> Tensor:
        return self.var(variable) if isinstance(variable, str) else variable


_by_address: weakref.WeakValueDictionary[int, Program] = weakref.WeakValueDictionary()


class Program:
    """Ops recorded on symbolic tensors, which an Executor runs."""

    num_blocks = 1
    _is_fluid = False  # a 1.x function has added to it
    _trains = False  # it has its parameters' gradients
    _is_optimizing = False  # the ops that are being added belong to the optimizer

    def __init__(self, _handle: object = None) -> None:
        self._handle = _handle or _C.program_new()
        self._block = Block(self)
        self._original: Program | None = None
        self._random_seed = 0
        self._feeders: list[Callable[[], Mapping[str, Any]]] = []  # readers that feed each run
        _by_address[_C.program_address(self._handle)] = self

    def global_block(self) -> Block:
        return self._block

    current_block = global_block

    @property
    def current_block_idx(self) -> int:
        """0, since branches and loops lie flat in the one block."""
        return 0

    @current_block_idx.setter
    def current_block_idx(self, index: int) -> None:
        if index != 0:
            raise NotImplementedError(
                "umiak cannot move an op out of the loop that is being built, as setting "
                "current_block_idx does; call the layer before the loop instead"
            )

    def block(self, index: int) -> Block:
        return self.blocks[index]

    @property
    def blocks(self) -> list[Block]:
        return [self._block]

    def list_vars(self) -> list[Tensor]:
        return list(self._block.vars.values())

    def all_parameters(self) -> list[Tensor]:
        return self._block.all_parameters()

    def state_dict(self, mode: str = "all", scope: Scope | None = None) -> dict[str, Tensor]:
        """The scope's values of the parameters ("param"), the other state ("opt") or both."""
        from ..static.io import state_of

        return state_of(self, mode, scope)

    def set_state_dict(self, state_dict: Mapping[str, Any], scope: Scope | None = None) -> None:
        """Puts values in the scope by name, and warns of names that the program lacks.

        A layer's state that was loaded with `keep_name_table` is matched by its parameters' names.
        """
        from ..static.io import restore

        restore(self, state_dict, scope)

    def to_string(self, throw_on_error: bool = False, with_details: bool = False) -> str:
        """The named variables, one a line. It cannot fail, and has no further details."""
        return "".join(
            f"{'persistable ' * var.persistable}{name}: {var.dtype} {list(var.shape)}\n"
            for name, var in self._block.vars.items()
        )

    __str__ = to_string

    def clone(self, for_test: bool = False) -> Program:
        """A copy that grows on its own. With `for_test` it has no optimizer steps."""
        clone = Program(_C.program_clone(self._handle, for_test))
        clone._original, clone._random_seed = self, self._random_seed
        clone._is_fluid, clone._trains = self._is_fluid, self._trains and not for_test
        clone._feeders += self._feeders
        clone._block.vars.update(self._block.vars)
        clone._block._stored.update(self._block._stored)
        return clone

    def _descends_from(self, other: Program) -> bool:
        return self is other or (
            self._original is not None and self._original._descends_from(other)
        )

    @contextlib.contextmanager
    def _optimized_guard(self, param_and_grads: object) -> Iterator[None]:
        """What fluid writes to the scope inside the block is left out of a clone for testing."""
        before, self._is_optimizing = self._is_optimizing, True
        try:
            yield
        finally:
            self._is_optimizing = before

    def _lr_schedule_guard(self, is_with_opt: bool = False) -> Any:
        return self._optimized_guard(None)

    @property
    def random_seed(self) -> int:
        """Setting it to anything but 0 restarts the process's generator."""
        return self._random_seed

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        if not isinstance(seed, int):
            raise ValueError(f"random_seed must be an integer, not {type(seed).__name__}")
        if seed:
            _C.seed(seed)
        self._random_seed = seed


def program_of(symbolic: Tensor) -> Program:
    handle = _C.program_of(symbolic)
    if handle is None:
        raise TypeError("a variable of a program is needed, not a real tensor")
    return _by_address.get(_C.program_address(handle)) or Program(handle)


def set_name(tensor: Tensor, name: str) -> None:
    tensor._name = name
    if tensor._value_index is not None:
        program_of(tensor).global_block().vars[name] = tensor


def offer_name(result: Tensor, name: str) -> None:
    """Names a program's result, unless it has a name, or another variable has this one."""
    if "_name" not in vars(result) and not result.block.has_var(name):
        set_name(result, name)


def get_name(tensor: Tensor) -> str:
    """The name by which a variable is fetched, and a parameter's state is saved."""
    if "_name" not in vars(tensor):
        key = "generated_tensor" if tensor._value_index is None else "tmp_result"
        set_name(tensor, _result_names(key))
    return tensor._name


# Not unique_name's generator: restarting that must not give two results of a program one name.
_result_names = unique_name.UniqueNameGenerator()


class _Mode(_local):
    building: Program | None = None
    insists_on_eager = False  # so a fluid layer must not turn static mode on
    in_dygraph_guard = False
    is_tracing = False  # the code that builds the program was written for eager mode


mode = _Mode()
_main, _startup = Program(), Program()


def _build(program: Program | None) -> None:
    mode.building = program
    if program is None:
        _C.program_build()
    else:
        _C.program_build(program._handle)


class building:
    """Sends ops to a program inside the block, or runs them at once if it is None."""

    def __init__(self, program: Program | None) -> None:
        self._program, self._before = program, mode.building

    def __enter__(self) -> None:
        if self._program is not self._before:
            _build(self._program)

    def __exit__(self, *exception: object) -> None:
        if mode.building is not self._before:
            _build(self._before)


def as_callback(function: Callable[..., Sequence[Any]]) -> Callable[[list[Any]], Sequence[Any]]:
    """What the extension can call. It leaves static mode for that, and so must the package."""

    def call(tensors: list[Any]) -> Sequence[Any]:
        before, mode.building = mode.building, None
        try:
            return function(*tensors)
        finally:
            mode.building = before

    return call


def in_dynamic_mode() -> bool:
    """Whether ops run at once."""
    return mode.building is None


def use_pir_api() -> bool:
    """False: every program has `create_var` and `append_op`, and variables have names."""
    return False


def in_pir_mode() -> bool:
    """False, since `use_pir_api` is."""
    return False


def enable_static() -> None:
    """Makes ops go to the default main program."""
    mode.insists_on_eager = False
    _build(_main)


def disable_static(place: PlaceLike = None) -> None:
    """Makes ops run at once, and chooses the place for new tensors if one is given."""
    if place is not None:
        set_device(place)
    mode.insists_on_eager = True
    _build(None)


def default_main_program() -> Program:
    """The program that static mode builds."""
    return _main


def default_startup_program() -> Program:
    """The program that initialises the main one's parameters."""
    return _startup


def _set_defaults(main: Program, startup: Program) -> None:
    global _main, _startup
    _main, _startup = main, startup
    if mode.building is not None:
        _build(main)


@contextlib.contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """Makes these the default programs inside the block."""
    before, chosen = (_main, _startup), (main_program, startup_program or _startup)
    for program in chosen:
        if not isinstance(program, Program):
            raise TypeError(f"program_guard takes Programs, not {type(program).__name__}")
    _set_defaults(*chosen)
    try:
        yield
    finally:
        _set_defaults(*before)


def data(
    name: str, shape: Sequence[int | None], dtype: DTypeLike = None, lod_level: int = 0
) -> Tensor:
    """An input that each run is fed, and checked against. A dim of None or -1 may have any size."""
    if mode.building is None:
        raise RuntimeError("static.data needs static mode; call paddle.enable_static() first")
    if not isinstance(name, str) or not isinstance(shape, (list, tuple)):
        raise TypeError("static.data takes a name and a list of dims")
    variable = _main.global_block().create_var(name, shape, dtype, lod_level, stop_gradient=True)
    variable._feed_check = (variable.dtype, variable.shape)
    return variable


def legacy_data(
    name: str, shape: Sequence[int | None], dtype: DTypeLike = "float32", lod_level: int = 0
) -> Tensor:
    """`fluid.data`: as `static.data`, but it turns static mode on, which 1.x took for granted."""
    assume_static()
    return data(name, shape, dtype, lod_level)


def assume_static(*operands: object) -> None:
    """Turns static mode on for a 1.x call, unless it has an eager operand or the user said no.

    From then on, the program's variables are indexed as in 1.x.
    """
    is_eager = any(isinstance(x, Tensor) and x._value_index is None for x in operands)
    if mode.building is None and not mode.insists_on_eager and not is_eager:
        enable_static()
    if mode.building is not None and not mode.building._is_fluid:
        from .._eras import variables

        variables.adapt_variable()
        mode.building._is_fluid = True


_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_own(frame: FrameType) -> bool:
    """Whether umiak's code runs in the frame, rather than the user's."""
    return frame.f_code.co_filename.startswith(_PACKAGE)


def user_line() -> str:
    """The innermost running line that is not umiak's."""
    frame = sys._getframe(1)
    while frame.f_back and is_own(frame):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"

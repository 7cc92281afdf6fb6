"""Functions that see a tensor's gradient, or what the tape keeps."""

from __future__ import annotations

from typing import Any, Callable, Optional

from .. import _C
from .._C import Tensor
from ..framework.program import as_callback, program_of

GradientHook = Callable[[Tensor], Optional[Tensor]]


class TensorHookRemoveHelper:
    """What `Tensor.register_hook` returns."""

    def __init__(self, remove: Callable[[], bool]) -> None:
        self._remove = remove

    def remove(self) -> bool:
        """Takes the hook off. False if it was off already."""
        return self._remove()


def _register_in_program(variable: Tensor, hook: GradientHook) -> TensorHookRemoveHelper:
    hooks = [hook]

    def attach(value: Tensor) -> list[Tensor]:
        if hooks and not value.stop_gradient:
            register_hook(value, hooks[0])
        return []

    def remove() -> bool:
        return bool(hooks) and hooks.pop() is not None

    _C.program_call(program_of(variable)._handle, as_callback(attach), [variable], [])
    return TensorHookRemoveHelper(remove)


def register_hook(self: Tensor, hook: GradientHook) -> TensorHookRemoveHelper:
    """Calls `hook(grad)` when this tensor's gradient is complete. It may return a replacement.

    In a program, register it before `minimize` or `gradients`; it gets the real gradient.
    """
    if not callable(hook):
        raise TypeError(f"register_hook: the hook must be callable, not {type(hook).__name__}")
    if self.stop_gradient:
        raise RuntimeError("register_hook: the tensor has stop_gradient=True")
    if self._value_index is not None:
        return _register_in_program(self, hook)
    handle = _C.hook_add(self, as_callback(lambda grad: [hook(grad)]))
    return TensorHookRemoveHelper(lambda: _C.hook_remove(handle))


Tensor.register_hook = register_hook  # type: ignore[attr-defined]


class saved_tensors_hooks:
    """Inside the block the tape keeps `pack_hook(tensor)` in place of each tensor that a gradient
    needs, and later calls `unpack_hook` on that to get the tensor back."""

    def __init__(
        self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]
    ) -> None:
        if not callable(pack_hook) or not callable(unpack_hook):
            raise TypeError("saved_tensors_hooks: both hooks must be callable")
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook
        self._before: list[Any] = []

    def _pack(self, tensor: Tensor) -> Any:
        packed, unpack = self.pack_hook(tensor), self.unpack_hook
        return as_callback(lambda: [unpack(packed)])

    def __enter__(self) -> None:
        self._before.append(_C.use_packer(self._pack))

    def __exit__(self, *exception: object) -> None:
        _C.use_packer(self._before.pop())

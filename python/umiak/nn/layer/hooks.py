"""Functions that a layer calls around `forward`, or on its state."""

from __future__ import annotations

import itertools
import warnings
import weakref
from collections import OrderedDict
from typing import TYPE_CHECKING, Any, Callable

from ..._eras.before_0d import as_of_era

if TYPE_CHECKING:
    from .layers import Layer

Hook = Callable[..., Any]

_ids = itertools.count()


class Hooks(OrderedDict[int, Hook]):
    """Hooks in the order of their calls, and the ids of those that have options."""

    def __init__(self) -> None:
        super().__init__()
        self.with_kwargs: set[int] = set()
        self.always_called: set[int] = set()

    def add(
        self, hook: Hook, first: bool = False, with_kwargs: bool = False, always: bool = False
    ) -> HookRemoveHelper:
        if not callable(hook):
            raise TypeError(f"a hook must be callable, not {type(hook).__name__}")
        key = next(key for key in _ids if key not in self)  # unpickled hooks have ids already
        self[key] = hook
        self.move_to_end(key, last=not first)
        if with_kwargs:
            self.with_kwargs.add(key)
        if always:
            self.always_called.add(key)
        return HookRemoveHelper(self, key)


class HookRemoveHelper:
    """The handle of a registered hook."""

    def __init__(self, hooks: Hooks, hook_id: int) -> None:
        self._hooks, self._hook_id = weakref.ref(hooks), hook_id

    def remove(self) -> None:
        """Takes the hook off its layer, if it is still there."""
        hooks = self._hooks()
        if hooks is not None:
            hooks.pop(self._hook_id, None)
            hooks.with_kwargs.discard(self._hook_id)
            hooks.always_called.discard(self._hook_id)

    def __reduce__(self) -> Any:
        # A layer may keep a handle, and the copy of the handle then serves the copy of the layer.
        hooks = self._hooks()
        return HookRemoveHelper, (Hooks() if hooks is None else hooks, self._hook_id)


def _prepare(layer: Layer, inputs: Any, kwargs: Any) -> tuple[Any, Any]:
    hooks = layer._forward_pre_hooks
    for key, hook in list(hooks.items()):  # a hook may remove itself
        if key not in hooks.with_kwargs:
            result = hook(layer, inputs)
            if result is not None:
                inputs = result if isinstance(result, tuple) else (result,)
        elif (result := hook(layer, inputs, kwargs)) is not None:
            if not isinstance(result, tuple) or len(result) != 2:
                raise RuntimeError("a pre-hook with kwargs returns None or (inputs, kwargs)")
            inputs, kwargs = result
    return inputs, kwargs


def call_with_hooks(layer: Layer, inputs: Any, kwargs: Any, convert: Hook | None = None) -> Any:
    """`forward`, or what `convert` makes of it, between the layer's hooks."""
    hooks, outputs = layer._forward_post_hooks, None
    waiting = OrderedDict(hooks)

    def call(key: int, hook: Hook) -> Any:
        given = (inputs, kwargs) if key in hooks.with_kwargs else (inputs,)
        result = hook(layer, *given, outputs)
        return outputs if result is None else result

    try:
        inputs, kwargs = _prepare(layer, inputs, kwargs)
        forward = layer.forward if convert is None else convert(layer.forward)
        outputs = as_of_era(forward(*inputs, **kwargs))
        waiting = OrderedDict(hooks)
        while waiting:
            outputs = call(*waiting.popitem(last=False))
        return outputs
    except Exception:
        for key, hook in waiting.items():
            if key in hooks.always_called:
                try:
                    call(key, hook)
                except Exception as error:
                    warnings.warn(f"a hook failed after the call had: {error}", stacklevel=3)
        raise

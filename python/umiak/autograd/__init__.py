"""Gradients, and ways to extend them."""

from .. import _namespace
from .grad_mode import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from .gradients import as_list, backward, differentiate, grad
from .hooks import saved_tensors_hooks

_namespace.defer(
    __name__,
    [],
    **dict.fromkeys(["Hessian", "Jacobian", "hessian", "jacobian"], "matrices"),
    **dict.fromkeys(["Function", "PyLayer", "PyLayerContext"], "py_layer"),
)

__all__ = [
    "Function",
    "Hessian",
    "Jacobian",
    "PyLayer",
    "PyLayerContext",
    "as_list",
    "backward",
    "differentiate",
    "enable_grad",
    "grad",
    "hessian",
    "is_grad_enabled",
    "jacobian",
    "no_grad",
    "saved_tensors_hooks",
    "set_grad_enabled",
]

"""Gradients, and ways to extend them."""

from .grad_mode import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from .gradients import as_list, backward, differentiate, grad
from .hooks import saved_tensors_hooks
from .matrices import Hessian, Jacobian, hessian, jacobian
from .py_layer import PyLayer, PyLayerContext

Function = PyLayer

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

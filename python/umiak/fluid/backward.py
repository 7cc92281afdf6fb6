"""`fluid.backward`."""

from ..static.backward import append_backward, gradients

__all__ = ["append_backward", "calc_gradient", "gradients"]

calc_gradient = gradients

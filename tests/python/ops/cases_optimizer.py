"""The optimizers' ops beyond SGD and Adam."""

import numpy as np
import op_references as ref
from op_table import STATE, X, at_least_float32, case, state, steps
from op_values import REAL


def momentum(parameter, grad, velocity, rate, decay, factor, rescale, nesterov):
    grad = rescale * grad + decay * parameter
    velocity = factor * velocity + grad
    return [parameter - rate * (grad + factor * velocity if nesterov else velocity), velocity]


def adamw(parameter, *arguments):
    *as_adam, weight_decay = arguments
    stepped, *accumulators = ref.adam(parameter, *as_adam)
    return [stepped - as_adam[-6] * weight_decay * parameter, *accumulators]


def old_adam(*arguments):
    *first, epsilon, lazy = arguments
    return ref.adam(*first, epsilon / np.sqrt(1 - arguments[5]), lazy)


steps("old_adam", old_adam, X, X, *STATE, 0.5, 0.25, 0.9, 0.99, 0.01, False, writes=[0, 2, 3, 4, 5])
steps("momentum", momentum, X, X, state("nm"), 0.5, 0, 0.75, 1, False, writes=[0, 2])
steps("momentum", momentum, X, X, state("nm"), 0.5, 0.25, 0.75, 0.5, True, writes=[0, 2])
steps("adamw", adamw, X, X, *STATE, 0.5, 0.25, 0.9, 0.99, 0.01, False, 0.5, writes=[0, 2, 3, 4, 5])
steps("store_state", lambda _, value: value, X, X, writes=[0], tried=REAL)
steps("squared_norm", lambda x: np.sum(x * x), X, gives=at_least_float32, lod=False)
case("scale_gradient", np.multiply, X, 0.5, takes=REAL)

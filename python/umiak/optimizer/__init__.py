"""Optimizers. A parameter's whole update is one fused op."""

from .adam import Adam
from .optimizer import Optimizer
from .sgd import SGD

"""Optimizers. In SGD, Momentum, Adam and AdamW a parameter's whole update is one fused op."""

from . import lr
from .adam import Adam, AdamW
from .adam_variants import Adamax, Lamb, NAdam, RAdam
from .adaptive import Adadelta, Adagrad, RMSProp, Rprop
from .lbfgs import LBFGS
from .optimizer import Optimizer
from .sgd import ASGD, SGD, Momentum

__all__ = [
    "ASGD",
    "LBFGS",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Lamb",
    "Momentum",
    "NAdam",
    "Optimizer",
    "RAdam",
    "RMSProp",
    "Rprop",
]

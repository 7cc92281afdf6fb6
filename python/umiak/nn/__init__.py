"""Layers."""

from .._gather import gather
from . import functional, initializer, layer
from .layer.activation import LogSoftmax, ReLU, Sigmoid, Softmax, Tanh
from .layer.common import Embedding, Flatten, Linear
from .layer.container import Sequential
from .layer.layers import Layer
from .layer.loss import CrossEntropyLoss, MSELoss

globals().update(gather(f"{__name__}.layer"))
vars(layer).update(gather(f"{__name__}.layer"))
globals().update(gather(__name__))

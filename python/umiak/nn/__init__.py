"""Layers."""

from . import functional, initializer
from .layer.activation import LogSoftmax, ReLU, Sigmoid, Softmax, Tanh
from .layer.common import Embedding, Flatten, Linear
from .layer.container import Sequential
from .layer.layers import Layer
from .layer.loss import CrossEntropyLoss, MSELoss

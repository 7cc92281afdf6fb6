"""`fluid.contrib`: what 1.x offered beside its main layers."""

from . import layers, mixed_precision, model_stat, reader
from .layers import *
from .model_stat import memory_usage, summary
from .reader import distributed_batch_reader

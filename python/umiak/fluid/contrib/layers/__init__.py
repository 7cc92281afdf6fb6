"""`fluid.contrib.layers`. Its functions follow the conventions of `fluid.layers`."""

from ..._conventions import adopt as _adopt
from ..fused import fused_embedding_seq_pool
from . import rnn_impl
from .rnn_impl import BasicGRUUnit, BasicLSTMUnit, basic_gru, basic_lstm

__all__ = [
    "BasicGRUUnit",
    "BasicLSTMUnit",
    "basic_gru",
    "basic_lstm",
    "fused_embedding_seq_pool",
    "rnn_impl",
]

_adopt(globals())

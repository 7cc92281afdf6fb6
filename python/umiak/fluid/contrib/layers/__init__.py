"""`fluid.contrib.layers`. Its functions follow the conventions of `fluid.layers`."""

from ..._conventions import adopt as _adopt
from . import rnn_impl
from .rnn_impl import BasicGRUUnit, BasicLSTMUnit, basic_gru, basic_lstm

__all__ = ["BasicGRUUnit", "BasicLSTMUnit", "basic_gru", "basic_lstm", "rnn_impl"]

_adopt(globals())

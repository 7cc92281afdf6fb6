"""`fluid.contrib.layers`. Its functions follow the conventions of `fluid.layers`."""

from ..._conventions import adopt as _adopt
from . import rnn_impl
from .fused import fused_elemwise_activation, fused_embedding_seq_pool
from .recommending import ctr_metric_bundle, partial_concat, partial_sum, shuffle_batch, tdm_child
from .rnn_impl import BasicGRUUnit, BasicLSTMUnit, basic_gru, basic_lstm

__all__ = [
    "BasicGRUUnit",
    "BasicLSTMUnit",
    "basic_gru",
    "basic_lstm",
    "ctr_metric_bundle",
    "fused_elemwise_activation",
    "fused_embedding_seq_pool",
    "partial_concat",
    "partial_sum",
    "rnn_impl",
    "shuffle_batch",
    "tdm_child",
]

_adopt(globals())

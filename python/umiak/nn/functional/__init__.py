"""The layers' computations, as functions."""

from ..._gather import gather
from ...tensor import diag_embed, sigmoid, tanh
from .activation import log_softmax, relu, softmax
from .common import embedding, linear, one_hot
from .loss import cross_entropy, mse_loss, square_error_cost

globals().update(gather(__name__))

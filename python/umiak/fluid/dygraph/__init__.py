"""`fluid.dygraph`: eager mode, as 1.x had it."""

from ...nn.layer.container import LayerList, ParameterList, Sequential
from ...nn.layer.layers import Layer
from .base import *
from .checkpoint import *
from .learning_rate_scheduler import *
from .nn import *
from .parallel import *
from .rnn import *

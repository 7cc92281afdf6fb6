"""`fluid.dygraph`: eager mode, as 1.x had it."""

from ... import _namespace
from ...nn.layer.container import LayerList, ParameterList, Sequential
from ...nn.layer.layers import Layer
from .base import *
from .checkpoint import *
from .learning_rate_scheduler import *
from .nn import *
from .parallel import *
from .rnn import *

_TRACING = "ProgramTranslator TracedLayer TranslatedLayer declarative dygraph_to_static_func"
_namespace.defer(__name__, ["dygraph_to_static", "jit"], **dict.fromkeys(_TRACING.split(), "jit"))

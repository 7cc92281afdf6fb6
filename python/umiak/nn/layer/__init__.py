"""The layer classes, one module for each family."""

from .activation import *
from .common import *
from .container import *
from .conv import *
from .distance import *
from .dropout import *
from .layers import *
from .loss import *
from .multi_head import *
from .norm import *
from .padding import *
from .pooling import *
from .rearranging import *
from .resampling import *
from .rnn import *
from .rnn_cells import *
from .rnn_steps import *
from .spectral import *
from .transformer import *
from .transformer_layers import *

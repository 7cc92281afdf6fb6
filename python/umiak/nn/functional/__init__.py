"""The layers' computations, as functions."""

from ... import _synonyms
from ...tensor import diag_embed, sigmoid, tanh
from .activation import *
from .common import *
from .conv import *
from .distance import *
from .dropout import *
from .flash_attention import *
from .loss_alignment import *
from .loss_entropy import *
from .loss_many_classes import *
from .loss_margin import *
from .loss_pointwise import *
from .norm import *
from .padding import *
from .pooling import *
from .pooling_by_index import *
from .rearranging import *
from .resampling import *
from .sdpa import *
from .sequence import *

_synonyms.accept_synonyms(globals())

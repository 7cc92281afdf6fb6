"""The tensor functions. Importing this gives `Tensor` its methods."""

from .._C import Tensor
from . import methods
from .creation import *
from .diagonals import *
from .indexing import *
from .linalg import *
from .logic import *
from .manipulation import *
from .math import *
from .printing import set_printoptions
from .random import *
from .reduction import *

__all__ = ["Tensor", "set_printoptions", *methods.FUNCTIONS]
globals().update(methods.FUNCTIONS)

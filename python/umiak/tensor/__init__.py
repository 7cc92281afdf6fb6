"""The tensor functions. Importing this gives `Tensor` its methods."""

from .._C import Tensor
from . import methods
from .along_axis import *
from .arrangement import *
from .array import *
from .complex_numbers import *
from .constants import *
from .contraction import *
from .creation import *
from .diagonals import *
from .distinct import *
from .grids import *
from .histograms import *
from .indexing import *
from .interop import *
from .joining import *
from .linalg import *
from .logic import *
from .manipulation import *
from .math import *
from .norms import *
from .printing import set_printoptions
from .random import *
from .random_fills import *
from .reduction import *
from .sampling import *
from .scans import *
from .scattering import *
from .search import *
from .stat import *
from .transcendental import *
from .typed import *
from .views import *

__all__ = ["Tensor", *methods.complete(globals())]

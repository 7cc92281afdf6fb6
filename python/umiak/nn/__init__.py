"""Layers."""

from .. import _synonyms
from . import functional, init, initializer, layer, utils
from .clip import *
from .decode import *
from .layer import *
from .parameter import *

_synonyms.accept_synonyms(globals())

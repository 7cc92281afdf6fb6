"""The datasets of Paddle 1's tutorials, as readers. Files come from Paddle's cache folder."""

from .. import _namespace

__all__ = [
    "cifar",
    "conll05",
    "image",
    "imdb",
    "imikolov",
    "mnist",
    "movielens",
    "uci_housing",
    "wmt16",
]

_namespace.defer(__name__, [*__all__, "common"])

"""Datasets of text, and decoding for sequence taggers."""

from .. import _namespace
from .viterbi_decode import ViterbiDecoder, viterbi_decode

_DATASETS = ["Conll05st", "Imdb", "Imikolov", "Movielens", "UCIHousing"]

__all__ = ["ViterbiDecoder", "viterbi_decode", *_DATASETS]

_namespace.defer(__name__, ["datasets"], **dict.fromkeys(_DATASETS, "datasets"))

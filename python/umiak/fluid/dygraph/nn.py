"""The layers of `fluid.dygraph`, which scripts import from here."""

from ...nn.layer.common import Flatten
from .convolution import Conv2D, Conv2DTranspose, Conv3D, Conv3DTranspose, Pool2D
from .dense import FC, BilinearTensorProduct, Dropout, Embedding, Linear
from .loss import NCE, BCELoss, L1Loss, MSELoss, NLLLoss
from .norms import BatchNorm, GroupNorm, InstanceNorm, LayerNorm, PRelu, SpectralNorm
from .rnn import GRUUnit

__all__ = [
    "FC",
    "NCE",
    "BCELoss",
    "BatchNorm",
    "BilinearTensorProduct",
    "Conv2D",
    "Conv2DTranspose",
    "Conv3D",
    "Conv3DTranspose",
    "Dropout",
    "Embedding",
    "Flatten",
    "GRUUnit",
    "GroupNorm",
    "InstanceNorm",
    "L1Loss",
    "LayerNorm",
    "Linear",
    "MSELoss",
    "NLLLoss",
    "PRelu",
    "Pool2D",
    "SpectralNorm",
]

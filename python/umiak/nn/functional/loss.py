"""Every loss, under the name of Paddle's module."""
# ruff: noqa: F403

from .loss_alignment import *
from .loss_entropy import *
from .loss_many_classes import *
from .loss_margin import *
from .loss_pointwise import *
from .sequence_distance import *

"""Where Paddle 2.0 to 2.4 kept `paddle.io`'s classes."""

from ..io.dataloader import *  # noqa: F403
from ..io.dataloader.collate import default_collate_fn as default_collate_fn
from ..io.dataloader.collate import default_convert_fn as default_convert_fn

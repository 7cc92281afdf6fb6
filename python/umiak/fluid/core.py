"""`fluid.core` is `base.core`."""

from ..base.core import *  # noqa: F403

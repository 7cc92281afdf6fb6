"""`fluid.data_feeder` is `base.data_feeder`."""

from ..base.data_feeder import *  # noqa: F403

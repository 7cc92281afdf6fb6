"""`fluid.lod_tensor` is `base.lod_tensor`."""

from ..base.lod_tensor import *  # noqa: F403

"""`fluid.contrib.mixed_precision`, which became `paddle.static.amp`."""

from ...static.amp import AutoMixedPrecisionLists, decorate

__all__ = ["AutoMixedPrecisionLists", "decorate"]

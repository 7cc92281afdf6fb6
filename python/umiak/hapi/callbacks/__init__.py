"""The callbacks, which `paddle.callbacks` lists."""

from .base import Callback, CallbackList
from .dashboards import VisualDL, WandbCallback
from .progress import ProgBarLogger
from .training import EarlyStopping, LRScheduler, ModelCheckpoint, ReduceLROnPlateau

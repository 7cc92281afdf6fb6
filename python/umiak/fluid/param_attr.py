"""`fluid.param_attr`."""

from ..framework import ParamAttr
from ..static import WeightNormParamAttr

__all__ = ["ParamAttr", "WeightNormParamAttr"]

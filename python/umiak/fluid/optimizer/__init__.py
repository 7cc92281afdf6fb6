"""`fluid.optimizer`. Each class has a short name, and a long one that ends in Optimizer."""

from ...static.averaging import ExponentialMovingAverage
from .base import Optimizer
from .dropped import DecayedAdagrad, Dpsgd, Ftrl, Lamb, LarsMomentum
from .kept import SGD, Adadelta, Adagrad, Adam, Adamax, Momentum, RMSProp
from .wrappers import LookaheadOptimizer, ModelAverage, RecomputeOptimizer

AdadeltaOptimizer = Adadelta
AdagradOptimizer = Adagrad
AdamOptimizer = Adam
AdamaxOptimizer = Adamax
DecayedAdagradOptimizer = DecayedAdagrad
DpsgdOptimizer = Dpsgd
FtrlOptimizer = Ftrl
LambOptimizer = Lamb
LarsMomentumOptimizer = LarsMomentum
MomentumOptimizer = Momentum
RMSPropOptimizer = RMSProp
SGDOptimizer = SGD

"""`fluid.layers`. A call with no eager operand turns static mode on, and no result is 0-d."""

from .._conventions import adopt as _adopt
from . import utils
from .activations import *
from .arithmetic import *
from .arrays import *
from .beams import *
from .comparisons import *
from .control_flow import *
from .decoders import *
from .dense import *
from .detection import *
from .distributions import *
from .draws import *
from .dropping import *
from .gated import *
from .gathering import *
from .if_else import *
from .images import *
from .io import *
from .learning_rate_scheduler import *
from .loss import *
from .loss_many_classes import *
from .metric_op import *
from .norms import *
from .pooling import *
from .products import *
from .ranks import *
from .reductions import *
from .resizing import *
from .rnn import *
from .sequence_lod import *
from .shaping import *
from .tagging import *
from .tensor import *

_adopt(globals())

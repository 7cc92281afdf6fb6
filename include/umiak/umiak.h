/* umiak's public C API. docs/c-api.md gives the conventions; each declaration is its own manual. */
#ifndef UMIAK_H
#define UMIAK_H

#include "umiak/activation.h"
#include "umiak/alignment.h"
#include "umiak/arrange.h"
#include "umiak/autocast.h"
#include "umiak/autograd.h"
#include "umiak/beam.h"
#include "umiak/callback.h"
#include "umiak/declared.h"
#include "umiak/error.h"
#include "umiak/gated.h"
#include "umiak/levels.h"
#include "umiak/linalg.h"
#include "umiak/math.h"
#include "umiak/nn.h"
#include "umiak/op.h"
#include "umiak/ops.h"
#include "umiak/optimizers.h"
#include "umiak/order.h"
#include "umiak/paddle.h"
#include "umiak/program.h"
#include "umiak/random.h"
#include "umiak/records.h"
#include "umiak/recurrent.h"
#include "umiak/runtime.h"
#include "umiak/sequence.h"
#include "umiak/spatial.h"
#include "umiak/tagging.h"
#include "umiak/tensor.h"

#endif

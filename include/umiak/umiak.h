/* umiak's public C API. docs/c-api.md gives the conventions; each declaration is its own manual. */
#ifndef UMIAK_H
#define UMIAK_H

#include "umiak/autograd.h"
#include "umiak/error.h"
#include "umiak/op.h"
#include "umiak/ops.h"
#include "umiak/paddle.h"
#include "umiak/program.h"
#include "umiak/runtime.h"
#include "umiak/tensor.h"

#endif

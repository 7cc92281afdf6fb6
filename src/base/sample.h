/* Samplers that need an unknown number of draws. Each element of a result has a source of its own,
 * so its value depends on neither the other elements nor the thread count. */
#ifndef UM_BASE_SAMPLE_H
#define UM_BASE_SAMPLE_H

#include "base/random.h"

typedef struct {
    um_stream stream;
    uint64_t next;
} um_source;

um_source um_source_at(um_stream stream, int64_t index);

/* In (0, 1), so that its logarithm is finite. */
double um_sample_unit(um_source *source);

/* The parameters are finite and not negative. */
double um_sample_gamma(um_source *source, double shape);
double um_sample_poisson(um_source *source, double rate);
double um_sample_binomial(um_source *source, double count, double probability);

#endif

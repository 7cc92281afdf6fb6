/* A convolution or a product whose weight never changes. That is packed once, and the bias, a
 * residual and an activation take no pass of their own. It computes in float32, off the tape. */
#ifndef UM_CPU_FROZEN_H
#define UM_CPU_FROZEN_H

#include "cpu/cpu.h"

/* It starts with a um_object, and is immutable, so threads share it. */
typedef struct um_frozen_layer um_frozen_layer;

/* About how many elements the layer will hold. Packing pads a narrow weight many times over. */
int64_t um_frozen_size(const um_layer_formula *formula);

/* An owned layer, which needs nothing of the formula. `op` must be able to take the weight. */
um_frozen_layer *um_freeze_layer(const um_layer_formula *formula);

/* Whether the layer gains by putting a gate, with a factor for each channel of each sample, into
 * its weight rather than into x. */
bool um_takes_gate(const um_frozen_layer *layer, const um_tensor *x, const um_tensor *gate);

/* Each layer takes the result of the one before. `gate` is NULL or one that the first takes.
 * `residual` is the last one's, and may be NULL or anything that broadcasts. */
um_tensor *um_run_frozen_layers(const um_frozen_layer *const *layers, int count, um_tensor *x,
                                um_tensor *gate, um_tensor *residual);

#endif

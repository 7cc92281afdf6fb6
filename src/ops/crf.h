/* What the rules of the CRF's ops share with their kernels. */
#ifndef UM_OPS_CRF_H
#define UM_OPS_CRF_H

#include "ops/batch.h"

/* The inputs of the loss. */
enum { UM_CRF_EMISSIONS, UM_CRF_TRANSITIONS, UM_CRF_TAGS, UM_CRF_LENGTHS };

/* The rows of the transitions. */
enum { UM_CRF_START, UM_CRF_END, UM_CRF_MOVES };

/* The input of the loss that tells its sequences. Old programs may give only the tags a LoD. */
static inline const um_tensor *um_crf_batch(um_tensor *const *in, const um_tensor *lengths)
{
    return in[lengths || in[UM_CRF_EMISSIONS]->is.lod ? UM_CRF_EMISSIONS : UM_CRF_TAGS];
}

#endif

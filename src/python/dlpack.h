/* Sharing elements with other libraries through DLPack's capsules. */
#ifndef UM_PYTHON_DLPACK_H
#define UM_PYTHON_DLPACK_H

#include "python/binding.h"

/* `versioned` chooses DLPack 1's record over the older one. */
PyObject *to_dlpack(um_tensor *tensor, bool versioned);

/* Consumes a capsule of either kind. Memory that is read-only or misaligned is refused. */
um_tensor *from_dlpack(PyObject *capsule);

#endif

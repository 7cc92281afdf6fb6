/* NumPy's .npy files, over memory. */
#ifndef UM_CLI_NPY_H
#define UM_CLI_NPY_H

#include "paddle/wire.h"

/* The bytes are not trusted. Nothing is allocated that they do not fill. */
um_tensor *um_npy_read(um_bytes file);

/* bfloat16 is written as its bits, in uint16. */
bool um_npy_write(um_tensor *tensor, um_writer *to);

#endif

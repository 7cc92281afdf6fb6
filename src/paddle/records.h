/* Reading tensor records without holding their file in memory. */
#ifndef UM_PADDLE_RECORDS_H
#define UM_PADDLE_RECORDS_H

#include "paddle/files.h"

/* As um_records_read. Each tensor's elements are read straight into its storage. */
bool um_records_take(um_source *from, const um_record *expected, int count, um_tensor **tensors);

#endif

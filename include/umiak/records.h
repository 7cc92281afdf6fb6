/* Tensor records, which Paddle's weight files are made of: one in a file for each variable, or all
 * in one file in the order of their names' bytes. The caller reads and writes the files. */
#ifndef UMIAK_RECORDS_H
#define UMIAK_RECORDS_H

#include "umiak/tensor.h"

/* Borrowed bytes, with any alignment. */
typedef struct {
    const uint8_t *at;
    size_t size;
} um_bytes;

/* What a record is expected to hold. `like` is a real or symbolic tensor with its dtype and shape.
 * Without a name, messages leave it out; without `like`, any tensor will do. */
typedef struct {
    const char *name;
    const um_tensor *like;
} um_record;

/* Reads a file that is exactly `count` records into `tensors`, with their LoD. A file of one record
 * may hold a row-sparse tensor (SelectedRows). A single element takes the shape of its `like`,
 * since Paddle's eras disagree on whether that is [] or [1]. An int8 record becomes float32 if its
 * `like` is, as quantised models need.
 *
 * The bytes are not trusted, and nothing is allocated that they do not fill. A damaged file fails
 * with UM_INVALID_ARGUMENT, and a sound record that is not as expected with
 * UM_PRECONDITION_NOT_MET. The message begins with `source`, which names the file. */
UM_API bool um_records_read(um_bytes file, const char *source, const um_record *expected, int count,
                            um_tensor **tensors);

/* The size of a real tensor's record, or 0 on failure. */
UM_API size_t um_record_size(const um_tensor *tensor);

/* Writes the record that Paddle would. `bytes` must be its exact size. */
UM_API bool um_record_write(um_tensor *tensor, void *data, size_t bytes);

/* Refuses a variable's name if, as a path, it would not be a file inside its model's folder. */
UM_API bool um_record_check_name(const char *name);

#endif

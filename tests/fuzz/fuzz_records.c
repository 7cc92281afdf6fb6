/* Reads any bytes as one tensor record, and as a combined file of a few. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MOST = 3 };
    for (int count = 1; count <= MOST; count++) {
        um_frame frame = um_frame_open();
        um_tensor *tensors[MOST];
        expect_reason(
            um_records_read((um_bytes){data, size}, "fuzz", (um_record[MOST]){0}, count, tensors));
        um_frame_close(frame);
    }
    return 0;
}

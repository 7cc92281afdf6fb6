/* Reads any bytes as a .npy file. */
#include "cli/npy.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    um_frame frame = um_frame_open();
    expect_reason(um_npy_read((um_bytes){data, size}) != NULL);
    um_frame_close(frame);
    return 0;
}

/* Reads any bytes as a ProgramDesc, and builds and freezes what it can. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    build_and_drop(um_read_program_desc((um_bytes){data, size}));
    return 0;
}

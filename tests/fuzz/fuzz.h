/* What the libFuzzer targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>

#include "base/error.h"
#include "paddle/formats.h"
#include "paddle/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is refused must be told why. */
static inline void expect_reason(bool succeeded)
{
    if (!succeeded && (um_error_status() == UM_OK || !*um_error_message()))
        abort();
    um_error_clear();
}

static inline void build_and_drop(um_description *description)
{
    expect_reason(description);
    for (int is_testing = 0; description && is_testing < 2; is_testing++) {
        um_program *program = um_program_new();
        const um_built *built = um_build(description, program, is_testing, NULL);
        expect_reason(built);
        um_drop(built);
        um_program_release(program);
    }
    um_drop(description);
}

#endif

/* What the libFuzzer targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "paddle/formats.h"
#include "paddle/model.h"
#include "umiak/umiak.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is refused must be told why. */
static inline void expect_reason(bool succeeded)
{
    if (!succeeded && (um_error_status() == UM_OK || !*um_error_message()))
        abort();
    um_error_clear();
}

/* NULL if a weight is not small. */
static inline um_scope *ones_for(const um_built *built)
{
    enum { MOST_ELEMENTS = 1 << 16 };
    um_scope *weights = um_scope_new();
    int64_t left = MOST_ELEMENTS;
    bool ok = weights != NULL;
    for (int i = 0; ok && i < built->weights.count; i++) {
        const um_tensor *declared = built->weights.at[i].tensor;
        int64_t count = um_span(&declared->shape, 0, declared->shape.rank);
        ok = count >= 0 && count <= left &&
             um_scope_set(weights, built->weights.at[i].name,
                          um_full(um_dims(&declared->shape), um_integer(1), declared->dtype));
        left -= ok ? count : 0;
    }
    if (!ok)
        um_scope_free(weights);
    um_error_clear();
    return ok ? weights : NULL;
}

/* The passes must refuse nothing that could be built, and leave what can be built again. */
static inline void freeze(const um_built *built)
{
    um_frame frame = um_frame_open();
    um_scope *weights = ones_for(built);
    if (weights) {
        um_program *program = um_program_new();
        const um_built *frozen = um_freeze(built, &weights, &um_cpu)
                                     ? um_build(built->description, program, true)
                                     : NULL;
        if (!frozen) {
            fprintf(stderr, "freezing: %s\n", um_error_message());
            abort();
        }
        um_drop(frozen);
        um_program_release(program);
    }
    um_scope_free(weights);
    um_frame_close(frame);
}

static inline void build_and_drop(um_description *description)
{
    expect_reason(description);
    for (int is_testing = 0; description && is_testing < 2; is_testing++) {
        um_program *program = um_program_new();
        const um_built *built = um_build(description, program, is_testing);
        expect_reason(built);
        if (built && is_testing)
            freeze(built);
        um_drop(built);
        um_program_release(program);
    }
    um_drop(description);
}

#endif

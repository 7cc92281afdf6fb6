/* Runs a scenario again and again, and fails another allocation each time. */
#ifndef EXHAUST_H
#define EXHAUST_H

#include "check.h"

static long allocations, doomed;
static bool stays_exhausted;

static bool allow(size_t bytes)
{
    (void)bytes;
    return stays_exhausted ? ++allocations < doomed : ++allocations != doomed;
}

static void fail_in_turn(um_tensor *(*scenario)(void))
{
    um_tensor *expected = scenario();
    long refused = 0;
    bool ok = CHECK(expected);
    for (doomed = 1, allocations = 1; ok && doomed <= allocations; doomed++) {
        um_frame frame = um_frame_open();
        um_error_clear();
        allocations = 0;
        um_set_allocation_hook(allow);
        um_tensor *result = scenario();
        um_set_allocation_hook(NULL);
        refused += !result;
        ok = result ? CHECK(close_to(result, expected, 0))
                    : CHECK(error_is(UM_RESOURCE_EXHAUSTED, "out of memory"));
        if (!ok)
            fprintf(stderr, "    when allocation %ld fails\n", doomed);
        um_frame_close(frame);
        allocations += allocations == doomed; /* go on until a run meets no failure */
    }
    CHECK(refused > 50 && um_grad_enabled() && !um_program_build(NULL));
}

/* Once with memory that comes back after the failure, and once with memory that stays exhausted. */
static void fail_each_allocation(um_tensor *(*scenario)(void))
{
    for (int mode = 0; mode < 2; mode++) {
        stays_exhausted = mode;
        fail_in_turn(scenario);
    }
}

#endif

/* What the C tests share. A failed check prints its place, and the test goes on. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "umiak/umiak.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define LIST(...) ((um_tensor *[]){__VA_ARGS__})

static atomic_int failures;

static inline bool report(bool passed, const char *file, int line, const char *text)
{
    if (!passed) {
        fprintf(stderr, "%s:%d: failed: %s\n    last error: %s\n", file, line, text,
                um_error_message());
        failures++;
    }
    return passed;
}

#define CHECK(...) report((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

/* Gives a test a frame of its own. */
#define RUN(test) \
    do { \
        um_frame frame_ = um_frame_open(); \
        um_error_clear(); \
        test; \
        um_frame_close(frame_); \
    } while (0)

/* The accelerator that UMIAK_TEST_DEVICE names, or else the best, or NULL. */
static inline const char *test_device(void)
{
#ifdef EMULATED
    return NULL; /* its driver would be built for the host */
#else
    const char *named = getenv("UMIAK_TEST_DEVICE");
    if (named && *named)
        return named;
    return um_device_count("gpu") ? "gpu:0" : um_device_count("opencl") ? "opencl:0" : NULL;
#endif
}

/* A float64 vector. */
#define VECTOR(...) \
    um_from_data(UM_FLOAT64, UM_INTS(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), \
                 (double[]){__VA_ARGS__})
#define INDICES(...) um_cast(VECTOR(__VA_ARGS__), UM_INT64)

/* 0, 1, 2, ... as float64. */
static inline um_tensor *ramp(um_ints shape)
{
    int64_t count = 1;
    for (int64_t axis = 0; axis < shape.count; axis++)
        count *= shape.at[axis];
    return um_reshape(um_arange(um_integer(0), um_integer(count), um_integer(1), UM_FLOAT64),
                      shape);
}

/* A copy that requires a gradient. */
static inline um_tensor *leaf(um_tensor *values)
{
    return um_set_requires_grad(um_clone(um_detach(values)), true);
}

static inline um_tensor *total(um_tensor *x)
{
    return um_sum(x, UM_NO_INTS, false);
}

static inline bool same_ints(um_ints a, um_ints b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.at, b.at, (size_t)a.count * sizeof *a.at) == 0);
}

static inline bool has_shape(um_tensor *x, um_ints shape)
{
    return x && same_ints(um_shape_of(x), shape);
}

/* The elements as complex pairs, for the caller to free. */
static inline double *elements_of(um_tensor *x)
{
    size_t bytes = (size_t)um_numel(x) * um_dtype_size(UM_COMPLEX128);
    double *elements = malloc(bytes + 1);
    if (elements && um_read(um_cast(um_detach(x), UM_COMPLEX128), elements, bytes))
        return elements;
    free(elements);
    return NULL;
}

/* Compares row-major elements. The tolerance is relative above 1, and a NaN matches a NaN. */
static inline bool close_to(um_tensor *actual, um_tensor *expected, double tolerance)
{
    if (!actual || !expected || um_numel(actual) != um_numel(expected))
        return false;
    double *a = elements_of(actual), *b = elements_of(expected);
    bool close = a && b;
    for (int64_t i = 0; close && i < 2 * um_numel(actual); i++) {
        close = a[i] == b[i] || (isnan(a[i]) && isnan(b[i])) ||
                (isfinite(b[i]) && fabs(a[i] - b[i]) <= tolerance * fmax(1, fabs(b[i])));
        if (!close)
            fprintf(stderr, "element %ld is %.17g, not %.17g\n", (long)i / 2, a[i], b[i]);
    }
    free(a);
    free(b);
    return close;
}

#define CHECK_VALUES(x, ...) CHECK(close_to(x, VECTOR(__VA_ARGS__), 1e-12))

static inline bool error_is(um_status status, const char *text)
{
    return um_error_status() == status && strstr(um_error_message(), text);
}

/* The call fails with that category, and `text` is part of the message. */
#define CHECK_FAILS(call, status, text) \
    report((um_error_clear(), !(call) && error_is(status, text)), __FILE__, __LINE__, #call)

/* The gradient of target's sum, on real or symbolic tensors. */
static inline um_tensor *gradient(um_tensor *target, um_tensor *input, int flags)
{
    um_tensor *grad = NULL;
    um_grad_query query = {
        .targets = &target, .n_targets = 1, .inputs = &input, .n_inputs = 1, .flags = flags};
    return um_gradients(&query, &grad) ? grad : NULL;
}

#endif

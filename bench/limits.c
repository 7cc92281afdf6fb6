/* Measures what no kernel on this machine can beat.
 *
 *   limits THREADS         prints the peak float32 rate, in flops a second
 *   limits THREADS BYTES   prints the rate of streaming over that much memory, in bytes a second
 *
 * Compile with -ffp-contract=fast, so that a multiply and an add become one instruction. */

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_THREADS = 1024,
    TRIALS = 7,
    FMA_STEPS = 8 << 20,
    STREAMS = 4,              /* a core fetches several streams at once faster than one */
    STREAM_BYTES = 256 << 20, /* the least that a thread moves in a trial */
    PAGE = 4096,
};

/* Enough independent sums to hide the latency, and few enough to stay in registers. */
#ifdef __aarch64__
enum { CHAINS = 24 };
#else
enum { CHAINS = 12 };
#endif

typedef struct job job;
typedef double kernel(job *); /* returns the flops done or the bytes moved */

struct job {
    kernel *run;
    float *memory;
    size_t bytes;
    double amount;
    volatile float sink; /* the compiler can neither know what is read here nor drop a write */
};

typedef struct {
    kernel *fma, *read, *add;
} kernels;

#define UNROLL _Pragma("GCC unroll 32")

/* Defines `kernels isa`, over vectors of `width` bytes. */
#define DEFINE_KERNELS(isa, width, attributes) \
    typedef float isa##_vector __attribute__((vector_size(width))); \
    DEFINE_FMA(isa##_fma, isa##_vector, attributes) \
    DEFINE_READ(isa##_read, isa##_vector, attributes) \
    DEFINE_ADD(isa##_add, isa##_vector, attributes) \
    static const kernels isa = {isa##_fma, isa##_read, isa##_add}

#define DEFINE_FMA(name, vector, attributes) \
    attributes static double name(job *self) \
    { \
        vector sums[CHAINS], zero = {0}, factor = zero + 1e-9f; \
        UNROLL \
        for (int c = 0; c < CHAINS; c++) \
            sums[c] = zero + 1.0f + self->sink * 0.0f; \
        for (int step = 0; step < FMA_STEPS; step++) { \
            UNROLL \
            for (int c = 0; c < CHAINS; c++) \
                sums[c] += sums[c] * factor; \
        } \
        UNROLL \
        for (int c = 1; c < CHAINS; c++) \
            sums[0] += sums[c]; \
        for (size_t lane = 0; lane < sizeof(vector) / sizeof(float); lane++) \
            self->sink += sums[0][lane]; \
        return 2.0 * FMA_STEPS * CHAINS * sizeof(vector) / sizeof(float); \
    }

#define DEFINE_READ(name, vector, attributes) \
    attributes static double name(job *self) \
    { \
        size_t count = self->bytes / sizeof(vector) / STREAMS, moved = 0; \
        const vector *x = (const vector *)self->memory; \
        vector sums[STREAMS] = {{0}}; \
        for (; moved < STREAM_BYTES; moved += STREAMS * count * sizeof(vector)) { \
            for (size_t i = 0; i < count; i++) { \
                UNROLL \
                for (int s = 0; s < STREAMS; s++) \
                    sums[s] += x[s * count + i]; \
            } \
        } \
        UNROLL \
        for (int s = 1; s < STREAMS; s++) \
            sums[0] += sums[s]; \
        for (size_t lane = 0; lane < sizeof(vector) / sizeof(float); lane++) \
            self->sink += sums[0][lane]; \
        return (double)moved; \
    }

#define DEFINE_ADD(name, vector, attributes) \
    attributes static double name(job *self) \
    { \
        size_t count = self->bytes / sizeof(vector) / 3, moved = 0; \
        vector *a = (vector *)self->memory, *b = a + count, *sum = b + count; \
        for (; moved < STREAM_BYTES; moved += 3 * count * sizeof(vector)) { \
            for (size_t i = 0; i < count; i++) \
                sum[i] = a[i] + b[i]; \
            self->sink = sum[0][0]; \
        } \
        return (double)moved; \
    }

DEFINE_KERNELS(baseline, 16, ); /* SSE2 or NEON */
#ifdef __x86_64__
DEFINE_KERNELS(avx2, 32, __attribute__((target("avx2,fma"))));
DEFINE_KERNELS(avx512, 64, __attribute__((target("avx512f"))));
#endif

static kernels widest_kernels(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return avx2;
#endif
    return baseline;
}

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "limits: %s\n", message);
    exit(EXIT_FAILURE);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *run_job(void *argument)
{
    job *self = argument;
    self->amount = self->run(self);
    return NULL;
}

/* Runs the kernel on all threads at once, and returns their joint rate in the best trial. */
static double best_rate(kernel *run, job *jobs, int threads)
{
    double best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        pthread_t ids[MAX_THREADS];
        double amount = 0, start = now();
        for (int t = 0; t < threads; t++) {
            jobs[t].run = run;
            if (pthread_create(&ids[t], NULL, run_job, &jobs[t]) != 0)
                fail("cannot start a thread");
        }
        for (int t = 0; t < threads; t++) {
            pthread_join(ids[t], NULL);
            amount += jobs[t].amount;
        }
        double rate = amount / (now() - start);
        best = rate > best ? rate : best;
    }
    return best;
}

/* The better of a loop that only reads and one that also writes: which wins varies by machine. */
static double bandwidth(kernels isa, job *jobs, int threads, size_t bytes)
{
    size_t share = (bytes / (size_t)threads / PAGE + 1) * PAGE;
    for (int t = 0; t < threads; t++) {
        jobs[t].bytes = share;
        if (!(jobs[t].memory = aligned_alloc(PAGE, share)))
            fail("out of memory");
        for (size_t i = 0; i < share / sizeof(float); i++)
            jobs[t].memory[i] = 1.0f;
    }
    double read = best_rate(isa.read, jobs, threads), add = best_rate(isa.add, jobs, threads);
    for (int t = 0; t < threads; t++)
        free(jobs[t].memory);
    return read > add ? read : add;
}

int main(int argc, char **argv)
{
    static job jobs[MAX_THREADS];
    long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    long long bytes = argc > 2 ? strtoll(argv[2], NULL, 10) : 1;
    if (argc > 3 || threads < 1 || threads > MAX_THREADS || bytes < 1)
        fail("usage: limits THREADS [BYTES]");

    kernels isa = widest_kernels();
    printf("%.0f\n", argc > 2 ? bandwidth(isa, jobs, (int)threads, (size_t)bytes)
                              : best_rate(isa.fma, jobs, (int)threads));
    return EXIT_SUCCESS;
}

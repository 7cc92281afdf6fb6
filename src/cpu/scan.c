/* Scans. Each lane passes through a tile in the widest dtype of its kind, so three types serve all
 * dtypes and strides. */
#include <math.h>

#include "cpu/lanes.h"

typedef double _Complex complex_number;

typedef union {
    int64_t integer[UM_TILE];
    double real[UM_TILE];
    complex_number complex[UM_TILE];
} tile;

typedef struct {
    tile values, links;
    int64_t first, count; /* the part of the lane that is in the tiles */
    struct {
        int64_t integer, place;
        double real;
        complex_number complex;
    } carry;
} scan_state;

typedef void scan_loop(scan_state *s);

/* Replaces each value x by an expression of it, and of the result y before it. */
#define FOLDING(name, kind, expression) \
    static void name##_##kind(scan_state *s) \
    { \
        __typeof__(s->carry.kind) y = s->first ? s->carry.kind : s->values.kind[0]; \
        for (int64_t i = s->first == 0; i < s->count; i++) { \
            __typeof__(y) x = s->values.kind[i]; \
            s->values.kind[i] = y = (expression); \
        } \
        s->carry.kind = y; \
    }

/* Replaces each value by the place of the last x that took the lead from the leader y. */
#define LEADING(name, kind, takes_lead) \
    static void name##_##kind(scan_state *s) \
    { \
        for (int64_t i = 0; i < s->count; i++) { \
            __typeof__(s->carry.kind) x = s->values.kind[i], y = s->carry.kind; \
            if (s->first + i == 0 || (takes_lead)) { \
                s->carry.kind = x; \
                s->carry.place = s->first + i; \
            } \
            s->values.integer[i] = s->carry.place; \
        } \
    }

#define FOLDING_ANY(name, expression) \
    FOLDING(name, integer, expression) \
    FOLDING(name, real, expression) \
    FOLDING(name, complex, expression)

static double log_add_exp(double a, double b)
{
    return a == b ? a + M_LN2 : (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

/* clang-format off */
FOLDING_ANY(sum, y + x)
FOLDING_ANY(product, (y * x))
FOLDING(logsumexp, real, log_add_exp(y, x))
FOLDING(linear, integer, x + s->links.integer[i] * y)
FOLDING(linear, real, x + s->links.real[i] * y)
FOLDING(linear, complex, x + s->links.complex[i] * y)
LEADING(max, integer, x >= y)
LEADING(max, real, x >= y || isnan(x))
LEADING(min, integer, x <= y)
LEADING(min, real, x <= y || isnan(x))
/* clang-format on */

typedef struct {
    const um_call *call;
    scan_loop *loop;
    um_dtype reads, writes; /* in the tile */
    int axis;
    int64_t length;
} scan_job;

static void scan_lanes(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const scan_job *job = context;
    const um_call *call = job->call;
    scan_state s;
    s.carry = (__typeof__(s.carry)){0};
    for (int64_t lane = begin; lane < end; lane++) {
        for (s.first = 0; s.first < job->length; s.first += UM_TILE) {
            s.count = um_least(UM_TILE, job->length - s.first);
            for (int i = 0; i < call->n_in; i++)
                um_move(um_dense_run(i ? &s.links : &s.values, job->reads),
                        um_run_from(um_lane(call->in[i], job->axis, lane), s.first), s.count);
            job->loop(&s);
            um_move(um_run_from(um_lane(call->out[0], job->axis, lane), s.first),
                    um_dense_run(&s.values, job->writes), s.count);
        }
    }
}

static bool scan(const um_call *call, um_dtype by, scan_loop *integer, scan_loop *real,
                 scan_loop *complex)
{
    um_tensor *out = call->out[0];
    scan_job job = {call, .reads = um_widest(by), .writes = um_widest(out->dtype)};
    job.loop = job.reads == UM_INT64 ? integer : job.reads == UM_FLOAT64 ? real : complex;
    um_axis(call->attr->integer, out->shape.rank, &job.axis);
    job.length = um_size_along(&out->shape, job.axis);
    um_parallel(out->numel / job.length, um_grain_for(4 * job.length + 32), scan_lanes, &job);
    return true;
}

static bool run_cumsum(const um_call *call)
{
    return scan(call, call->in[0]->dtype, sum_integer, sum_real, sum_complex);
}

static bool run_cumprod(const um_call *call)
{
    return scan(call, call->in[0]->dtype, product_integer, product_real, product_complex);
}

static bool run_linear_scan(const um_call *call)
{
    return scan(call, call->in[0]->dtype, linear_integer, linear_real, linear_complex);
}

static bool run_logcumsumexp(const um_call *call)
{
    return scan(call, UM_FLOAT64, NULL, logsumexp_real, NULL);
}

static bool run_cumargmax(const um_call *call)
{
    return scan(call, call->in[0]->dtype, max_integer, max_real, NULL);
}

static bool run_cumargmin(const um_call *call)
{
    return scan(call, call->in[0]->dtype, min_integer, min_real, NULL);
}

const um_cpu_entry um_cpu_scan[] = {{"cumsum", run_cumsum},
                                    {"cumprod", run_cumprod},
                                    {"linear_scan", run_linear_scan},
                                    {"logcumsumexp", run_logcumsumexp},
                                    {"cumargmax", run_cumargmax},
                                    {"cumargmin", run_cumargmin},
                                    {0}};

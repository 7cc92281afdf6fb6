#include "base/sample.h"

#include <math.h>

/* Up to this many expected events are simulated one by one. */
enum { FEW = 16 };

um_source um_source_at(um_stream stream, int64_t index)
{
    uint64_t bits[2];
    um_philox(stream, (uint64_t)index, bits);
    um_source source = {{bits[0], bits[1]}, 0};
    return source;
}

double um_sample_unit(um_source *source)
{
    uint64_t bits[2];
    um_philox(source->stream, source->next++, bits);
    return um_unit_interval(bits[0] | 1U << 11);
}

static double sample_normal(um_source *source)
{
    double radius = sqrt(-2 * log(um_sample_unit(source)));
    return radius * cos(2 * M_PI * um_sample_unit(source));
}

/* Marsaglia and Tsang's method. A shape below 1 is drawn 1 higher, and then shrunk. */
double um_sample_gamma(um_source *source, double shape)
{
    double shrink = shape < 1 ? pow(um_sample_unit(source), 1 / shape) : 1;
    double d = shape + (shape < 1) - 1.0 / 3, c = 1 / (3 * sqrt(d));
    for (;;) {
        double x = sample_normal(source), root = 1 + c * x, v = root * root * root;
        if (v > 0 && log(um_sample_unit(source)) < x * x / 2 + d * (1 - v + log(v)))
            return d * v * shrink;
    }
}

/* The time of event number m is a gamma variate, which skips m events at once (Knuth, 3.4.1). */
double um_sample_poisson(um_source *source, double rate)
{
    double events = 0;
    while (rate > FEW) {
        double m = floor(rate * 0.875), time = um_sample_gamma(source, m);
        if (time >= rate)
            return events + um_sample_binomial(source, m - 1, rate / time);
        events += m;
        rate -= time;
    }
    double limit = exp(-rate), product = um_sample_unit(source);
    while (product > limit) {
        product *= um_sample_unit(source);
        events++;
    }
    return events;
}

/* The median of the trials' uniform draws is a beta variate, and settles half of them. */
double um_sample_binomial(um_source *source, double count, double probability)
{
    double successes = 0;
    while (count > FEW) {
        double rank = floor(count / 2) + 1, below = um_sample_gamma(source, rank);
        double median = 1 / (1 + um_sample_gamma(source, count + 1 - rank) / below);
        bool succeeds = median < probability;
        successes += succeeds ? rank : 0;
        count = succeeds ? count - rank : rank - 1;
        probability = succeeds ? (probability - median) / (1 - median) : probability / median;
    }
    for (int trial = 0; trial < (int)count; trial++)
        successes += um_sample_unit(source) < probability;
    return successes;
}

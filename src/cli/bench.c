/* umiak bench. The first run is reported apart, since it also fills the caches. */
#include <stdlib.h>

#include "cli/cli.h"
#include "core/timing.h"

enum { LEAST_RUNS = 10 };

typedef struct {
    double first, total; /* in seconds */
    UM_LIST(double) runs;
} timings;

static tally_list operators; /* whose names the model holds */

/* Only types that umiak has can run, so the list stays short. */
static bool note_operator(const um_timing *timing)
{
    if (timing->kind != UM_TIMED_OPERATOR)
        return true;
    double seconds = timing->end - timing->start;
    for (int i = 0; i < operators.count; i++) {
        if (um_same_text(operators.at[i].type, timing->name)) {
            operators.at[i].count++;
            operators.at[i].seconds += seconds;
            return true;
        }
    }
    return UM_PUSH(operators, (tally){timing->name, 1, seconds});
}

static bool time_run(const um_model *model, um_tensor **inputs, double *seconds)
{
    um_frame frame = um_frame_open();
    um_tensor **outputs = um_room(um_model_output_count(model), sizeof(um_tensor *));
    double start = um_seconds();
    bool ok = outputs && um_model_run(model, inputs, outputs);
    for (int i = 0; ok && i < um_model_output_count(model); i++)
        ok = um_on_host(outputs[i]) != NULL;
    um_frame_close(frame);
    *seconds = um_seconds() - start;
    return ok;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const options *given, const um_model *model, um_tensor **inputs, timings *t)
{
    do {
        double seconds;
        if (!time_run(model, inputs, &seconds) || !UM_PUSH(t->runs, seconds))
            return false;
        t->total += seconds;
    } while (given->runs ? t->runs.count < given->runs
                         : t->runs.count < LEAST_RUNS || t->total < 1);
    qsort(t->runs.at, (size_t)t->runs.count, sizeof(double), ascending);
    return true;
}

static void print_timings(double opening, const timings *t, const timings *watched, bool json)
{
    int runs = t->runs.count;
    printf(json ? "{\"runs\": %d, \"threads\": %d, \"open_ms\": %.4g, \"first_ms\": %.4g, "
                  "\"min_ms\": %.4g, \"median_ms\": %.4g, \"max_ms\": %.4g, \"operators\": ["
                : "runs: %d, threads: %d\nopening: %.4g ms, first run: %.4g ms\n"
                  "least: %.4g ms, median: %.4g ms, most: %.4g ms\n\n"
                  "    ms a run   share   calls  operator\n",
           runs, um_num_threads(), 1e3 * opening, 1e3 * t->first, 1e3 * t->runs.at[0],
           1e3 * t->runs.at[runs / 2], 1e3 * t->runs.at[runs - 1]);
    for (int i = 0; i < operators.count; i++) {
        const tally *entry = &operators.at[i];
        double ms = 1e3 * entry->seconds / watched->runs.count;
        double calls = (double)entry->count / watched->runs.count;
        if (json) {
            printf("%s{\"ms\": %.4g, \"calls\": %g, \"type\": ", i ? ", " : "", ms, calls);
            print_quoted(entry->type);
        } else {
            printf("%12.4f  %5.1f%%  %6g  ", ms, 100 * entry->seconds / watched->total, calls);
            print_plain(stdout, entry->type);
        }
        putchar(json ? '}' : '\n');
    }
    fputs(json ? "]}\n" : "", stdout);
}

/* Watching slows a model, and an accelerator most, so the latency is measured apart. */
bool bench_model(const options *given)
{
    timings plain = {0}, watched = {0};
    double opening = um_seconds();
    um_model *model = open_model(given);
    opening = um_seconds() - opening;
    um_tensor **inputs = model ? gather_inputs(given, model, true) : NULL;
    bool ok =
        inputs && time_run(model, inputs, &plain.first) && measure(given, model, inputs, &plain);
    um_set_timing_hook(note_operator, true);
    ok = ok && measure(given, model, inputs, &watched);
    um_set_timing_hook(NULL, false);
    if (ok) {
        merge_tallies(&operators);
        print_timings(opening, &plain, &watched, given->json);
    }
    um_model_close(model);
    um_free(plain.runs.at);
    um_free(watched.runs.at);
    um_free(operators.at);
    return ok;
}

/* umiak bench. The first run is reported apart, since it also fills the caches. */
#include <stdlib.h>

#include "base/machine.h"
#include "cli/cli.h"

enum { LEAST_RUNS = 10 };

typedef struct {
    double opening, first, total; /* in seconds */
    UM_LIST(double) runs;
    tally_list operators;
} timings;

/* Only types that umiak has can run, so the list stays short. */
static void note_operator(void *context, const um_described_op *op, double seconds)
{
    tally_list *tallies = context;
    for (int i = 0; i < tallies->count; i++) {
        if (strcmp(tallies->at[i].type, op->type) == 0) {
            tallies->at[i].count++;
            tallies->at[i].seconds += seconds;
            return;
        }
    }
    (void)UM_PUSH(*tallies, (tally){op->type, 1, seconds});
}

static bool time_run(const um_model *model, um_tensor **inputs, double *seconds)
{
    um_frame frame = um_frame_open();
    um_tensor **outputs = um_room(um_model_output_count(model), sizeof(um_tensor *));
    double start = um_seconds();
    bool ok = outputs && um_model_run(model, inputs, outputs);
    um_frame_close(frame);
    *seconds = um_seconds() - start;
    return ok;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(const options *given, const um_model *model, timings *t)
{
    um_tensor **inputs = gather_inputs(given, model, true);
    if (!inputs || !time_run(model, inputs, &t->first))
        return false;
    t->operators.count = 0;
    do {
        double seconds;
        if (!time_run(model, inputs, &seconds) || !UM_PUSH(t->runs, seconds))
            return false;
        t->total += seconds;
    } while (given->runs ? t->runs.count < given->runs
                         : t->runs.count < LEAST_RUNS || t->total < 1);
    qsort(t->runs.at, (size_t)t->runs.count, sizeof(double), ascending);
    merge_tallies(&t->operators);
    return true;
}

static void print_timings(const timings *t, bool json)
{
    int runs = t->runs.count;
    printf(json ? "{\"runs\": %d, \"threads\": %d, \"open_ms\": %.4g, \"first_ms\": %.4g, "
                  "\"min_ms\": %.4g, \"median_ms\": %.4g, \"max_ms\": %.4g, \"operators\": ["
                : "runs: %d, threads: %d\nopening: %.4g ms, first run: %.4g ms\n"
                  "least: %.4g ms, median: %.4g ms, most: %.4g ms\n\n"
                  "    ms a run   share   calls  operator\n",
           runs, um_num_threads(), 1e3 * t->opening, 1e3 * t->first, 1e3 * t->runs.at[0],
           1e3 * t->runs.at[runs / 2], 1e3 * t->runs.at[runs - 1]);
    for (int i = 0; i < t->operators.count; i++) {
        const tally *entry = &t->operators.at[i];
        double ms = 1e3 * entry->seconds / runs, calls = (double)entry->count / runs;
        if (json) {
            printf("%s{\"ms\": %.4g, \"calls\": %g, \"type\": ", i ? ", " : "", ms, calls);
            print_quoted(entry->type);
        } else {
            printf("%12.4f  %5.1f%%  %6g  ", ms, 100 * entry->seconds / t->total, calls);
            print_plain(stdout, entry->type);
        }
        putchar(json ? '}' : '\n');
    }
    fputs(json ? "]}\n" : "", stdout);
}

bool bench_model(const options *given)
{
    timings t = {.opening = um_seconds()};
    um_operator_watcher watcher = {note_operator, &t.operators};
    um_model *model = um_model_open_with(given->model, given->parameters,
                                         (um_model_options){given->as_written, &watcher});
    t.opening = um_seconds() - t.opening;
    bool ok = model && measure(given, model, &t);
    if (ok)
        print_timings(&t, given->json);
    um_model_close(model);
    um_free(t.runs.at);
    um_free(t.operators.at);
    return ok;
}

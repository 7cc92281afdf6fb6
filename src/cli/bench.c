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

static void print_timings(const timings *t, const timings *watched, bool json)
{
    int runs = t->runs.count;
    printf(json ? "{\"runs\": %d, \"threads\": %d, \"open_ms\": %.4g, \"first_ms\": %.4g, "
                  "\"min_ms\": %.4g, \"median_ms\": %.4g, \"max_ms\": %.4g, \"operators\": ["
                : "runs: %d, threads: %d\nopening: %.4g ms, first run: %.4g ms\n"
                  "least: %.4g ms, median: %.4g ms, most: %.4g ms\n\n"
                  "    ms a run   share   calls  operator\n",
           runs, um_num_threads(), 1e3 * t->opening, 1e3 * t->first, 1e3 * t->runs.at[0],
           1e3 * t->runs.at[runs / 2], 1e3 * t->runs.at[runs - 1]);
    for (int i = 0; i < watched->operators.count; i++) {
        const tally *entry = &watched->operators.at[i];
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

/* The tallies name what the model holds, so it is returned open. */
static um_model *time_model(const options *given, timings *t, bool watches)
{
    um_operator_watcher watcher = {note_operator, &t->operators};
    t->opening = um_seconds();
    um_model *model = open_model(given, watches ? &watcher : NULL);
    t->opening = um_seconds() - t->opening;
    if (model && measure(given, model, t))
        return model;
    um_model_close(model);
    return NULL;
}

/* Watching an accelerator slows it, so its latency is measured apart. */
bool bench_model(const options *given)
{
    timings watched = {0}, plain = {0};
    bool is_apart = um_device_open(given->device) != &um_cpu;
    um_model *unwatched = is_apart ? time_model(given, &plain, false) : NULL;
    um_model *model = unwatched || !is_apart ? time_model(given, &watched, true) : NULL;
    if (model)
        print_timings(is_apart ? &plain : &watched, &watched, given->json);
    um_model_close(unwatched);
    um_model_close(model);
    um_free(plain.runs.at);
    um_free(watched.runs.at);
    um_free(watched.operators.at);
    return model != NULL;
}

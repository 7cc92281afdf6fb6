/* What the commands share. Each fails with the library's error set, which main prints. */
#ifndef UM_CLI_CLI_H
#define UM_CLI_CLI_H

#include <stdio.h>
#include <string.h>

#include "ops/ops.h"
#include "paddle/model.h"

typedef UM_LIST(const char *) word_list;

typedef struct {
    const char *model, *parameters, *out, *device;
    word_list files, shapes, lengths; /* each is VALUE or NAME=VALUE */
    int runs, threads;
    bool json, dot, as_written;
} options;

bool inspect_model(const options *given);
bool run_model(const options *given);
bool bench_model(const options *given);

um_model *open_model(const options *given);

/* A tensor for each of the model's inputs, in the frame. With `may_draw`, one that has no file is
 * drawn at random. */
um_tensor **gather_inputs(const options *given, const um_model *model, bool may_draw);

/* A count and a total for each type of operator. */
typedef struct {
    const char *type;
    int64_t count;
    double seconds;
} tally;
typedef UM_LIST(tally) tally_list;

/* Adds up the entries that have the same type, and puts the slowest or else the commonest first. */
void merge_tallies(tally_list *tallies);

/* Names come from files, so whatever is not plain text is escaped: in JSON's way, inside quotes. */
void print_quoted(const char *text);

/* For a terminal: with `?` for a control character. */
void print_plain(FILE *to, const char *text);

/* The fields of a JSON object, or else a line, that give a tensor's name, dtype, shape and LoD. */
void print_tensor(const char *name, const um_meta *meta, int lod_levels, bool json);

#endif

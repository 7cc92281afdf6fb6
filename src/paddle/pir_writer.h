/* What the parts of um_write_pir share. Each write to a variable defines a new value. */
#ifndef UM_PADDLE_PIR_WRITER_H
#define UM_PADDLE_PIR_WRITER_H

#include "base/error.h"
#include "paddle/json.h"
#include "paddle/pir.h"

typedef struct {
    um_described_var var;
    int block;
    int id;   /* of its latest value; 0 before it has one */
    int mark; /* the last block among whose results it was listed */
} um_pir_var;

typedef UM_LIST(um_pir_var *) um_pir_vars;

typedef struct {
    const um_description *description;
    um_writer *to;
    bool needs_comma;
    UM_LIST(um_pir_var) vars; /* by name, then block */
    int block, last_id, last_argument, last_region;
} um_pir_writer;

/* ---- pir_text.c. An op is begun, given attributes and operands, and ended by its results. ---- */

/* um_pir_put_item puts a comma first, unless a list has just been opened. */
void um_pir_put(um_pir_writer *w, const char *format, ...) UM_PRINTF(2);
void um_pir_put_item(um_pir_writer *w, const char *text);
void um_pir_put_type(um_pir_writer *w, const um_described_var *var);

void um_pir_begin(um_pir_writer *w, const char *name);

/* Under the tag of a word of the table. um_pir_put_attrs takes words, and a value for each. */
bool um_pir_put_attr(um_pir_writer *w, const um_pir_word *word, const um_paddle_attr *attr);
bool um_pir_put_attrs(um_pir_writer *w, const char *words, const um_paddle_attr *attrs);

void um_pir_put_operands(um_pir_writer *w, const int *ids, int count);

/* One result: a tensor or an array, or if `is_list`, so many of them. */
typedef struct {
    um_pir_var *const *vars;
    int count;
    bool is_list;
} um_pir_result;

/* Ends an op, and gives each variable its new value. um_pir_end_with has a result for each. */
void um_pir_end(um_pir_writer *w, const um_pir_result *results, int count);
void um_pir_end_with(um_pir_writer *w, um_pir_var *const *vars, int count);

/* Whole ops, each of which gives its result's id, or 0 if it fails. */
int um_pir_put_full(um_pir_writer *w, um_dtype dtype, const um_shape *shape, um_paddle_attr value);
int um_pir_put_ints(um_pir_writer *w, um_paddle_attr ints);
int um_pir_put_list(um_pir_writer *w, um_pir_var *const *items, int count);

/* ---- pir_write.c ---- */

/* The variable that the open block knows by a name; um_pir_var_read also needs it to have a value.
 */
um_pir_var *um_pir_var_named(const um_pir_writer *w, const char *name);
um_pir_var *um_pir_var_read(const um_pir_writer *w, const char *name);

/* ---- pir_write_operator.c ---- */

bool um_pir_write_operator(um_pir_writer *w, const um_described_op *op);

#endif

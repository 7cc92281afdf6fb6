/* What the parts of um_read_pir share. PIR defines each value once, and ProgramDesc has variables
 * that can be written again; so several ids may stand for one variable. */
#ifndef UM_PADDLE_PIR_READER_H
#define UM_PADDLE_PIR_READER_H

#include "base/error.h"
#include "paddle/json.h"
#include "paddle/pir.h"

/* A variable, or a list of them. It is declared when an operator first names it, so a constant
 * that only becomes attributes leaves no trace. */
typedef struct um_pir_value {
    um_described_var var;
    int block;
    bool is_declared, is_list;
    bool is_carried; /* from one round of a loop to the next */
    UM_LIST(struct um_pir_value *) items;
    um_described_op maker;   /* of a constant, until it is declared */
    um_paddle_attr constant; /* has a name if the value is known */
    int read_in, written_in; /* the latest inner block to do so */
} um_pir_value;

typedef struct {
    int64_t id;
    um_pir_value *value; /* NULL if it is absent */
    int block;
    bool is_defined, is_used, is_changed;
} um_pir_id;

/* An open block, and the operator that will run it, which lists the outer variables it touches. */
typedef struct um_pir_scope {
    struct um_pir_scope *outer;
    int block;
    um_described_op *runner;
    const char *reads_slot;
} um_pir_scope;

typedef struct {
    um_description *description;
    um_pir_scope *scope;
    UM_LIST(um_pir_id) ids; /* sorted */
    UM_LIST(um_pir_value *) values;
    int64_t budget; /* of items. Many ops can use one list, so the file's size is no limit */
    um_pir_value *feeds, *fetches;
    int n_inputs;
} um_pir_reader;

/* ---- pir_values.c ---- */

/* Finds every id of a block and those within it, and which of them are used or changed. */
bool um_pir_survey(um_pir_reader *r, const um_json *block);
void um_pir_reader_free(um_pir_reader *r);

/* The record of a result, a block's argument or an operand. */
um_pir_id *um_pir_id_of(const um_pir_reader *r, const um_json *mention);

/* Makes a result or an argument stand for `value`, or for a new one of its type. */
bool um_pir_bind(um_pir_reader *r, const um_json *result, um_pir_value *value);
bool um_pir_define(um_pir_reader *r, const um_json *result, um_pir_value **value);

/* A new variable of the open block, declared as `like` is, or with a result's type. */
um_pir_value *um_pir_variable(um_pir_reader *r, const um_described_var *like);
um_pir_value *um_pir_typed(um_pir_reader *r, const um_json *result);

/* An operand's value, which is NULL if it is absent; um_pir_single refuses that, and a list. */
bool um_pir_use(um_pir_reader *r, const um_json *operand, um_pir_value **value);
um_pir_value *um_pir_single(um_pir_reader *r, const um_json *operand);

/* Each puts a value, or a list's items, in a slot. The slot's name must outlive the description. */
bool um_pir_input(um_pir_reader *r, um_described_op *op, const char *slot, um_pir_value *value);
bool um_pir_output(um_pir_reader *r, um_described_op *op, const char *slot, um_pir_value *value);
bool um_pir_declare(um_pir_reader *r, um_pir_value *value);

/* Appends an operator to the open block if `ok`, and otherwise frees it. */
bool um_pir_append(um_pir_reader *r, um_described_op *op, bool ok);

const char *um_pir_keep(um_pir_reader *r, const char *text);

/* ---- pir_operators.c ---- */

/* The tagged value of an op's attribute, or NULL; and such a value as a nameless attribute. */
const um_json *um_pir_attr_named(const um_json *attrs, const char *name);
bool um_pir_read_attr(um_pir_reader *r, const um_json *tagged, um_paddle_attr *attr);

/* Appends the operator that an op stands for. Its "I" and "O" are arrays. */
bool um_pir_read_operator(um_pir_reader *r, const char *name, const um_json *op);

#endif

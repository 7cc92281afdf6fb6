/* The operators on tensor arrays and rank tables. They only ever see real tensors, so the
 * attributes that would declare their ops' results are blank. */
#include <string.h>

#include "graph/array.h"
#include "graph/program_ops.h"
#include "paddle/builder.h"

#define UNDECLARED \
    {.dtype = UM_FLOAT32}, {.ints = UM_NO_INTS}, \
    { \
        0 \
    }

/* Gives an op's one or two results. */
static bool give(um_operation *o, const char *slot, const char *second_slot, const um_op *op,
                 um_tensor *const *inputs, int count, const um_attr *attrs)
{
    um_tensor *results[2];
    o->has_0d = true; /* an array is a 0-d tensor in every era */
    if (o->failed || !um_apply(op, inputs, count, attrs, results))
        return false;
    um_tensor *first = um_framed(results[0]), *second = second_slot ? um_framed(results[1]) : NULL;
    return um_give(o, slot, first) && (!second_slot || um_give(o, second_slot, second));
}

static um_attr index_of(um_operation *o)
{
    return (um_attr){.integer = um_in(o, "I") ? um_int_from(o, "I", NULL, 0) : 0};
}

static um_attr level_of(um_operation *o)
{
    return (um_attr){.integer = um_attr_int(o, "level", 0)};
}

/* The builder hands it the array that it writes. */
static bool write_to_array(um_operation *o)
{
    return give(o, "Out", NULL, &um_op_array_write, UM_TENSORS(um_in(o, "Array"), um_in(o, "X")),
                UM_ATTRS(index_of(o), {.integer = true}));
}

static bool read_from_array(um_operation *o)
{
    return give(o, "Out", NULL, &um_op_array_read, UM_TENSORS(um_in(o, "X")),
                UM_ATTRS(index_of(o), UNDECLARED));
}

static bool lod_array_length(um_operation *o)
{
    const um_tensor *array = um_in(o, "X");
    um_items items;
    return array && um_array_items(array, true, &items) &&
           um_give(o, "Out", um_full(UM_INTS(1), um_integer(items.count), UM_INT64));
}

static bool tensor_array_to_tensor(um_operation *o)
{
    return give(o, "Out", "OutIndex", &um_op_array_join, UM_TENSORS(um_in(o, "X")),
                UM_ATTRS({.integer = um_attr_int(o, "axis", 0)},
                         {.integer = um_attr_int(o, "use_stack", false) != 0}, UNDECLARED));
}

static bool beam_search_decode(um_operation *o)
{
    return give(o, "SentenceIds", "SentenceScores", &um_op_array_beam_decode,
                UM_TENSORS(um_in(o, "Ids"), um_in(o, "Scores")),
                UM_ATTRS({.integer = um_attr_int(o, "beam_size", 1)},
                         {.integer = um_attr_int(o, "end_id", 0)}, {.dtype = UM_FLOAT32}));
}

static bool lod_rank_table(um_operation *o)
{
    return give(o, "Out", NULL, &um_op_lod_rank_table, UM_TENSORS(um_in(o, "X")),
                UM_ATTRS(level_of(o)));
}

static bool max_sequence_len(um_operation *o)
{
    return give(o, "Out", NULL, &um_op_max_sequence_len, UM_TENSORS(um_in(o, "RankTable")), NULL);
}

static bool by_rank(um_operation *o, const um_op *op, const um_attr *attrs)
{
    return give(o, "Out", NULL, op, UM_TENSORS(um_in(o, "X"), um_in(o, "RankTable")), attrs);
}

static bool reorder_by_rank(um_operation *o)
{
    return by_rank(o, &um_op_reorder_by_rank, NULL);
}

static bool shrink_rnn_memory(um_operation *o)
{
    return by_rank(o, &um_op_shrink_memory, UM_ATTRS(index_of(o)));
}

static bool lod_tensor_to_array(um_operation *o)
{
    return by_rank(o, &um_op_lod_tensor_to_array, UM_ATTRS({.integer = false}));
}

static bool array_to_lod_tensor(um_operation *o)
{
    return by_rank(o, &um_op_array_to_lod_tensor, UM_ATTRS(UNDECLARED));
}

static bool split_lod_tensor(um_operation *o)
{
    return give(o, "OutTrue", "OutFalse", &um_op_split_lod_tensor,
                UM_TENSORS(um_in(o, "X"), um_in(o, "Mask")), UM_ATTRS(level_of(o)));
}

static bool merge_lod_tensor(um_operation *o)
{
    return give(
        o, "Out", NULL, &um_op_merge_lod_tensor,
        UM_TENSORS(um_in(o, "InTrue"), um_in(o, "InFalse"), um_in(o, "X"), um_in(o, "Mask")),
        UM_ATTRS(level_of(o)));
}

static bool pass_on(um_operation *o)
{
    o->has_0d = true;
    return um_give(o, "Out", um_in(o, "X"));
}

static int place_of_bound(um_ints bound, int count)
{
    return (int)um_least(um_most(*bound.at < 0 ? *bound.at + count : *bound.at, 0), count);
}

static bool slice_items(um_operation *o, bool takes_one, um_items *part)
{
    const um_tensor *array = um_in(o, "Input");
    um_ints starts = um_ints_from(o, "StartsTensorList", "StartsTensor", "starts");
    um_ints ends = um_ints_from(o, "EndsTensorList", "EndsTensor", "ends");
    um_items all;
    if (o->failed || !um_array_items(array, true, &all))
        return false;
    if (starts.count != 1 || ends.count != 1)
        return um_invalid("an array needs one start and one end");
    int start = place_of_bound(starts, all.count), end = place_of_bound(ends, all.count);
    if (takes_one && (*starts.at < -all.count || start == all.count || !all.at[start]))
        return um_fail(UM_OUT_OF_RANGE, "an array of %d items has no item %" PRId64, all.count,
                       *starts.at);
    end = takes_one ? start + 1 : end;
    *part = start < end ? (um_items){all.at + start, end - start} : (um_items){0};
    o->has_0d = true;
    return true;
}

static bool slice_to_array(um_operation *o)
{
    um_items part;
    return slice_items(o, false, &part) && um_give(o, "Out", um_array_of(part));
}

static bool slice_to_item(um_operation *o)
{
    um_items part;
    return slice_items(o, true, &part) && um_present(part.at) &&
           um_give(o, "Out", um_clone(*part.at));
}

static bool names_array(const um_builder *b, const char *name)
{
    return name && um_variable_named(b, name)->is_array;
}

const um_operator *um_array_overload(const um_builder *b, const um_described_op *op)
{
    static const um_operator assign = {"assign", pass_on, NULL},
                             to_array = {"slice", slice_to_array, NULL},
                             to_item = {"slice", slice_to_item, NULL};
    if (strcmp(op->type, "slice") == 0 && names_array(b, um_input_named(op, "Input")))
        return names_array(b, um_output_named(op, "Out")) ? &to_array : &to_item;
    return strcmp(op->type, "assign") == 0 && names_array(b, um_input_named(op, "X")) ? &assign
                                                                                      : NULL;
}

const um_operator *um_array_operator_find(const char *type)
{
    static const um_operator operators[] = {
        {"write_to_array", write_to_array, NULL},
        {"read_from_array", read_from_array, NULL},
        {"lod_array_length", lod_array_length, NULL},
        {"tensor_array_to_tensor", tensor_array_to_tensor, NULL},
        {"beam_search_decode", beam_search_decode, NULL},
        {"lod_rank_table", lod_rank_table, NULL},
        {"max_sequence_len", max_sequence_len, NULL},
        {"reorder_lod_tensor_by_rank", reorder_by_rank, NULL},
        {"shrink_rnn_memory", shrink_rnn_memory, NULL},
        {"lod_tensor_to_array", lod_tensor_to_array, NULL},
        {"array_to_lod_tensor", array_to_lod_tensor, NULL},
        {"split_lod_tensor", split_lod_tensor, NULL},
        {"merge_lod_tensor", merge_lod_tensor, NULL},
        {"merge_lod_tensor_infer", merge_lod_tensor, NULL},
        {"rnn_memory_helper", pass_on, NULL},
    };
    for (int i = 0; i < UM_COUNT(operators); i++)
        if (strcmp(operators[i].type, type) == 0)
            return &operators[i];
    return NULL;
}

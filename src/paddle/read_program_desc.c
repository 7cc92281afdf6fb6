/* Reads a ProgramDesc. Its messages nest to a fixed depth, so nothing here recurses. */
#include <stdlib.h>
#include <string.h>

#include "paddle/desc.h"
#include "paddle/formats.h"

enum { FIRST_VERSION_WITH_0D = 2005000 };

/* The numbers of the fields, by message. */
enum { PROGRAM_BLOCKS = 1, PROGRAM_VERSION = 4, VERSION_NUMBER = 1 };
enum { BLOCK_INDEX = 1, BLOCK_PARENT, BLOCK_VARS, BLOCK_OPS };
enum { VAR_NAME = 1, VAR_TYPE, VAR_PERSISTABLE, VAR_CHECKS_FEED, VAR_IS_PARAMETER, VAR_STOPS };
enum { TYPE_KIND = 1, TYPE_TENSOR = 3, TYPE_ARRAY, LOD_TENSOR = 1, LOD_LEVELS };
enum { OP_INPUTS = 1, OP_OUTPUTS, OP_TYPE, OP_ATTRS, SLOT_NAME = 1, SLOT_ARGUMENTS };
enum { ATTR_NAME = 1, ATTR_TYPE };
enum { SCALAR_TYPE = 1, SCALAR_BOOL, SCALAR_INTEGER, SCALAR_REAL, SCALAR_COMPLEX };

typedef enum { INTEGER, FLOAT32, FLOAT64, SCALAR, TEXT, VARIABLE } item_type;

/* Where an attribute keeps its value, by AttrType. */
static const struct {
    int field;
    item_type item;
    bool is_list;
} attr_types[] = {
    {3, INTEGER, false},  {4, FLOAT32, false},   {5, TEXT, false},     {6, INTEGER, true},
    {7, FLOAT32, true},   {8, TEXT, true},       {10, INTEGER, false}, {11, INTEGER, true},
    {12, INTEGER, false}, {13, INTEGER, false},  {14, INTEGER, true},  {15, INTEGER, true},
    {16, FLOAT64, true},  {17, VARIABLE, false}, {18, VARIABLE, true}, {19, FLOAT64, false},
    {20, SCALAR, false},  {21, SCALAR, true},
};

typedef struct {
    um_description *description;
    int items;                 /* blocks, variables, operators, arguments and attributes so far */
    UM_LIST(int64_t) integers; /* the attribute that is being read, in both forms */
    UM_LIST(double) reals;
} reader;

static bool count_item(reader *r)
{
    return ++r->items <= UM_MOST_ITEMS ||
           um_invalid("it has more than %d variables, operators, arguments and attributes",
                      UM_MOST_ITEMS);
}

/* ---- Fields ---- */

/* The last copy of each field below `count`, by number. An absent one is all zeros. `wires` has
 * 'i' for a varint, 'd' for a double and 's' for bytes, from field 1 on. */
static bool read_fields(um_bytes message, const char *wires, um_field *fields)
{
    int count = (int)strlen(wires);
    memset(fields, 0, (size_t)(count + 1) * sizeof *fields);
    for (um_field field; message.size > 0;) {
        if (!um_take_field(&message, &field))
            return false;
        int wire = field.number <= count ? wires[field.number - 1] : '-';
        if (wire == '-')
            continue;
        um_wire_type type = wire == 's'   ? UM_WIRE_BYTES
                            : wire == 'd' ? UM_WIRE_FIXED64
                                          : UM_WIRE_VARINT;
        if (!um_check_field(&field, type, false))
            return false;
        fields[field.number] = field;
    }
    return true;
}

/* Takes the next copy of a repeated field, from a message that read_fields has passed. */
static bool next(um_bytes *message, int number, um_field *field)
{
    while (message->size > 0 && um_take_field(message, field))
        if (field->number == number)
            return true;
    return false;
}

static const char *read_name(reader *r, const um_field *field, const char *owner)
{
    bool ok = field->number || um_invalid("%s has no name", owner);
    if (ok && field->bytes.size > UM_LONGEST_NAME)
        ok = um_invalid("the name of %s is longer than %d bytes", owner, UM_LONGEST_NAME);
    if (ok && memchr(field->bytes.at, 0, field->bytes.size))
        ok = um_invalid("the name of %s holds a NUL byte", owner);
    return ok && count_item(r)
               ? um_description_text(r->description, field->bytes.at, field->bytes.size)
               : NULL;
}

/* ---- Variables ---- */

static bool read_declaration(um_bytes message, um_described_var *var)
{
    um_field lod[LOD_LEVELS + 1];
    um_meta meta;
    if (!read_fields(message, "si", lod) ||
        !um_read_tensor_desc(lod[LOD_TENSOR].bytes, true, &meta))
        return false;
    var->dtype = meta.dtype;
    var->shape = meta.shape;
    var->lod_levels = (int)um_least(um_most((int64_t)lod[LOD_LEVELS].value, 0), UM_MAX_LOD_LEVELS);
    return true;
}

static bool read_var(reader *r, um_bytes message, um_described_block *block)
{
    um_field given[VAR_STOPS + 1], type[TYPE_ARRAY + 1];
    if (!read_fields(message, "ssiiii", given) || !read_fields(given[VAR_TYPE].bytes, "i-ss", type))
        return false;
    um_described_var var = {.name = read_name(r, &given[VAR_NAME], "a variable"),
                            .kind = (int)type[TYPE_KIND].value,
                            .dtype = UM_FLOAT32,
                            .shape = {1, {UM_UNKNOWN}},
                            .persistable = given[VAR_PERSISTABLE].value,
                            .is_parameter = given[VAR_IS_PARAMETER].value,
                            .stop_gradient = given[VAR_STOPS].value,
                            .checks_feed = given[VAR_CHECKS_FEED].value};
    if (!var.name)
        return false;
    if ((var.kind == UM_VAR_TENSOR || var.kind == UM_VAR_ARRAY) &&
        !read_declaration(type[var.kind == UM_VAR_ARRAY ? TYPE_ARRAY : TYPE_TENSOR].bytes, &var)) {
        if (var.persistable && var.kind == UM_VAR_TENSOR) {
            um_error_prefix(var.name);
            return false;
        }
        um_error_clear(); /* it was only a hint */
        var.checks_feed = false;
    }
    return UM_PUSH(block->vars, var);
}

/* ---- Attributes ---- */

static double real_of(uint64_t bits, item_type item)
{
    float single;
    double wide;
    memcpy(&single, &bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return item == FLOAT32 ? single : wide;
}

static bool add_integer(reader *r, uint64_t bits)
{
    return UM_PUSH(r->integers, (int64_t)bits) && UM_PUSH(r->reals, (double)(int64_t)bits);
}

/* A complex number is two reals. */
static bool add_scalar(reader *r, um_bytes message)
{
    um_field scalar[SCALAR_COMPLEX + 1], parts[3];
    if (!read_fields(message, "iiids", scalar))
        return false;
    switch (scalar[SCALAR_TYPE].value + 1) { /* a type's number is that of its field, less one */
    case SCALAR_BOOL:
        return add_integer(r, scalar[SCALAR_BOOL].value != 0);
    case SCALAR_INTEGER:
        return add_integer(r, scalar[SCALAR_INTEGER].value);
    case SCALAR_REAL:
        return UM_PUSH(r->reals, real_of(scalar[SCALAR_REAL].value, FLOAT64));
    case SCALAR_COMPLEX:
        return read_fields(scalar[SCALAR_COMPLEX].bytes, "dd", parts) &&
               UM_PUSH(r->reals, real_of(parts[1].value, FLOAT64)) &&
               UM_PUSH(r->reals, real_of(parts[2].value, FLOAT64));
    default:
        return um_invalid("a scalar has the unknown type %" PRIu64, scalar[SCALAR_TYPE].value);
    }
}

static bool add_numbers(reader *r, um_field *field, item_type item)
{
    static const um_wire_type wires[] = {UM_WIRE_VARINT, UM_WIRE_FIXED32, UM_WIRE_FIXED64,
                                         UM_WIRE_BYTES};
    bool ok = um_check_field(field, wires[item], true);
    if (item == SCALAR)
        return ok && add_scalar(r, field->bytes);
    for (uint64_t bits; ok && field->bytes.size > 0;)
        ok = item == INTEGER
                 ? um_take_varint(&field->bytes, &bits) && add_integer(r, bits)
                 : um_take_fixed(&field->bytes, item == FLOAT32 ? 4 : 8, "a number", &bits) &&
                       UM_PUSH(r->reals, real_of(bits, item));
    return ok;
}

static bool read_numbers(reader *r, um_bytes message, int type, um_paddle_attr *attr)
{
    item_type item = attr_types[type].item;
    bool is_list = attr_types[type].is_list;
    r->integers.count = r->reals.count = 0;
    for (um_field field; next(&message, attr_types[type].field, &field);) {
        if (!is_list)
            r->integers.count = r->reals.count = 0;
        if (!add_numbers(r, &field, item))
            return false;
    }
    int count = r->reals.count;
    bool is_whole = item == INTEGER || (item == SCALAR && r->integers.count == count);
    const void *items = is_whole ? (void *)r->integers.at : (void *)r->reals.at;
    void *room = &attr->integer;
    attr->kind = is_whole ? UM_PADDLE_INTEGER : UM_PADDLE_REAL;
    if (is_list || count > 1) {
        room = um_description_room(r->description, (size_t)count, sizeof(int64_t));
        attr->kind = is_whole ? UM_PADDLE_INTS : UM_PADDLE_REALS;
        if (is_whole)
            attr->ints = (um_ints){room, count};
        else
            attr->reals = (um_reals){room, count};
    }
    if (room && count > 0)
        memcpy(room, items, (size_t)count * sizeof(int64_t));
    return room != NULL;
}

static bool read_arguments(reader *r, um_bytes message, int number, const char *slot, bool is_input,
                           um_described_op *op)
{
    bool ok = slot != NULL;
    for (um_field field; ok && next(&message, number, &field);) {
        um_argument argument = {slot, NULL};
        ok = um_check_field(&field, UM_WIRE_BYTES, false) &&
             (argument.variable = read_name(r, &field, "an argument")) &&
             (is_input ? UM_PUSH(op->inputs, argument) : UM_PUSH(op->outputs, argument));
    }
    return ok;
}

/* The only lists of texts that matter are names of variables, in a StaticRNN's block. */
static bool lists_states(const um_described_op *op, um_bytes name)
{
    size_t size = strlen("states");
    return strcmp(op->type, "recurrent") == 0 && name.size >= size &&
           memcmp(name.at + name.size - size, "states", size) == 0;
}

/* Paddle converts no attribute, so the next one must be written again as it was. */
static void note_type(um_described_op *op, int type)
{
    enum { BOOLEAN = 6, LONG = 9, LONGS = 11 };
    uint64_t bit = op->attrs.count < 64 ? UINT64_C(1) << op->attrs.count : 0;
    if (type == BOOLEAN)
        op->booleans |= bit;
    if (type == LONG || type == LONGS || attr_types[type].item == FLOAT64)
        op->wides |= bit;
}

static bool read_attr(reader *r, um_bytes message, um_described_op *op)
{
    um_field given[6];
    if (!read_fields(message, "si--s", given))
        return false;
    if (given[ATTR_TYPE].value >= UM_COUNT(attr_types))
        return um_invalid("an attribute has the unknown type %" PRIu64, given[ATTR_TYPE].value);
    int type = (int)given[ATTR_TYPE].value, field = attr_types[type].field;
    item_type item = attr_types[type].item;
    if (item == TEXT && attr_types[type].is_list && !lists_states(op, given[ATTR_NAME].bytes))
        return true; /* tracebacks, mostly */
    um_paddle_attr attr = {.name = read_name(r, &given[ATTR_NAME], "an attribute")};
    if (!attr.name)
        return false;
    /* An operator looks for an absent attribute among its inputs. */
    if (item == VARIABLE || (item == TEXT && attr_types[type].is_list))
        return read_arguments(r, message, field, attr.name, true, op);
    note_type(op, type);
    if (item != TEXT)
        return read_numbers(r, message, type, &attr) && UM_PUSH(op->attrs, attr);
    attr.kind = UM_PADDLE_TEXT;
    attr.text = um_description_text(r->description, given[field].bytes.at, given[field].bytes.size);
    return attr.text && UM_PUSH(op->attrs, attr);
}

/* ---- Operators and blocks ---- */

static bool read_slot(reader *r, um_bytes message, bool is_input, um_described_op *op)
{
    um_field given[SLOT_ARGUMENTS + 1];
    return read_fields(message, "ss", given) &&
           (!given[SLOT_ARGUMENTS].number ||
            read_arguments(r, message, SLOT_ARGUMENTS, read_name(r, &given[SLOT_NAME], "a slot"),
                           is_input, op));
}

static bool read_op(reader *r, um_bytes message, um_described_block *block)
{
    um_field given[OP_ATTRS + 1], field;
    const char *type;
    if (!read_fields(message, "ssss", given) ||
        !(type = read_name(r, &given[OP_TYPE], "an operator")) ||
        !UM_PUSH(block->ops, (um_described_op){.type = type}))
        return false;
    um_described_op *op = &block->ops.at[block->ops.count - 1];
    bool ok = true;
    while (ok && message.size > 0 && um_take_field(&message, &field)) {
        if (field.number == OP_INPUTS || field.number == OP_OUTPUTS)
            ok = read_slot(r, field.bytes, field.number == OP_INPUTS, op);
        else if (field.number == OP_ATTRS)
            ok = read_attr(r, field.bytes, op);
    }
    if (!ok)
        um_error_prefix(type);
    return ok;
}

static bool read_block(reader *r, um_bytes message)
{
    um_field given[BLOCK_OPS + 1], field;
    int index = r->description->blocks.count;
    if (!count_item(r) || !read_fields(message, "iiss", given))
        return false;
    int64_t stated = (int64_t)given[BLOCK_INDEX].value, parent = (int64_t)given[BLOCK_PARENT].value;
    if (!given[BLOCK_INDEX].number || stated != index)
        return um_invalid("block %d does not carry that number", index);
    if (index > 0 && (parent < 0 || parent >= index))
        return um_invalid("block %d cannot lie inside block %" PRId64, index, parent);
    if (!UM_PUSH(r->description->blocks, (um_described_block){.parent = index ? (int)parent : -1}))
        return false;
    um_described_block *block = &r->description->blocks.at[index];
    bool ok = true;
    while (ok && message.size > 0 && um_take_field(&message, &field)) {
        if (field.number == BLOCK_VARS)
            ok = read_var(r, field.bytes, block);
        else if (field.number == BLOCK_OPS)
            ok = read_op(r, field.bytes, block);
    }
    return ok;
}

/* ---- The era ---- */

/* Whether old Paddle always worked out a shape for the operator's result, so that a declaration
 * without dims means a 0-d tensor, and not that nobody knew. */
static bool always_declared_dims(const char *type)
{
    static const char *const types[] = {"feed",    "fill_constant", "mean", "arg_max",
                                        "arg_min", "size",          "slice"};
    for (int i = 0; i < UM_COUNT(types); i++)
        if (strcmp(type, types[i]) == 0)
            return true;
    return strncmp(type, "reduce_", strlen("reduce_")) == 0;
}

/* Builds between releases write the version 0, in every era. */
static bool find_0d_results(um_description *description)
{
    UM_LIST(const char *) names = {0};
    bool ok = true;
    for (int b = 0; ok && b < description->blocks.count; b++) {
        const um_described_block *block = &description->blocks.at[b];
        names.count = 0;
        for (int i = 0; ok && i < block->vars.count; i++)
            if (block->vars.at[i].kind == UM_VAR_TENSOR && block->vars.at[i].shape.rank == 0)
                ok = UM_PUSH(names, block->vars.at[i].name);
        if (names.count == 0)
            continue;
        qsort(names.at, (size_t)names.count, sizeof *names.at, um_compare_names);
        for (int i = 0; i < block->ops.count; i++) {
            const char *result = um_output_named(&block->ops.at[i], "Out");
            description->has_0d |=
                result && always_declared_dims(block->ops.at[i].type) &&
                bsearch(&result, names.at, (size_t)names.count, sizeof *names.at, um_compare_names);
        }
    }
    um_free(names.at);
    return ok;
}

static bool read_program(reader *r, um_bytes file)
{
    um_field given[PROGRAM_VERSION + 1], version[VERSION_NUMBER + 1], field;
    if (!read_fields(file, "s--s", given) ||
        !read_fields(given[PROGRAM_VERSION].bytes, "i", version))
        return false;
    while (next(&file, PROGRAM_BLOCKS, &field))
        if (!read_block(r, field.bytes))
            return false;
    if (r->description->blocks.count == 0)
        return um_invalid("it is not a program: it has no block");
    r->description->has_0d = version[VERSION_NUMBER].value >= FIRST_VERSION_WITH_0D;
    return version[VERSION_NUMBER].value != 0 || find_0d_results(r->description);
}

um_description *um_read_program_desc(um_bytes file)
{
    reader r = {.description = um_description_new()};
    if (r.description && !read_program(&r, file))
        UM_REPLACE(r.description, NULL);
    um_free(r.integers.at);
    um_free(r.reals.at);
    return r.description;
}

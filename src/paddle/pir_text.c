/* The JSON of PIR's ops, types and attributes. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "paddle/desc.h"
#include "paddle/pir_writer.h"

void um_pir_put(um_pir_writer *w, const char *format, ...)
{
    char text[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t length = strlen(text);
    um_put(w->to, text, length);
    w->needs_comma = length == 0 || text[length - 1] != '[';
}

void um_pir_put_item(um_pir_writer *w, const char *text)
{
    um_pir_put(w, "%s%s", w->needs_comma ? "," : "", text);
}

/* ---- Attributes ---- */

static bool put_number(um_pir_writer *w, const char *tag, const um_paddle_attr *attr)
{
    bool is_real = attr->kind == UM_PADDLE_REAL;
    if (um_same_text(tag, "scalar"))
        tag = is_real ? "f64" : "i64";
    if (!is_real && attr->kind != UM_PADDLE_INTEGER)
        return false;
    double real = is_real ? attr->real : (double)attr->integer;
    if (!is_real && um_same_text(tag, "f64") && (real >= 0x1p63 || (int64_t)real != attr->integer))
        return false;
    if (um_same_text(tag, "f32"))
        real = (float)real;
    if (*tag == 'b') {
        um_pir_put(w, "{\"#\":\"0.a_bool\",\"D\":%s}", real != 0 ? "true" : "false");
    } else if (*tag == 'i') {
        if (is_real || (um_same_text(tag, "i32") && attr->integer != (int32_t)attr->integer))
            return false;
        um_pir_put(w, "{\"#\":\"0.a_%s\",\"D\":%" PRId64 "}", tag, attr->integer);
    } else if (isfinite(real)) {
        um_pir_put(w, "{\"#\":\"0.a_%s\",\"D\":", tag);
        um_json_put_real(w->to, real);
        um_pir_put(w, "}");
    } else {
        const char *name = isnan(real) ? "NaN" : real > 0 ? "INF" : "-INF";
        um_pir_put(w, "{\"#\":\"0.a_%s\",\"VD\":\"%s\"}", tag, name);
    }
    return true;
}

/* One number counts as a list of one. */
static int64_t length_of(const um_paddle_attr *attr)
{
    return attr->kind == UM_PADDLE_INTS    ? attr->ints.count
           : attr->kind == UM_PADDLE_REALS ? attr->reals.count
                                           : 1;
}

static um_paddle_attr item_of(const um_paddle_attr *attr, int64_t i)
{
    if (attr->kind == UM_PADDLE_INTS)
        return (um_paddle_attr){.kind = UM_PADDLE_INTEGER, .integer = attr->ints.at[i]};
    if (attr->kind == UM_PADDLE_REALS)
        return (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = attr->reals.at[i]};
    return *attr;
}

static bool put_numbers(um_pir_writer *w, const char *tag, const um_paddle_attr *attr)
{
    bool are_bare = um_same_text(tag, "ints");
    um_pir_put(w, "{\"#\":\"%s\",\"D\":[", are_bare ? "1.a_intarray" : "0.a_array");
    for (int64_t i = 0; i < length_of(attr); i++) {
        um_paddle_attr item = item_of(attr, i);
        um_pir_put_item(w, "");
        if (are_bare ? item.kind != UM_PADDLE_INTEGER : !put_number(w, tag, &item))
            return false;
        if (are_bare)
            um_pir_put(w, "%" PRId64, item.integer);
    }
    um_pir_put(w, "]}");
    return true;
}

static bool put_tagged(um_pir_writer *w, const um_pir_word *word, const um_paddle_attr *attr)
{
    um_dtype dtype;
    if (um_same_text(word->tag, "place")) {
        um_pir_put(w, "{\"#\":\"1.a_place\",\"D\":[0,0,\"\"]}");
    } else if (um_same_text(word->tag, "dtype")) {
        if (attr->kind != UM_PADDLE_INTEGER || !um_paddle_dtype(attr->integer, &dtype))
            return false;
        um_pir_put(w, "{\"#\":\"1.a_dtype\",\"D\":\"%s\"}", um_dtype_name(dtype));
    } else if (um_same_text(word->tag, "str")) {
        if (attr->kind != UM_PADDLE_TEXT)
            return false;
        um_pir_put(w, "{\"#\":\"0.a_str\",\"D\":");
        um_json_put_text(w->to, attr->text);
        um_pir_put(w, "}");
    } else if (word->is_list) {
        return put_numbers(w, word->tag, attr);
    } else {
        um_paddle_attr number = length_of(attr) == 1 ? item_of(attr, 0) : *attr;
        return put_number(w, word->tag, &number);
    }
    return true;
}

bool um_pir_put_attr(um_pir_writer *w, const um_pir_word *word, const um_paddle_attr *attr)
{
    um_pir_put_item(w, "{\"AT\":");
    if (!put_tagged(w, word, attr))
        return um_fail(UM_UNIMPLEMENTED, "PIR cannot express this '%s'", word->name);
    um_pir_put(w, ",\"N\":\"%s\"}", word->name);
    return true;
}

bool um_pir_put_attrs(um_pir_writer *w, const char *words, const um_paddle_attr *attrs)
{
    for (um_pir_word word; um_pir_take_word(&words, &word);)
        if (!um_pir_put_attr(w, &word, attrs++))
            return false;
    return true;
}

/* ---- Ops ---- */

void um_pir_put_type(um_pir_writer *w, const um_described_var *var)
{
    bool is_array = var->kind == UM_VAR_ARRAY;
    um_pir_put(w, "{\"#\":\"%s\",\"D\":[{\"#\":\"%s\"},[",
               is_array ? "1.t_dense_tensor_array" : "0.t_dtensor",
               um_pir_element_type(var->dtype));
    for (int axis = 0; axis < var->shape.rank; axis++)
        um_pir_put(w, "%s%" PRId64, axis ? "," : "", var->shape.dims[axis]);
    um_pir_put(w, "],\"NCHW\"%s]}", is_array ? "" : ",[],0");
}

void um_pir_begin(um_pir_writer *w, const char *name)
{
    um_pir_put_item(w, "");
    um_pir_put(w, "{\"#\":\"%s%s\",\"A\":[", strchr(name, '.') ? "" : "1.", name);
}

void um_pir_put_operands(um_pir_writer *w, const int *ids, int count)
{
    um_pir_put(w, "],\"I\":[");
    for (int i = 0; i < count; i++)
        um_pir_put(w, "%s{\"%%\":%d}", i ? "," : "", ids[i]);
    um_pir_put(w, "]");
}

static void put_result(um_pir_writer *w, um_pir_result result)
{
    um_pir_put_item(w, "");
    um_pir_put(w, "{\"%%\":%d,\"TT\":", ++w->last_id);
    if (!result.is_list) {
        um_pir_put_type(w, &(*result.vars)->var);
        um_pir_put(w, "}");
        (*result.vars)->id = w->last_id;
        return;
    }
    um_pir_put(w, "{\"#\":\"0.t_vec\",\"D\":[");
    for (int i = 0; i < result.count; i++) {
        um_pir_put_item(w, "");
        um_pir_put_type(w, &result.vars[i]->var);
    }
    um_pir_put(w, "]}}");
}

static void put_stop_gradient(um_pir_writer *w, um_pir_result result)
{
    bool stops = true;
    for (int i = 0; i < result.count; i++)
        stops &= result.vars[i]->var.stop_gradient ||
                 um_kind_of(result.vars[i]->var.dtype) <= UM_KIND_INTEGER;
    um_pir_put_item(w, "");
    put_number(w, "b", &(um_paddle_attr){.integer = stops});
}

/* The results are those of `results`, or else one for each of `vars`. */
static void put_results(um_pir_writer *w, const um_pir_result *results, um_pir_var *const *vars,
                        int count)
{
    um_pir_put(w, ",\"O\":[");
    for (int i = 0; i < count; i++)
        put_result(w, results ? results[i] : (um_pir_result){vars + i, 1, false});
    um_pir_put(w, "],\"OA\":[{\"AT\":{\"#\":\"0.a_array\",\"D\":[");
    for (int i = 0; i < count; i++)
        put_stop_gradient(w, results ? results[i] : (um_pir_result){vars + i, 1, false});
    um_pir_put(w, "]},\"N\":\"stop_gradient\"}]}");
}

void um_pir_end_with(um_pir_writer *w, um_pir_var *const *vars, int count)
{
    put_results(w, NULL, vars, count);
}

void um_pir_end(um_pir_writer *w, const um_pir_result *results, int count)
{
    int first = w->last_id + 1;
    UM_ASSUME(results || count == 0);
    put_results(w, results, NULL, count);
    for (int i = 0; i < count; i++) {
        if (!results[i].is_list || results[i].count == 0)
            continue;
        um_pir_begin(w, "0.split");
        um_pir_put_operands(w, &(int){first + i}, 1);
        um_pir_end_with(w, results[i].vars, results[i].count);
    }
}

static int put_constant(um_pir_writer *w, const char *name, const char *words,
                        const um_paddle_attr *attrs, um_dtype dtype, const um_shape *shape)
{
    um_pir_var result = {.var = {NULL, UM_VAR_TENSOR, dtype, *shape, .stop_gradient = true}};
    um_paddle_attr common[2] = {{.integer = um_paddle_var_type(dtype)}};
    um_pir_begin(w, name);
    if (!um_pir_put_attrs(w, words, attrs) ||
        !um_pir_put_attrs(w, "dtype:dtype place:place", common))
        return 0;
    um_pir_put_operands(w, NULL, 0);
    um_pir_end_with(w, &(um_pir_var *){&result}, 1);
    return result.id;
}

int um_pir_put_full(um_pir_writer *w, um_dtype dtype, const um_shape *shape, um_paddle_attr value)
{
    um_paddle_attr attrs[] = {{.kind = UM_PADDLE_INTS, .ints = um_dims(shape)}, value};
    return put_constant(w, "full", "shape:ints value:f64", attrs, dtype, shape);
}

int um_pir_put_ints(um_pir_writer *w, um_paddle_attr ints)
{
    um_shape shape = {1, {length_of(&ints)}};
    return put_constant(w, "full_int_array", "value:i64[]", &ints, UM_INT64, &shape);
}

int um_pir_put_list(um_pir_writer *w, um_pir_var *const *items, int count)
{
    int *ids = um_alloc_zeroed((size_t)count, sizeof *ids);
    if (!ids)
        return 0;
    for (int i = 0; i < count; i++)
        ids[i] = items[i]->id;
    um_pir_begin(w, "0.combine");
    um_pir_put_operands(w, ids, count);
    put_results(w, &(um_pir_result){items, count, true}, NULL, 1);
    um_free(ids);
    return w->last_id;
}

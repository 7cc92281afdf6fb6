/* A model's inputs, from the files, shapes and lengths on the command line. */
#include <ctype.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/npy.h"
#include "paddle/files.h"

enum { MOST_LEVELS = 8 };

/* The input whose name and an "=" begin the word, which moves past them; or -1. */
static int named_in(const char **word, const um_model *model)
{
    const char *name;
    for (int i = 0; (name = um_model_input_name(model, i)); i++) {
        size_t size = strlen(name);
        if (strncmp(*word, name, size) == 0 && (*word)[size] == '=') {
            *word += size + 1;
            return i;
        }
    }
    return -1;
}

static bool refuse_extra(const char *word, const um_model *model)
{
    um_error_set(UM_INVALID_ARGUMENT, "'%s' is for no input that is left. The model's are", word);
    for (int i = 0; i < um_model_input_count(model); i++)
        um_error_append("%s %s", i ? "," : ":", um_model_input_name(model, i));
    return false;
}

/* The word for each input, or NULL. Words without a name go to the other inputs, in order. */
static const char **assign(word_list words, const um_model *model)
{
    int count = um_model_input_count(model);
    const char **values = um_room(count, sizeof *values);
    for (int i = 0; values && i < count; i++)
        values[i] = NULL;
    for (int turn = 0; values && turn < 2; turn++) {
        for (int i = 0, next = 0; i < words.count; i++) {
            const char *word = words.at[i];
            int input = named_in(&word, model);
            if ((input < 0) != turn)
                continue;
            while (input < 0 && next < count && values[next])
                next++;
            input = input < 0 ? next : input;
            if ((input == count || values[input]) && !refuse_extra(words.at[i], model))
                return NULL;
            values[input] = word;
        }
    }
    return values;
}

/* Reads numbers with commas between them, up to the end or a slash. */
static bool take_numbers(const char **text, um_ints *numbers)
{
    int64_t *at = um_room((int64_t)strlen(*text) + 1, sizeof *at), count = 0;
    const char *start = *text;
    for (char *end; at && isdigit((uint8_t) * *text); *text = end + (*end == ','))
        at[count++] = strtoll(*text, &end, 10);
    *numbers = (um_ints){at, count};
    return at && (**text == '\0' || **text == '/' ||
                  um_invalid("'%s' is not a list of numbers, such as 3,2", start));
}

static um_tensor *cut(um_tensor *rows, const char *lengths)
{
    um_ints levels[MOST_LEVELS];
    int count = 0;
    do {
        if (!rows || (count == MOST_LEVELS && !um_invalid("--lengths takes 8 levels at most")) ||
            !take_numbers(&lengths, &levels[count++]))
            return NULL;
    } while (*lengths++ == '/');
    return um_ragged(rows, levels, count);
}

static um_tensor *loaded(const char *path)
{
    um_bytes file;
    if (!um_read_file(path, SIZE_MAX, &file))
        return NULL;
    um_tensor *tensor = um_npy_read(file);
    um_free((void *)file.at);
    if (!tensor)
        um_error_prefix(path);
    return tensor;
}

/* Zero is a valid id in any table, where a random integer may not be. */
static um_tensor *drawn(const um_tensor *declared, const char *dims)
{
    um_shape shape = declared->shape;
    um_ints given;
    if (dims && (!take_numbers(&dims, &given) || !um_shape_from(&shape, given, false)))
        return NULL;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] < 0 && axis > 0 &&
            !um_invalid("its shape is %s, so it needs a file or --shape",
                        UM_SHAPE_TEXT(declared->shape)))
            return NULL;
        shape.dims[axis] = shape.dims[axis] < 0 ? 1 : shape.dims[axis];
    }
    return um_kind_of(declared->dtype) == UM_KIND_REAL
               ? um_uniform(um_dims(&shape), -1, 1, declared->dtype)
               : um_full(um_dims(&shape), um_integer(0), declared->dtype);
}

um_tensor **gather_inputs(const options *given, const um_model *model, bool may_draw)
{
    const char **files = assign(given->files, model);
    const char **shapes = files ? assign(given->shapes, model) : NULL;
    const char **lengths = shapes ? assign(given->lengths, model) : NULL;
    um_tensor **inputs = lengths ? um_room(um_model_input_count(model), sizeof(um_tensor *)) : NULL;
    for (int i = 0; inputs && i < um_model_input_count(model); i++) {
        const um_named_tensor *declared = &um_model_built(model)->inputs.at[i];
        inputs[i] = NULL;
        if (files[i] ? shapes[i] != NULL : !may_draw)
            um_error_set(UM_INVALID_ARGUMENT, "it needs one .npy file%s",
                         may_draw ? " or --shape" : "");
        else
            inputs[i] = files[i] ? loaded(files[i]) : drawn(declared->tensor, shapes[i]);
        if (!(inputs[i] = lengths[i] ? cut(inputs[i], lengths[i]) : inputs[i])) {
            um_error_prefix(declared->name);
            return NULL;
        }
    }
    return inputs;
}

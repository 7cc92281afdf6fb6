/* Reading a model's weights, from one file or from a file for each. */
#include <string.h>

#include "paddle/model.h"
#include "paddle/records.h"

static bool read_records(const um_named_tensor *weights, int count, um_source *file,
                         um_scope *scope)
{
    if (count == 0 && file->left > 0)
        return um_fail(UM_PRECONDITION_NOT_MET,
                       "%s: the program has no weights; are these another model's?", file->name);
    um_frame frame = um_frame_open();
    um_record *expected = um_room(count, sizeof *expected);
    um_tensor **tensors = expected ? um_room(count, sizeof(um_tensor *)) : NULL;
    for (int i = 0; tensors && i < count; i++)
        expected[i] = (um_record){weights[i].name, weights[i].tensor};
    bool ok = tensors && um_records_take(file, expected, count, tensors);
    if (tensors && !ok && um_error_status() == UM_PRECONDITION_NOT_MET)
        um_error_append("; are these another model's weights?");
    for (int i = 0; ok && i < count; i++)
        ok = um_scope_set(scope, weights[i].name, tensors[i]);
    um_frame_close(frame);
    return ok;
}

bool um_read_weights(const um_built *built, um_bytes parameters, const char *source,
                     um_scope *scope)
{
    um_source file = um_source_of(parameters, source);
    return um_present(built) && um_present(source) && um_present(scope) &&
           (parameters.size == 0 || um_present(parameters.at)) &&
           read_records(built->weights.at, built->weights.count, &file, scope);
}

static bool load_records(const um_named_tensor *weights, int count, const char *path,
                         um_scope *scope)
{
    um_source file;
    bool ok = um_source_open(&file, path) && read_records(weights, count, &file, scope);
    um_source_close(&file);
    return ok;
}

static bool load_combined(const um_built *built, const char *path, um_scope *scope)
{
    return load_records(built->weights.at, built->weights.count, path, scope);
}

static bool load_separate(const um_built *built, const char *folder, um_scope *scope)
{
    bool ok = true;
    for (int i = 0; ok && i < built->weights.count; i++)
        if (!(ok = um_record_check_name(built->weights.at[i].name)))
            um_error_prefix(folder);
    for (int i = 0; ok && i < built->weights.count; i++) {
        um_path path;
        ok = um_path_format(&path, "%s/%s", folder, built->weights.at[i].name) &&
             load_records(&built->weights.at[i], 1, path.text, scope);
    }
    return ok;
}

static bool has_separate_weights(const um_built *built, const char *folder)
{
    um_path path;
    for (int i = 0; i < built->weights.count; i++)
        if (!um_record_check_name(built->weights.at[i].name) ||
            (um_path_format(&path, "%s/%s", folder, built->weights.at[i].name) &&
             um_is_file(path.text)))
            return true; /* load_separate refuses a bad name */
    return false;
}

/* Looks under the names that Paddle's eras use, and if all are absent reports the usual one. */
static bool load_beside(const um_built *built, const char *program, um_scope *scope)
{
    const char *slash = strrchr(program, '/');
    int stem = um_stem_length(program);
    um_path folder, usual, other;
    if (!um_path_format(&folder, "%.*s", slash ? (int)(slash - program) : 1,
                        slash ? program : ".") ||
        !um_path_format(&usual, "%.*s.pdiparams", stem, program))
        return false;
    if (um_is_file(usual.text))
        return load_combined(built, usual.text, scope);
    for (int i = 0; i < 2; i++)
        if (um_path_format(&other, "%s/%s", folder.text, i ? "params" : "__params__") &&
            um_is_file(other.text))
            return load_combined(built, other.text, scope);
    if (!program[stem] || has_separate_weights(built, folder.text))
        return load_separate(built, folder.text, scope);
    bool has_other =
        um_path_format(&other, "%.*s.pdparams", stem, program) && um_is_file(other.text);
    return load_combined(built, has_other ? other.text : usual.text, scope);
}

bool um_load_weights(const um_built *built, const char *program, const char *parameters,
                     um_scope *scope)
{
    if (!um_present(built) || !um_present(scope))
        return false;
    if (built->weights.count == 0 && !(parameters && um_is_file(parameters)))
        return true;
    if (parameters && *parameters)
        return (um_is_folder(parameters) ? load_separate : load_combined)(built, parameters, scope);
    um_path file;
    return um_find_program(program, &file) && load_beside(built, file.text, scope);
}

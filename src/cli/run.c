/* umiak run. No older file is replaced until every output has been written. */
#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/npy.h"
#include "paddle/files.h"

typedef struct {
    um_path path, partial;
} output_file;
typedef UM_LIST(output_file) file_list;

static bool cannot_write(const char *path)
{
    return um_fail(UM_PRECONDITION_NOT_MET, "cannot write %s: %s", path, strerror(errno));
}

static bool is_taken(const file_list *files, const char *path)
{
    for (int i = 0; i < files->count; i++)
        if (strcmp(files->at[i].path.text, path) == 0)
            return true;
    return false;
}

/* The name is the model's, so it is kept to characters that cannot lead out of the folder. */
static bool choose_path(const file_list *files, const char *folder, const char *name,
                        const char *suffix, output_file *file)
{
    char stem[NAME_MAX / 2];
    snprintf(stem, sizeof stem, "%s", *name ? name : "_");
    for (char *at = stem; *at; at++)
        if (!isalnum((uint8_t)*at) && (at == stem || !strchr(".-", *at)))
            *at = '_';
    return um_path_format(&file->path, "%s/%s%s.npy", folder, stem, suffix) &&
           (!is_taken(files, file->path.text) ||
            um_path_format(&file->path, "%s/%s+%d%s.npy", folder, stem, files->count, suffix)) &&
           um_path_format(&file->partial, "%s.%d", file->path.text, (int)getpid());
}

static bool write_partial(file_list *files, const output_file *file, um_tensor *tensor)
{
    um_writer measured = {0};
    um_tensor *bytes = tensor && um_npy_write(tensor, &measured)
                           ? um_empty(UM_INTS((int64_t)measured.size), UM_UINT8)
                           : NULL;
    if (!bytes || !um_npy_write(tensor, &(um_writer){.at = um_data(bytes)}) ||
        !UM_PUSH(*files, *file))
        return false;
    FILE *stream = fopen(file->partial.text, "wb");
    bool ok = stream && fwrite(um_data(bytes), measured.size, 1, stream) == 1;
    return ((!stream || fclose(stream) == 0) && ok) || cannot_write(file->path.text);
}

static bool write_output(file_list *files, const char *folder, const char *name, um_tensor *tensor)
{
    output_file file;
    bool ok = choose_path(files, folder, name, "", &file) && write_partial(files, &file, tensor);
    for (int level = 0; ok && level < um_lod_levels(tensor); level++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, ".lod%d", level);
        um_ints offsets = um_lod_offsets(tensor, level);
        ok =
            choose_path(files, folder, name, suffix, &file) &&
            write_partial(files, &file, um_from_data(UM_INT64, UM_INTS(offsets.count), offsets.at));
    }
    return ok;
}

static void print_outputs(const um_model *model, um_tensor **outputs, const output_file *file,
                          bool json)
{
    fputs(json ? "{\"outputs\": [" : "", stdout);
    for (int i = 0; i < um_model_output_count(model); i++) {
        um_meta meta = um_meta_of(outputs[i]);
        fputs(!json ? "" : i ? ", {" : "{", stdout);
        print_tensor(um_model_output_name(model, i), &meta, um_lod_levels(outputs[i]), json);
        fputs(json ? ", \"file\": " : " in ", stdout);
        if (json)
            print_quoted(file->path.text);
        else
            print_plain(stdout, file->path.text);
        putchar(json ? '}' : '\n');
        file += 1 + um_lod_levels(outputs[i]);
    }
    fputs(json ? "]}\n" : "", stdout);
}

static bool save_outputs(const options *given, const um_model *model, um_tensor **outputs)
{
    file_list files = {0};
    bool ok = mkdir(given->out, 0777) == 0 || errno == EEXIST || cannot_write(given->out);
    for (int i = 0; ok && i < um_model_output_count(model); i++)
        ok = write_output(&files, given->out, um_model_output_name(model, i), outputs[i]);
    for (int i = 0; i < files.count; i++) {
        const output_file *file = &files.at[i];
        if (!(ok = ok && (rename(file->partial.text, file->path.text) == 0 ||
                          cannot_write(file->path.text))))
            remove(file->partial.text);
    }
    if (ok)
        print_outputs(model, outputs, files.at, given->json);
    um_free(files.at);
    return ok;
}

bool run_model(const options *given)
{
    um_model *model = open_model(given);
    um_tensor **inputs = model ? gather_inputs(given, model, false) : NULL;
    um_tensor **outputs =
        inputs ? um_room(um_model_output_count(model), sizeof(um_tensor *)) : NULL;
    bool ok =
        outputs && um_model_run(model, inputs, outputs) && save_outputs(given, model, outputs);
    um_model_close(model);
    return ok;
}

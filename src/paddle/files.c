#include "paddle/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "paddle/formats.h"
#include "paddle/model.h"

/* ---- Any file ---- */

bool um_path_format(um_path *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(path->text, sizeof path->text, format, args);
    va_end(args);
    return (size_t)length < sizeof path->text ||
           um_invalid("%.200s...: the path is too long", path->text);
}

bool um_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool um_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool fail_by_errno(void)
{
    return errno == ENOENT ? um_fail(UM_NOT_FOUND, "there is no such file")
                           : um_fail(UM_PRECONDITION_NOT_MET, "%s", strerror(errno));
}

static bool measure(um_source *source)
{
    struct stat status;
    if (fstat(source->file, &status) != 0)
        return fail_by_errno();
    source->left = (size_t)status.st_size;
    return S_ISREG(status.st_mode) ||
           um_invalid("it is %s, not a regular file",
                      S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
}

bool um_source_open(um_source *source, const char *path)
{
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK; /* a FIFO would block */
    *source = (um_source){path, .file = open(path, flags)};
    bool ok = source->file < 0 ? fail_by_errno() : measure(source);
    if (!ok)
        um_error_prefix(path);
    return ok;
}

void um_source_close(const um_source *source)
{
    if (source->file >= 0)
        close(source->file);
}

bool um_source_peek(const um_source *source, size_t ahead, void *to, size_t size)
{
    size_t start = source->place + ahead;
    if (source->file < 0)
        return size == 0 || memcpy(to, source->memory + start, size);
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(source->file, (char *)to + done, size - done, (off_t)(start + done));
        if (count == 0)
            return um_invalid("it shrank while it was read");
        if (count < 0 && errno != EINTR)
            return fail_by_errno();
        done += (size_t)um_most(count, 0);
    }
    return true;
}

bool um_read_file(const char *path, size_t limit, um_bytes *bytes)
{
    um_source file;
    uint8_t *at = NULL;
    bool ok =
        um_source_open(&file, path) &&
        (file.left <= limit || um_invalid("it is larger than the limit of %zu bytes", limit)) &&
        (at = um_alloc(file.left)) && um_source_peek(&file, 0, at, file.left);
    um_source_close(&file);
    *bytes = ok ? (um_bytes){at, file.left} : (um_bytes){0};
    if (!ok) {
        um_free(at);
        um_error_prefix(path);
    }
    return ok;
}

/* ---- Finding the program ---- */

int um_stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    bool has_suffix = dot && (strcmp(dot, ".json") == 0 || strcmp(dot, ".pdmodel") == 0);
    return (int)(has_suffix ? (size_t)(dot - name) : strlen(name));
}

/* Folders hold other JSON too, such as a tokenizer's. */
static bool names_a_program(const char *folder, const char *name)
{
    int stem = um_stem_length(name);
    um_path weights;
    if (strcmp(name + stem, ".json") != 0)
        return name[stem] ? name[0] != '.'
                          : strcmp(name, "__model__") == 0 || strcmp(name, "model") == 0;
    return strcmp(name, "model.json") == 0 || strcmp(name, "inference.json") == 0 ||
           (name[0] != '.' && um_path_format(&weights, "%s/%.*s.pdiparams", folder, stem, name) &&
            um_is_file(weights.text));
}

/* The prefix of the one model in a folder, which may be there in both formats. */
static bool find_prefix(const char *folder, um_path *prefix)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail_by_errno();
    um_path found;
    bool ok = true;
    prefix->text[0] = '\0';
    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (!names_a_program(folder, name) ||
            !(ok = um_path_format(&found, "%s/%s", folder, name)) || um_is_folder(found.text))
            continue;
        found.text[um_stem_length(found.text)] = '\0';
        if (prefix->text[0] && strcmp(prefix->text, found.text) != 0)
            ok = um_invalid("it holds several models, such as '%s' and '%s'; name one",
                            strrchr(prefix->text, '/') + 1, strrchr(found.text, '/') + 1);
        *prefix = found;
    }
    closedir(listing);
    return ok &&
           (prefix->text[0] ||
            um_fail(UM_NOT_FOUND, "the folder holds no __model__, .pdmodel or .json program"));
}

static bool complete_prefix(const char *prefix, um_path *file)
{
    static const char *const suffixes[] = {"", ".json", ".pdmodel"};
    for (int i = 0; i < UM_COUNT(suffixes); i++)
        if (um_path_format(file, "%s%s", prefix, suffixes[i]) && um_is_file(file->text))
            return true;
    return false;
}

bool um_find_program(const char *program, um_path *file)
{
    if (!um_present(program) || !um_path_format(file, "%s", program))
        return false;
    um_path prefix;
    bool is_folder = um_is_folder(program);
    if (complete_prefix(program, file))
        return true;
    if (!is_folder || find_prefix(program, &prefix)) {
        if (is_folder && complete_prefix(prefix.text, file))
            return true;
        um_error_set(UM_NOT_FOUND, "there is no such file%s",
                     program[um_stem_length(program)] ? ""
                                                      : ", nor one with .json or .pdmodel added");
    }
    um_error_prefix(program);
    return false;
}

/* ---- Reading it ---- */

static bool starts_with(um_bytes file, const char *start, size_t size)
{
    return file.size >= size && memcmp(file.at, start, size) == 0;
}

/* Refuses the files that are most often taken for a program, by what they are. */
static bool check_not_other(um_bytes file)
{
    const char *what =
        starts_with(file, "version https://git-lfs", strlen("version https://git-lfs"))
            ? "a Git LFS pointer; `git lfs pull` fetches the data"
        : starts_with(file, "\0\0\0\0", 4) ? "a file of weights"
        : starts_with(file, "\x80", 1)     ? "a pickle, such as paddle.load reads"
        : starts_with(file, "<", 1)        ? "a web page"
                                           : NULL;
    return file.size == 0 ? um_invalid("it is empty")
                          : !what || um_invalid("it is not a program, but looks like %s", what);
}

um_description *um_describe_bytes(um_bytes program, const char *source)
{
    if (!um_present(source) || (program.size > 0 && !um_present(program.at)))
        return NULL;
    um_description *description = NULL;
    if (program.size > UM_LARGEST_PROGRAM)
        um_error_set(UM_INVALID_ARGUMENT, "it is larger than the limit of %d bytes",
                     UM_LARGEST_PROGRAM);
    else if (check_not_other(program))
        description =
            starts_with(program, "{", 1) ? um_read_pir(program) : um_read_program_desc(program);
    if (!description)
        um_error_prefix(source);
    return description;
}

um_description *um_describe_file(const char *program)
{
    um_path file;
    um_bytes bytes;
    if (!um_find_program(program, &file) || !um_read_file(file.text, UM_LARGEST_PROGRAM, &bytes))
        return NULL;
    um_description *description = um_describe_bytes(bytes, file.text);
    um_free((void *)bytes.at);
    return description;
}

/* Finding and reading a model's files. Errors name the path. */
#ifndef UM_PADDLE_FILES_H
#define UM_PADDLE_FILES_H

#include <limits.h>

#include "base/error.h"
#include "umiak/records.h"

typedef struct {
    char text[PATH_MAX];
} um_path;

bool um_path_format(um_path *path, const char *format, ...) UM_PRINTF(2);

/* Neither sets an error. Whatever exists and is no folder counts as a file. */
bool um_is_file(const char *path);
bool um_is_folder(const char *path);

/* What is left to read of an open file, or of bytes in memory. */
typedef struct {
    const char *name;
    int file; /* -1 for memory */
    const uint8_t *memory;
    size_t place, left;
} um_source;

static inline um_source um_source_of(um_bytes bytes, const char *name)
{
    return (um_source){name, .file = -1, .memory = bytes.at, .left = bytes.size};
}

/* Opens a regular file, and borrows `path`. It may be closed even if this fails. */
bool um_source_open(um_source *source, const char *path);
void um_source_close(const um_source *source);

/* Copies the bytes that lie `ahead` of its place, which the caller knows to be left. It is the
 * caller that names the source in the error. */
bool um_source_peek(const um_source *source, size_t ahead, void *to, size_t size);

/* All of a regular file of at most `limit` bytes. um_free ends `bytes->at`. */
bool um_read_file(const char *path, size_t limit, um_bytes *bytes);

/* The program file that `program` means, as for um_model_open. */
bool um_find_program(const char *program, um_path *file);

/* The length of a program file's name without ".json" or ".pdmodel". */
int um_stem_length(const char *name);

#endif

#include "gpu/source.h"

#include <stdarg.h>

enum { MOST_INCLUDES = 64 };

typedef struct {
    UM_LIST(char) text;
    const um_kernel_file *included[MOST_INCLUDES];
    int n_included;
    bool ok;
} source;

static void add_bytes(source *s, const char *bytes, size_t count)
{
    for (size_t i = 0; s->ok && i < count; i++)
        s->ok = UM_PUSH(s->text, bytes[i]);
}

UM_PRINTF(2) static void add(source *s, const char *format, ...)
{
    char line[UM_LONGEST_DEFINES + 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    add_bytes(s, line, strlen(line));
}

static const um_kernel_file *find_file(const char *name, size_t length)
{
    for (const um_kernel_file *file = um_kernel_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(file->name, name, length) == 0)
            return file;
    return NULL;
}

/* Each file comes once. Those that only the host has, the C library's among them, are left out. */
static void include(source *s, const um_kernel_file *file)
{
    for (int i = 0; i < s->n_included; i++)
        if (s->included[i] == file)
            return;
    if (!file || !(s->ok = s->ok && (s->n_included < MOST_INCLUDES ||
                                     um_invalid("a kernel includes too many files"))))
        return;
    s->included[s->n_included++] = file;
    const char *line = file->text;
    add(s, "#line 1 \"%s\"\n", file->name);
    for (int number = 1; *line; number++) {
        size_t length = strcspn(line, "\n"), directive = strlen("#include \"");
        if (length > directive && strncmp(line, "#include ", directive - 1) == 0) {
            include(s, find_file(line + directive, strcspn(line + directive, "\">")));
            add(s, "#line %d \"%s\"", number + 1, file->name);
        } else {
            add_bytes(s, line, length);
        }
        add(s, "\n");
        line += length + (line[length] != '\0');
    }
}

static void include_own(source *s, const char *stem, size_t length, const char *suffix)
{
    char name[96];
    snprintf(name, sizeof name, "gpu/kernels/%.*s%s", (int)length, stem, suffix);
    const um_kernel_file *file = find_file(name, strlen(name));
    s->ok = s->ok && (file || um_fail(UM_NOT_FOUND, "there is no file %s", name));
    include(s, file);
}

static void add_defines(source *s, const char *defines)
{
    for (size_t length; *defines; defines += length + (defines[length] != '\0')) {
        length = strcspn(defines, ";");
        size_t name = strcspn(defines, "=;"), value = name + (name < length);
        add(s, "#define %.*s %.*s\n", (int)name, defines, (int)(length - value), defines + value);
    }
}

static void add_list(source *s, const um_arg *args, int count, bool are_parameters)
{
    for (int i = 0; i < count; i++) {
        add(s, "%s", i ? ", " : "(");
        if (args[i].kind == UM_ARG_VALUE)
            add(s, "%s argument%d", are_parameters ? args[i].type : "", i);
        else
            add(s, "%s_%s(argument%d)", args[i].kind == UM_ARG_SHARED ? "SHARED" : "POINTER",
                are_parameters ? "PARAMETER" : "ARGUMENT", i);
    }
    add(s, ")");
}

const char *um_entry_name(char *text, const um_variant *variant)
{
    snprintf(text, UM_LONGEST_ENTRY, "umiak_%s", variant->function);
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '_';
    return text;
}

char *um_kernel_source(const char *prelude, const um_variant *variant)
{
    source s = {.ok = true};
    const char *function = variant->function;
    char entry[UM_LONGEST_ENTRY];
    size_t stem = strcspn(function, ".");
    include_own(&s, prelude, strlen(prelude), "");
    add_defines(&s, variant->defines);
    include_own(&s, "common", strlen("common"), ".h");
    include_own(&s, function, stem, ".cl");
    add(&s, "#line 1 \"%s\"\nENTRY void %s", function, um_entry_name(entry, variant));
    add_list(&s, variant->args, variant->count, true);
    add(&s, "\n{\n    %s", function + stem + 1);
    add_list(&s, variant->args, variant->count, false);
    add(&s, ";\n}\n");
    add_bytes(&s, "", 1);
    if (!s.ok)
        um_free(s.text.at);
    return s.ok ? s.text.at : NULL;
}

/* Printing, for people and as JSON. */
#include <stdlib.h>

#include "cli/cli.h"

static int by_type(const void *a, const void *b)
{
    return strcmp(((const tally *)a)->type, ((const tally *)b)->type);
}

static int largest_first(const void *a, const void *b)
{
    const tally *x = a, *y = b;
    return x->seconds != y->seconds ? (x->seconds > y->seconds ? -1 : 1)
           : x->count != y->count   ? (x->count > y->count ? -1 : 1)
                                    : by_type(a, b);
}

void merge_tallies(tally_list *tallies)
{
    if (tallies->count == 0)
        return;
    qsort(tallies->at, (size_t)tallies->count, sizeof(tally), by_type);
    tally *last = tallies->at;
    for (const tally *next = last + 1; next < tallies->at + tallies->count; next++) {
        if (by_type(last, next) != 0) {
            *++last = *next;
        } else {
            last->count += next->count;
            last->seconds += next->seconds;
        }
    }
    tallies->count = (int)(last - tallies->at) + 1;
    qsort(tallies->at, (size_t)tallies->count, sizeof(tally), largest_first);
}

/* The size of the UTF-8 character at `text`; 0 if that is a control character, or none. */
static int printable_size(const char *text)
{
    const uint8_t *at = (const uint8_t *)text;
    if (*at < 0x80)
        return *at >= ' ' && *at != 0x7F;
    int size = *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : 2;
    uint32_t code = *at & (0xFFU >> (size + 1));
    for (int i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    static const uint32_t least[] = {[2] = 0xA0, 0x800, 0x10000};
    bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return *at >= 0xC0 && *at < 0xF8 && code >= least[size] && code <= 0x10FFFF && !is_surrogate
               ? size
               : 0;
}

void print_quoted(const char *text)
{
    putchar('"');
    for (int size; *text; text += size ? size : 1) {
        if (!(size = printable_size(text)))
            printf("\\u%04x", (uint8_t)*text);
        else
            printf("%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", size, text);
    }
    putchar('"');
}

void print_plain(FILE *to, const char *text)
{
    for (int size; *text; text += size ? size : 1) {
        size = printable_size(text);
        fprintf(to, "%.*s", size ? size : 1, size ? text : "?");
    }
}

void print_tensor(const char *name, const um_meta *meta, int lod_levels, bool json)
{
    if (json) {
        printf("\"name\": ");
        print_quoted(name);
    } else {
        print_plain(stdout, name);
    }
    printf(json ? ", \"dtype\": \"%s\", \"shape\": [" : ": %s [", um_dtype_name(meta->dtype));
    for (int axis = 0; axis < meta->shape.rank; axis++)
        printf("%s%" PRId64, axis ? ", " : "", meta->shape.dims[axis]);
    putchar(']');
    if (json || lod_levels)
        printf(json ? ", \"lod_levels\": %d" : ", LoD levels: %d", lod_levels);
}

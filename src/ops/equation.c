#include "ops/equation.h"

enum { END = -1, ELLIPSIS = -2 };

typedef struct {
    um_ints text;
    int64_t next;
} reader;

static int64_t peek(reader *r)
{
    while (r->next < r->text.count && r->text.at[r->next] == ' ')
        r->next++;
    return r->next < r->text.count ? r->text.at[r->next] : END;
}

static bool accept(reader *r, const char *word)
{
    reader ahead = *r;
    for (; *word; word++, ahead.next++)
        if (peek(&ahead) != *word)
            return false;
    *r = ahead;
    return true;
}

static bool refuse_character(const reader *r)
{
    return um_invalid("character %" PRId64 " of the equation is out of place", r->next + 1);
}

/* The next letter's label, ELLIPSIS, or END at anything else. */
static int next_label(reader *r)
{
    int64_t c = peek(r);
    bool is_upper = c >= 'A' && c <= 'Z';
    if (!is_upper && (c < 'a' || c > 'z'))
        return accept(r, "...") ? ELLIPSIS : END;
    r->next++;
    return UM_MAX_RANK + 2 * (int)(c - (is_upper ? 'A' : 'a')) + is_upper;
}

static um_text name_of(int label)
{
    int letter = label - UM_MAX_RANK;
    return letter < 0 ? (um_text){"..."}
                      : (um_text){{(char)((letter % 2 ? 'A' : 'a') + letter / 2)}};
}

static bool append(um_labels *labels, int label)
{
    if (labels->count == UM_MAX_RANK)
        return um_invalid("a term of the equation has more than %d axes", UM_MAX_RANK);
    labels->at[labels->count++] = (int8_t)label;
    return true;
}

/* Reads a term whose "..." stands for `hidden` axes. */
static bool read_term(reader *r, int hidden, um_labels *labels)
{
    labels->count = 0;
    bool ok = true, has_ellipsis = false;
    for (int label; ok && (label = next_label(r)) != END;) {
        if (label != ELLIPSIS) {
            ok = append(labels, label);
            continue;
        }
        ok = !has_ellipsis || um_invalid("a term of the equation has '...' twice");
        has_ellipsis = true;
        for (label = UM_MAX_RANK - hidden; ok && label < UM_MAX_RANK; label++)
            ok = append(labels, label);
    }
    int64_t c = peek(r);
    return ok && (c == END || c == ',' || c == '-' || refuse_character(r));
}

/* A first reading counts the letters, which leaves the other axes to "...". */
static bool read_operand(reader *r, const um_tensor *x, int index, um_labels *labels)
{
    reader first = *r;
    return read_term(&first, 0, labels) &&
           read_term(r, (int)um_most(x->shape.rank - labels->count, 0), labels) &&
           (labels->count == x->shape.rank ||
            um_invalid("operand %d has the shape %s, but %d labels", index, UM_SHAPE_TEXT(x->shape),
                       labels->count));
}

static bool note_sizes(um_equation *equation, const um_labels *labels, const um_shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t *size = &equation->sizes[labels->at[axis]], dim = shape->dims[axis];
        bool fits = *size == 1 || dim == 1 || um_dims_agree(*size, dim);
        for (int before = 0; before < axis; before++) /* a diagonal does not broadcast */
            if (labels->at[before] == labels->at[axis] && !um_dims_agree(shape->dims[before], dim))
                fits = false;
        if (!fits)
            return um_invalid("the label '%s' has two sizes, one of them in the shape %s",
                              name_of(labels->at[axis]).text, UM_SHAPE_TEXT(*shape));
        if (dim != 1 && (*size == 1 || *size == UM_UNKNOWN))
            *size = dim;
    }
    return true;
}

static bool read_result(reader *r, const int *uses, um_labels *result)
{
    result->count = 0;
    if (peek(r) == END) {
        for (int label = 0; label < UM_LABELS; label++)
            if ((label < UM_MAX_RANK ? uses[label] > 0 : uses[label] == 1) &&
                !append(result, label))
                return false;
        return true;
    }
    int hidden = 0;
    for (int label = 0; label < UM_MAX_RANK; label++)
        hidden += uses[label] > 0;
    if (!accept(r, "->"))
        return refuse_character(r);
    if (!read_term(r, hidden, result))
        return false;
    for (int axis = 0; axis < result->count; axis++)
        if (!uses[result->at[axis]])
            return um_invalid("no operand has the label '%s'", name_of(result->at[axis]).text);
    return peek(r) == END || refuse_character(r);
}

bool um_read_equation(um_ints text, um_tensor *const *operands, int count, um_labels *labels,
                      um_equation *equation)
{
    int64_t terms = 1;
    for (int64_t i = 0; i < text.count; i++) {
        if (text.at[i] <= 0)
            return um_invalid("the equation is text, and must be known when the program is built");
        terms += text.at[i] == ',';
    }
    if (terms != count)
        return um_invalid("the equation has %" PRId64 " terms for %d operands", terms, count);
    for (int label = 0; label < UM_LABELS; label++)
        equation->sizes[label] = 1;
    reader r = {text, 0};
    int uses[UM_LABELS] = {0};
    for (int i = 0; i < count; i++) {
        if (i > 0 && !accept(&r, ","))
            return refuse_character(&r);
        if (!read_operand(&r, operands[i], i, &labels[i]) ||
            !note_sizes(equation, &labels[i], &operands[i]->shape))
            return false;
        for (int axis = 0; axis < labels[i].count; axis++)
            uses[labels[i].at[axis]]++;
    }
    return read_result(&r, uses, &equation->result);
}

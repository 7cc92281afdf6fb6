/* A record is a version, a heading and a body, with no padding:
 *
 *     version   u32 0
 *     heading   dense: u64 levels, and for each its size in bytes as u64, then its u64 offsets
 *               row-sparse: u64 count, that many i64 row ids, i64 height
 *     body      u32 0, i32 size, a TensorDesc of that size, the elements in row-major order
 */
#include "paddle/records.h"

#include <string.h>

#include "paddle/desc.h"

/* ---- Reading ---- */

static bool take(um_source *from, size_t size, const char *what, void *to)
{
    if (!um_check_left(from->left, size, 1, what) || !um_source_peek(from, 0, to, size))
        return false;
    from->place += size;
    from->left -= size;
    return true;
}

static bool take_version(um_source *from)
{
    uint32_t version;
    return take(from, sizeof version, "a version", &version) &&
           (version == 0 ||
            um_invalid("it is not a tensor record: the version is %" PRIu32 ", not 0", version));
}

static um_tensor *take_elements(um_source *from, const um_meta *meta, const char *what)
{
    size_t count = (size_t)um_span(&meta->shape, 0, meta->shape.rank),
           width = um_dtype_size(meta->dtype);
    if (!um_check_left(from->left, count, width, what))
        return NULL;
    um_tensor *tensor = um_framed(um_tensor_new(&um_cpu, meta));
    if (!tensor || !take(from, count * width, what, um_data(tensor)))
        return NULL;
    uint8_t *bytes = um_data(tensor);
    for (size_t i = 0; meta->dtype == UM_BOOL && i < count; i++)
        bytes[i] = bytes[i] != 0; /* any other byte would be undefined as a bool */
    return tensor;
}

static um_tensor *take_integers(um_source *from, uint64_t count, const char *what)
{
    if (!um_check_left(from->left, count, sizeof(int64_t), what))
        return NULL;
    return take_elements(from, &(um_meta){UM_INT64, {1, {(int64_t)count}}, NULL}, what);
}

static bool take_level(um_source *from, um_ints *offsets)
{
    uint64_t size;
    if (!take(from, sizeof size, "the LoD", &size))
        return false;
    if (size % sizeof(int64_t) != 0)
        return um_invalid("a level of the LoD cannot have %" PRIu64 " bytes", size);
    const um_tensor *level = take_integers(from, size / sizeof(int64_t), "the LoD");
    if (level)
        *offsets = (um_ints){um_data(level), level->numel};
    return level != NULL;
}

static bool take_description(um_source *from, um_meta *meta)
{
    const char *what = "the description";
    uint32_t size;
    if (!take(from, sizeof size, what, &size) || !um_check_left(from->left, size, 1, what))
        return false;
    uint8_t *at = um_alloc(size);
    bool ok =
        at && take(from, size, what, at) && um_read_tensor_desc((um_bytes){at, size}, false, meta);
    um_free(at);
    return ok;
}

static um_tensor *take_body(um_source *from)
{
    um_meta meta = {0};
    bool ok = take_version(from) && take_description(from, &meta);
    return ok ? take_elements(from, &meta, "the elements") : NULL;
}

static bool attach_lod(um_tensor *fresh, const um_ints *levels, int count)
{
    if (count > 0 && fresh->shape.rank == 0)
        return um_invalid("a 0-d tensor has no rows for a LoD to cut");
    for (int i = 0; i < count; i++) {
        int64_t items = i + 1 < count ? um_most(levels[i + 1].count - 1, 0) : fresh->shape.dims[0];
        if (!um_check_offsets(levels[i], items)) {
            um_error_prefix("its LoD");
            return false;
        }
    }
    return count == 0 || um_lod_new(&fresh->is.lod, levels, count, false, fresh->shape.dims[0]);
}

static bool take_dense(um_source *from, um_tensor **tensor)
{
    uint64_t count;
    um_ints levels[UM_MAX_LOD_LEVELS];
    if (!take_version(from) || !take(from, sizeof count, "the LoD", &count))
        return false;
    if (count > UM_MAX_LOD_LEVELS)
        return um_invalid("a LoD cannot have %" PRIu64 " levels", count);
    for (uint64_t i = 0; i < count; i++)
        if (!take_level(from, &levels[i]))
            return false;
    return (*tensor = take_body(from)) && attach_lod(*tensor, levels, (int)count);
}

static bool check_row_ids(const um_tensor *ids, const um_tensor *rows, int64_t height)
{
    if (rows->shape.rank == 0 || rows->shape.dims[0] != ids->numel)
        return um_invalid("%" PRId64 " row ids do not fit the shape %s", ids->numel,
                          UM_SHAPE_TEXT(rows->shape));
    const int64_t *at = um_data(ids);
    for (int64_t i = 0; i < ids->numel; i++)
        if (at[i] < 0 || at[i] >= height)
            return um_invalid("there is no row %" PRId64 " among %" PRId64, at[i], height);
    return height >= 0 || um_invalid("the height cannot be %" PRId64, height);
}

/* Nothing marks a record as row-sparse, but only then does a body begin after `count` ids and a
 * height. The one dense record that looks the same is an empty batch, whose "height" is 0. */
static bool is_sparse(const um_source *file)
{
    uint64_t count;
    struct {
        uint64_t height;
        uint32_t version, size;
    } next;
    size_t ids_start = 4 + sizeof count;
    return file->left >= ids_start + sizeof next && um_source_peek(file, 4, &count, sizeof count) &&
           count <= (file->left - ids_start - sizeof next) / sizeof(int64_t) &&
           um_source_peek(file, ids_start + count * sizeof(int64_t), &next, sizeof next) &&
           next.version == 0 && next.size != 0 && (count == 0 || next.height != 0);
}

static bool take_sparse(um_source *from, um_tensor **tensor)
{
    uint64_t count, height;
    um_tensor *ids, *rows;
    if (!take_version(from) || !take(from, sizeof count, "the row ids", &count) ||
        !(ids = take_integers(from, count, "the row ids")) ||
        !take(from, sizeof height, "the height", &height) || !(rows = take_body(from)) ||
        !check_row_ids(ids, rows, (int64_t)height))
        return false;
    um_meta meta = um_meta_of(rows);
    meta.shape.dims[0] = (int64_t)height;
    return (*tensor = um_framed(um_tensor_sparse(&meta, ids, rows)));
}

/* Paddle's quantiser saves a weight's levels as int8, and leaves it declared as float32. */
static um_tensor *widened(const um_tensor *levels)
{
    um_meta meta = {UM_FLOAT32, levels->shape, levels->is.lod};
    um_tensor *wide = um_framed(um_tensor_new(&um_cpu, &meta));
    for (int64_t i = 0; wide && i < wide->numel; i++)
        ((float *)um_data(wide))[i] = ((const int8_t *)um_data(levels))[i];
    return wide;
}

static bool fit(um_tensor **tensor, const um_tensor *like)
{
    const um_tensor *found = *tensor;
    if (!like || (found->dtype == like->dtype && um_shapes_agree(&found->shape, &like->shape)))
        return true;
    if (found->dtype == UM_INT8 && like->dtype == UM_FLOAT32 && !found->is.rows &&
        um_shapes_agree(&found->shape, &like->shape))
        return (*tensor = widened(found));
    if (found->dtype == like->dtype && found->numel == 1 && like->numel == 1 && !found->is.rows &&
        found->shape.rank + like->shape.rank == 1)
        return (*tensor = um_from_data(like->dtype, um_dims(&like->shape), um_data(found)));
    return um_fail(UM_PRECONDITION_NOT_MET, "it is saved as %s %s, but declared as %s %s",
                   um_dtype_name(found->dtype), UM_SHAPE_TEXT(found->shape),
                   um_dtype_name(like->dtype), UM_SHAPE_TEXT(like->shape));
}

/* Refuses the files that are most often taken for weights, by what they are. */
static bool check_not_other(const um_source *file)
{
    static const struct {
        const char *start, *what;
    } others[] = {
        {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the data"},
        {"\x80", "a pickle, such as paddle.load reads"},
        {"\x0A", "a program"},
        {"{", "JSON"},
        {"<", "a web page"},
    };
    char start[32] = {0};
    if (!um_source_peek(file, 0, start, file->left < sizeof start ? file->left : sizeof start))
        return false;
    for (int i = 0; i < UM_COUNT(others); i++)
        if (strncmp(start, others[i].start, strlen(others[i].start)) == 0)
            return um_invalid("it is not a tensor record, but looks like %s", others[i].what);
    return true;
}

static bool take_all(um_source *file, const um_record *expected, int count, um_tensor **tensors)
{
    if (!check_not_other(file))
        return false;
    bool (*take_record)(um_source *, um_tensor **) =
        count == 1 && is_sparse(file) ? take_sparse : take_dense;
    for (int i = 0; i < count; i++) {
        if (file->left == 0)
            return i == 0 ? um_invalid("it is empty")
                          : um_invalid("it ends after %d of %d records", i, count);
        if (!take_record(file, &tensors[i]) || !fit(&tensors[i], expected[i].like)) {
            if (expected[i].name)
                um_error_prefix(expected[i].name);
            return false;
        }
    }
    return file->left == 0 ||
           um_invalid(
               "it goes on after record %d, by %zu bytes. A combined file is loaded with all "
               "the variables that it was saved with",
               count, file->left);
}

bool um_records_take(um_source *from, const um_record *expected, int count, um_tensor **tensors)
{
    bool ok = take_all(from, expected, count, tensors);
    if (!ok)
        um_error_prefix(from->name);
    return ok;
}

bool um_records_read(um_bytes file, const char *source, const um_record *expected, int count,
                     um_tensor **tensors)
{
    if (!um_present(source) || (file.size > 0 && !um_present(file.at)) ||
        !um_list_present(expected, count) || !um_list_present(tensors, count))
        return false;
    um_source from = um_source_of(file, source);
    return um_records_take(&from, expected, count, tensors);
}

/* ---- Writing ---- */

static bool put_elements(um_writer *to, const um_tensor *tensor)
{
    size_t size = (size_t)tensor->numel * um_dtype_size(tensor->dtype);
    void *room = um_put_room(to, size);
    return !room || um_read((um_tensor *)tensor, room, size);
}

static bool put_body(um_writer *to, const um_tensor *tensor)
{
    um_writer measured = {0};
    um_put_tensor_desc(&measured, tensor->dtype, &tensor->shape);
    um_put_fixed(to, 4, 0);
    um_put_fixed(to, 4, measured.size);
    um_put_tensor_desc(to, tensor->dtype, &tensor->shape);
    return put_elements(to, tensor);
}

static bool put_record(um_writer *to, const um_tensor *tensor)
{
    if (!um_present(tensor))
        return false;
    if (um_is_symbolic(tensor))
        return um_fail(UM_PRECONDITION_NOT_MET, "a symbolic tensor has no value to save");
    um_put_fixed(to, 4, 0);
    if (tensor->is.rows) {
        um_put_fixed(to, 8, (uint64_t)tensor->is.row_ids->numel);
        bool ok = put_elements(to, tensor->is.row_ids);
        um_put_fixed(to, 8, (uint64_t)tensor->shape.dims[0]);
        return ok && put_body(to, tensor->is.rows);
    }
    um_put_fixed(to, 8, (uint64_t)um_lod_levels(tensor));
    for (int level = 0; level < um_lod_levels(tensor); level++) {
        um_ints offsets = um_lod_offsets(tensor, level);
        size_t size = (size_t)offsets.count * sizeof *offsets.at;
        um_put_fixed(to, 8, size);
        um_put(to, offsets.at, size);
    }
    return put_body(to, tensor);
}

size_t um_record_size(const um_tensor *tensor)
{
    um_writer measured = {0};
    return put_record(&measured, tensor) ? measured.size : 0;
}

bool um_record_write(um_tensor *tensor, void *data, size_t bytes)
{
    size_t size = um_record_size(tensor);
    if (size == 0 || !um_present(data))
        return false;
    if (bytes != size)
        return um_invalid("the record has %zu bytes, not %zu", size, bytes);
    return put_record(&(um_writer){.at = data}, tensor);
}

bool um_record_check_name(const char *name)
{
    if (!um_present(name))
        return false;
    bool is_inside = name[0] != '/';
    for (const char *part = name; is_inside; part++) {
        size_t size = strcspn(part, "/");
        bool is_dots = strspn(part, ".") == size, is_last = part[size] == '\0';
        is_inside = !is_dots || size > 2 || (size < 2 && !is_last); /* "" and "." are folders */
        if (is_inside && is_last)
            return true;
        part += size;
    }
    return um_invalid("the name '%s' is not that of a file inside the model's folder", name);
}

/* Paddle's tensor records: their bytes, round trips, and files that are cut short or altered. */
#include "exhaust.h"

typedef struct {
    uint8_t at[1024];
    size_t size;
} file;

static bool append(file *to, um_tensor *tensor)
{
    size_t size = um_record_size(tensor);
    bool ok = size > 0 && to->size + size <= sizeof to->at &&
              um_record_write(tensor, to->at + to->size, size);
    to->size += ok ? size : 0;
    return ok;
}

static file saved(um_tensor *tensor)
{
    file result = {0};
    CHECK(append(&result, tensor));
    return result;
}

/* From a block of just that size and at an odd address, so that the sanitizers see any slip. */
static um_tensor *loaded_as(file from, const um_record *expected, int count)
{
    um_tensor *tensors[3];
    uint8_t *block = malloc(from.size + 1);
    bool ok =
        block && memcpy(block + 1, from.at, from.size) &&
        um_records_read((um_bytes){block + 1, from.size}, "weights", expected, count, tensors);
    free(block);
    return ok ? tensors[count - 1] : NULL;
}

static um_tensor *loaded(file from)
{
    return loaded_as(from, &(um_record){0}, 1);
}

static bool same_bytes(file a, file b)
{
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

static file with_byte(file original, size_t place, int value)
{
    original.at[place] = (uint8_t)value;
    return original;
}

static um_tensor *nested(void)
{
    return um_ragged(ramp(UM_INTS(3, 2)), (um_ints[]){UM_INTS(2, 1), UM_INTS(2, 0, 1)}, 2);
}

/* Rows 3, 0 and 3 of five. */
static um_tensor *sparse(void)
{
    um_tensor *table = leaf(ramp(UM_INTS(5, 2)));
    return gradient(total(um_embedding(INDICES(3, 0, 3), table, -1, true)), table, 0);
}

/* float32 [1], holding 2. */
static const file plain = {{[16] = 4, [20] = 0x08, 5, 0x10, 1, 0, 0, 0, 0x40}, 28};

static void test_the_layout(void)
{
    CHECK(same_bytes(saved(um_cast(VECTOR(2), UM_FLOAT32)), plain));
    CHECK_VALUES(loaded(plain), 2);

    /* Dims that are packed and come first, and fields of each wire type that mean nothing here. */
    file loose = {{[16] = 24,
                   [20] = 0x12,
                   2,
                   1,
                   2,
                   0x18,
                   7,
                   0x25,
                   [31] = 0x29,
                   [40] = 0x32,
                   0,
                   0x08,
                   20,
                   8,
                   9},
                  46};
    CHECK(has_shape(loaded(loose), UM_INTS(1, 2)));
    CHECK_VALUES(loaded(loose), 8, 9);
}

static void test_round_trips(void)
{
    for (int dtype = 0; dtype < UM_DTYPE_COUNT; dtype++) {
        um_tensor *x = um_transpose(um_cast(ramp(UM_INTS(2, 3)), (um_dtype)dtype), UM_INTS(1, 0));
        um_tensor *back = loaded(saved(x));
        CHECK(close_to(back, x, 0) && um_dtype_of(back) == um_dtype_of(x));
    }
    CHECK(has_shape(loaded(saved(ramp(UM_NO_INTS))), UM_NO_INTS));
    CHECK(has_shape(loaded(saved(ramp(UM_INTS(300, 0)))), UM_INTS(300, 0)));

    um_tensor *ragged = loaded(saved(nested()));
    CHECK(ragged && same_ints(um_lod_offsets(ragged, 0), UM_INTS(0, 2, 3)) &&
          same_ints(um_lod_offsets(ragged, 1), UM_INTS(0, 2, 2, 3)));

    um_tensor *no_sequences = loaded(saved(um_ragged(ramp(UM_INTS(0, 2)), &UM_NO_INTS, 1)));
    CHECK(no_sequences && um_lod_levels(no_sequences) == 1);

    file rows = saved(sparse());
    CHECK(rows.at[4] == 3 && rows.at[12] == 3 && rows.at[36] == 5);
    CHECK(same_bytes(saved(loaded(rows)), rows));
    CHECK_VALUES(um_to_dense(loaded(rows)), 1, 1, 0, 0, 0, 0, 2, 2, 0, 0);
}

#define CHECK_REFUSED(from, text) CHECK_FAILS(loaded(from), UM_INVALID_ARGUMENT, text)

static void test_each_damage_is_named(void)
{
    file longer = plain, pointer = {"version https://git-lfs.github.com/spec/v1\n", 43};
    longer.size++;
    CHECK_REFUSED(longer, "weights: it goes on after record 1, by 1 bytes");
    CHECK_REFUSED(pointer, "Git LFS");
    CHECK_REFUSED(with_byte(plain, 0, 1), "the version is 1");
    CHECK_REFUSED(with_byte(plain, 11, 0x80), "levels");
    CHECK_REFUSED(with_byte(plain, 19, 0xFF), "cut short in the description");
    CHECK_REFUSED(with_byte(plain, 20, 0x0B), "wire type 3");
    CHECK_REFUSED(with_byte(plain, 20, 0x18), "no dtype");
    CHECK_REFUSED(with_byte(plain, 21, 36), "VarType 36");
    CHECK_REFUSED(with_byte(plain, 23, 2), "cut short in the elements, with 4 of 8 bytes");
    CHECK_REFUSED(with_byte(saved(nested()), 12, 23), "cannot have 23 bytes");
    CHECK_REFUSED(with_byte(saved(nested()), 28, 4), "its LoD");
    CHECK_REFUSED(with_byte(saved(sparse()), 12, 5), "no row 5 among 5");

    /* A shape of 2^56 elements is refused for want of bytes, before any memory is asked for. */
    file huge = {{[16] = 12, [20] = 0x08, 5, 0x10, 128, 128, 128, 128, 128, 128, 128, 128, 1}, 32};
    CHECK_REFUSED(huge, "cut short in the elements");
    CHECK_REFUSED(with_byte(huge, 31, 0x7F), "overflows");
}

static void test_declarations(void)
{
    um_tensor *one = um_cast(ramp(UM_NO_INTS), UM_FLOAT32);
    CHECK(has_shape(loaded_as(plain, &(um_record){"w", one}, 1), UM_NO_INTS));
    CHECK_FAILS(loaded_as(plain, &(um_record){"w", VECTOR(1)}, 1), UM_PRECONDITION_NOT_MET,
                "weights: w: it is saved as float32 [1], but declared as float64 [1]");
    um_tensor *levels = um_cast(VECTOR(-128, 5), UM_FLOAT32);
    um_tensor *wide = loaded_as(saved(um_cast(levels, UM_INT8)), &(um_record){"w", levels}, 1);
    double sum;
    CHECK(um_item(um_sum(wide, UM_NO_INTS, false), &sum) && sum == -123);
    CHECK(wide && um_dtype_of(wide) == UM_FLOAT32);
    CHECK_FAILS(loaded_as(saved(nested()), &(um_record){"w", ramp(UM_INTS(2, 3))}, 1),
                UM_PRECONDITION_NOT_MET, "[3, 2]");
    CHECK_FAILS(loaded_as(plain, (um_record[2]){0}, 2), UM_INVALID_ARGUMENT, "after 1 of 2");
    CHECK_FAILS(um_record_write(one, (char[8]){0}, 8), UM_INVALID_ARGUMENT, "not 8");
    CHECK_FAILS(um_record_size(NULL), UM_INVALID_ARGUMENT, "NULL");
}

static void test_names(void)
{
    const char *inside[] = {"w", "a/b.w_0", "..w", "...", "./a//w", "@LR_DECAY_COUNTER@"};
    const char *outside[] = {"", "/w", "..", "../w", "a/../../w", "a/..", ".", "a/"};
    for (int i = 0; i < COUNT(inside); i++)
        CHECK(um_record_check_name(inside[i]));
    for (int i = 0; i < COUNT(outside); i++)
        CHECK_FAILS(um_record_check_name(outside[i]), UM_INVALID_ARGUMENT, "folder");
}

static size_t largest;

static bool note_size(size_t bytes)
{
    largest = bytes > largest ? bytes : largest;
    return true;
}

/* An altered file is refused as such, or gives a tensor that is sound enough to save and load. */
static void try_altered(file altered, int count)
{
    um_frame frame = um_frame_open();
    um_tensor *tensor = loaded_as(altered, (um_record[3]){0}, count);
    CHECK(tensor ? loaded(saved(tensor)) != NULL : error_is(UM_INVALID_ARGUMENT, "weights: "));
    um_frame_close(frame);
}

static void test_cuts_and_alterations(file sound, int count)
{
    static const int values[] = {0, 1, 2, 8, 0x10, 0x12, 0x7F, 0x80, 0xFF};
    um_set_allocation_hook(note_size);
    CHECK(loaded_as(sound, (um_record[3]){0}, count));
    uint32_t random = 1;
    for (size_t place = 0; place < sound.size; place++) {
        file cut = sound;
        cut.size = place;
        RUN(CHECK_FAILS(loaded_as(cut, (um_record[3]){0}, count), UM_INVALID_ARGUMENT,
                        "weights: "));
        for (int i = 0; i < COUNT(values); i++) {
            file altered = with_byte(sound, place, values[i]);
            try_altered(altered, count);
            random = random * 1664525 + 1013904223;
            try_altered(with_byte(altered, (random >> 8) % sound.size, (int)(random >> 24)), count);
        }
    }
    um_set_allocation_hook(NULL);
    CHECK(largest < 2 * sizeof sound.at);
}

static file combined(void)
{
    file all = plain;
    CHECK(append(&all, nested()) && append(&all, INDICES(1, 2)));
    return all;
}

static um_tensor *save_and_load(void)
{
    file all = {0}, rows = {0};
    bool ok = append(&all, um_transpose(ramp(UM_INTS(2, 3)), UM_INTS(1, 0))) &&
              append(&all, nested()) && append(&rows, sparse());
    um_tensor *ragged = ok ? loaded_as(all, (um_record[2]){0}, 2) : NULL;
    return ragged ? um_add(total(loaded(rows)), total(ragged)) : NULL;
}

int main(void)
{
    RUN(test_the_layout());
    RUN(test_round_trips());
    RUN(test_each_damage_is_named());
    RUN(test_declarations());
    RUN(test_names());
    RUN(test_cuts_and_alterations(saved(nested()), 1));
    RUN(test_cuts_and_alterations(saved(sparse()), 1));
    RUN(test_cuts_and_alterations(combined(), 3));
    RUN(fail_each_allocation(save_and_load));
    return failures != 0;
}

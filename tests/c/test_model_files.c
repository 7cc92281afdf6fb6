/* Finding a model's files in each layout, and naming the one that is wrong. */
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encode.h"

static message program, first, second, both;

/* A program that gives the difference of two weights. */
static message difference(const char *name)
{
    message block = {0};
    char inputs[64];
    snprintf(inputs, sizeof inputs, "X=a Y=%s", name);
    var(&block, name, DENSE, UM_FLOAT64, UM_INTS(2), PERSISTABLE);
    var(&block, "a", DENSE, UM_FLOAT64, UM_INTS(2), PERSISTABLE);
    op(&block, "elementwise_sub", inputs, "Out=y", "");
    op(&block, "fetch", "X=y", "Out=fetch", "col=i0");
    return program_of(&block, 1, 0);
}

static void save(const char *path, um_bytes bytes)
{
    FILE *file = fopen(path, "wb");
    if (!CHECK(file))
        return;
    CHECK(fwrite(bytes.at, 1, bytes.size, file) == bytes.size);
    CHECK(fclose(file) == 0);
}

static void save_text(const char *path, const char *text)
{
    save(path, (um_bytes){(const uint8_t *)text, strlen(text)});
}

static bool works(const char *path, const char *parameters)
{
    um_model *model = um_model_open(path, parameters);
    um_tensor *y;
    bool ok = um_model_run(model, NULL, &y) && close_to(y, VECTOR(4, 5), 0);
    um_model_close(model);
    return ok;
}

static void test_a_file_for_each_weight(void)
{
    CHECK(mkdir("old", 0700) == 0 && mkdir("old/layer", 0700) == 0);
    CHECK_FAILS(works("old", NULL), UM_NOT_FOUND, "old: the folder holds no");
    save("old/__model__", bytes_of(&program));
    save("old/a", bytes_of(&first));
    CHECK_FAILS(works("old", NULL), UM_NOT_FOUND, "old/layer/b: there is no such file");
    save("old/layer/b", bytes_of(&second));
    CHECK(works("old", NULL) && works("old/", "") && works("old/__model__", "old"));
    save("old/a", bytes_of(&both));
    CHECK_FAILS(works("old", NULL), UM_INVALID_ARGUMENT, "old/a: it goes on after record 1");
    save("old/__params__", bytes_of(&both));
    CHECK(works("old", NULL));
}

static void test_names_stay_in_the_folder(void)
{
    message leaves = difference("z/../../b"), absolute = difference("/b");
    CHECK(mkdir("sly", 0700) == 0 && mkdir("sly/z", 0700) == 0);
    save("sly/a", bytes_of(&first));
    save("b", bytes_of(&second));
    save("sly/__model__", bytes_of(&leaves));
    CHECK_FAILS(works("sly", NULL), UM_INVALID_ARGUMENT, "sly: the name 'z/../../b' is not");
    save("sly/__model__", bytes_of(&absolute));
    CHECK_FAILS(works("sly", NULL), UM_INVALID_ARGUMENT, "inside the model's folder");
}

static void test_prefixes(void)
{
    CHECK(mkdir("new", 0700) == 0);
    CHECK_FAILS(works("new/net", NULL), UM_NOT_FOUND, "new/net: there is no such file");
    save("new/net.pdmodel", bytes_of(&program));
    save_text("new/config.json", "{}");
    CHECK_FAILS(works("new", NULL), UM_NOT_FOUND, "new/net.pdiparams: there is no such file");
    save("new/net.pdiparams", bytes_of(&both));
    CHECK(works("new", NULL) && works("new/net", NULL) && works("new/net.pdmodel", NULL));
    save("new/other.pdmodel", bytes_of(&program));
    CHECK_FAILS(works("new", NULL), UM_INVALID_ARGUMENT, "new: it holds several models");
    CHECK(works("new/other", "new/net.pdiparams"));
}

static void test_files_that_are_something_else(void)
{
    message others = {0};
    put_record(&others, VECTOR(1, 2, 3));
    save("net", bytes_of(&program));
    save("weights", bytes_of(&both));
    save("others", bytes_of(&others));
    save_text("pointer", "version https://git-lfs.github.com/spec/v1\n");
    save_text("empty", "");
    CHECK(works("net", "weights") && mkfifo("pipe", 0600) == 0);
    CHECK_FAILS(works("net", "others"), UM_PRECONDITION_NOT_MET, "others: a: it is saved as");
    CHECK_FAILS(works("net", "net"), UM_INVALID_ARGUMENT, "net: a: it is not a tensor record");
    CHECK_FAILS(works("weights", "weights"), UM_INVALID_ARGUMENT, "looks like a file of weights");
    CHECK_FAILS(works("pointer", "weights"), UM_INVALID_ARGUMENT, "Git LFS");
    CHECK_FAILS(works("net", "pointer"), UM_INVALID_ARGUMENT, "Git LFS");
    CHECK_FAILS(works("empty", "weights"), UM_INVALID_ARGUMENT, "empty: it is empty");
    CHECK_FAILS(works("pipe", "weights"), UM_INVALID_ARGUMENT, "pipe: it is a pipe");
    CHECK_FAILS(works("net", "pipe"), UM_INVALID_ARGUMENT, "pipe: it is a pipe");
    CHECK(truncate("empty", (off_t)1 << 31) == 0);
    CHECK_FAILS(works("empty", "weights"), UM_INVALID_ARGUMENT, "larger than the limit");
    CHECK(mkdir("a", 0700) == 0);
    CHECK_FAILS(works("net", "."), UM_INVALID_ARGUMENT, "./a: it is a folder");
}

static void test_a_model_without_weights(void)
{
    message empty = program_of(&(message){0}, 1, 0);
    save("bare.pdmodel", bytes_of(&empty));
    um_model *model = um_model_open("bare", "bare.pdiparams");
    CHECK(model);
    um_model_close(model);
    save("bare.pdiparams", bytes_of(&both));
    CHECK_FAILS(um_model_open("bare", "bare.pdiparams"), UM_PRECONDITION_NOT_MET, "has no weights");
}

static void make_files(void)
{
    program = difference("layer/b");
    put_record(&first, VECTOR(5, 7));
    put_record(&second, VECTOR(1, 2));
    both = first;
    put(&both, second.at, second.size);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/umiak-model-XXXXXX";
    if (!CHECK(mkdtemp(folder) && chdir(folder) == 0))
        return 1;
    RUN(make_files());
    RUN(test_a_file_for_each_weight());
    RUN(test_names_stay_in_the_folder());
    RUN(test_prefixes());
    RUN(test_files_that_are_something_else());
    RUN(test_a_model_without_weights());
    CHECK(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return failures != 0;
}

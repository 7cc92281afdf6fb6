/* A cached kernel is one file: its image and then a checksum. The file's name is a hash of the
 * compiler and the source, and a second such hash seeds the checksum. So an entry that is damaged,
 * or that only shares a name, is compiled again. A cache that cannot be used is no error. */
#include "gpu/compile.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/hash.h"

enum { LARGEST_ENTRY = 256 << 20 };

#define FORMAT_PATH(path, ...) ((size_t)snprintf(path, PATH_MAX, __VA_ARGS__) < PATH_MAX)

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool find_cache(const um_gpu *gpu, char *folder)
{
    const char *chosen = variable("UMIAK_KERNEL_CACHE");
    const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (chosen)
        return strcmp(chosen, "off") != 0 && FORMAT_PATH(folder, "%s", chosen);
    return !gpu->has_own_cache &&
           (caches ? FORMAT_PATH(folder, "%s/umiak/kernels", caches)
                   : home && FORMAT_PATH(folder, "%s/.cache/umiak/kernels", home));
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* Other processes see all of the file or none of it. */
static void write_whole(const char *path, const void *bytes, size_t size, const uint64_t *checksum)
{
    char partial[PATH_MAX];
    if (!FORMAT_PATH(partial, "%s.XXXXXX", path))
        return;
    make_parents(partial);
    int descriptor = mkstemp(partial);
    if (descriptor < 0)
        return;
    bool ok = write(descriptor, bytes, size) == (ssize_t)size &&
              (!checksum || write(descriptor, checksum, sizeof *checksum) == sizeof *checksum);
    if (close(descriptor) != 0 || !ok || rename(partial, path) != 0)
        unlink(partial);
}

static bool read_entry(const char *path, uint64_t seed, um_image *image)
{
    struct stat status;
    uint64_t checksum;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size <= (off_t)sizeof checksum || status.st_size > LARGEST_ENTRY)
        return false;
    image->size = (size_t)status.st_size - sizeof checksum;
    FILE *file = (image->bytes = malloc(image->size)) ? fopen(path, "rb") : NULL;
    bool ok = file && fread(image->bytes, image->size, 1, file) == 1 &&
              fread(&checksum, sizeof checksum, 1, file) == 1 &&
              checksum == um_hash_bytes(seed, image->bytes, image->size);
    if (file)
        fclose(file);
    return ok;
}

static void *compile_through_cache(um_gpu *gpu, const char *source, const char *entry)
{
    uint64_t name = um_hash_text(um_hash_text(1, gpu->compiler), source);
    uint64_t seed = um_hash_text(um_hash_text(2, source), gpu->compiler);
    char folder[PATH_MAX], path[PATH_MAX];
    if (!find_cache(gpu, folder) || !FORMAT_PATH(path, "%s/%s-%016" PRIx64, folder, entry, name))
        return gpu->driver->compile(gpu, source, entry, NULL);
    um_image cached = {0}, made = {0};
    void *kernel = read_entry(path, seed, &cached) ? gpu->driver->load(gpu, &cached, entry) : NULL;
    if (!kernel && (kernel = gpu->driver->compile(gpu, source, entry, &made)) && made.size > 0)
        write_whole(path, made.bytes, made.size,
                    &(uint64_t){um_hash_bytes(seed, made.bytes, made.size)});
    free(cached.bytes);
    free(made.bytes);
    return kernel;
}

/* In both dialects, so that a run on one driver can have its kernels checked for the other. */
static void dump(const char *folder, const um_variant *variant)
{
    const um_gpu_driver *const drivers[] = {&um_cuda_driver, &um_opencl_driver};
    for (int i = 0; i < UM_COUNT(drivers); i++) {
        char path[PATH_MAX], *source = um_kernel_source(drivers[i]->prelude, variant);
        if (source && FORMAT_PATH(path, "%s/%s-%016" PRIx64 ".%s", folder, variant->function,
                                  um_hash_text(0, variant->defines), drivers[i]->extension))
            write_whole(path, source, strlen(source), NULL);
        um_free(source);
    }
}

void *um_gpu_compile(um_gpu *gpu, const um_variant *variant)
{
    const char *dump_folder = variable("UMIAK_DUMP_KERNELS");
    if (dump_folder)
        dump(dump_folder, variant);
    char entry[UM_LONGEST_ENTRY], *source = um_kernel_source(gpu->driver->prelude, variant);
    if (!source)
        return NULL;
    bool has_unread_error = um_error_status() != UM_OK; /* from earlier in an expression */
    void *kernel = compile_through_cache(gpu, source, um_entry_name(entry, variant));
    if (!kernel && um_error_status() == UM_RESOURCE_EXHAUSTED) { /* code takes memory too */
        um_gpu_free_spare_blocks(gpu);
        kernel = compile_through_cache(gpu, source, entry);
    }
    um_free(source);
    if (kernel && !has_unread_error)
        um_error_clear();
    return kernel;
}

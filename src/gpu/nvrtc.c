#include "gpu/nvrtc.h"

#include <stdlib.h>

#include "gpu/library.h"
#include "gpu/nvrtc_api.h"

enum { UM_NVRTC_CONSTANTS(UM_ENUMERATOR) };
enum { MOST_ARCHITECTURES = 128 };

/* As on the CPU, a multiply is fused with an add only where the source says `fma`. Functions that
 * are shared with the host say nothing of where they run. */
static const char *const options[] = {"--std=c++17", "--fmad=false", "-default-device", "-w"};

static struct {
    UM_NVRTC_FUNCTIONS(UM_FUNCTION_MEMBER)
} nvrtc;

static atomic_int version;
static int architectures[MOST_ARCHITECTURES], n_architectures;

static bool succeeded(uint32_t status)
{
    return status == NVRTC_SUCCESS ||
           um_fail(UM_PRECONDITION_NOT_MET, "%s", nvrtc.nvrtcGetErrorString(status));
}

static int load(int newest_major)
{
    static const char *const names[] = {UM_NVRTC_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    if (!um_open_nvidia_library("nvrtc", newest_major, UM_OLDEST_CUDA, names, &nvrtc)) {
        um_error_append(". Kernels need NVRTC: run pip install 'umiak[cuda]', or set CUDA_HOME");
        return 0;
    }
    int major, minor, count;
    if (!succeeded(nvrtc.nvrtcVersion(&major, &minor)) ||
        !succeeded(nvrtc.nvrtcGetNumSupportedArchs(&count)) ||
        (count > MOST_ARCHITECTURES && !um_invalid("NVRTC lists %d architectures", count)) ||
        !succeeded(nvrtc.nvrtcGetSupportedArchs(architectures)))
        return 0;
    n_architectures = count;
    char builtins[64]; /* which it opens by name, and so would not find in an older wheel */
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
    um_preload_beside((void (*)(void))nvrtc.nvrtcVersion, builtins);
    return 1000 * major + 10 * minor;
}

int um_nvrtc_open(int newest_major)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (version == 0) {
        pthread_mutex_lock(&lock);
        if (version == 0)
            version = load(newest_major);
        pthread_mutex_unlock(&lock);
    }
    return version;
}

/* The card's own, or else the newest before it, whose PTX the driver can finish. 0 is a failure. */
static int target_for(int architecture)
{
    int best = 0;
    if (!um_nvrtc_open(UM_NEWEST_CUDA))
        return 0;
    for (int i = 0; i < n_architectures; i++)
        if (architectures[i] <= architecture && architectures[i] > best)
            best = architectures[i];
    if (best == 0)
        um_error_set(UM_UNIMPLEMENTED, "a card of compute capability %d.%d is too old for NVRTC %d",
                     architecture / 10, architecture % 10, version / 1000);
    return best;
}

bool um_nvrtc_describe(int architecture, char *text, size_t size)
{
    int target = target_for(architecture);
    snprintf(text, size, "NVRTC %d for %d as %d", version, architecture, target);
    for (int i = 0; i < UM_COUNT(options); i++)
        snprintf(text + strlen(text), size - strlen(text), " %s", options[i]);
    return target != 0;
}

static void append_log(nvrtcProgram program)
{
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(size + 1, 1);
    if (log && nvrtc.nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        um_error_append(":\n%.1000s", log);
    free(log);
}

static bool copy_image(nvrtcProgram program, bool is_ptx, um_image *image)
{
    return succeeded(
               (is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &image->size)) &&
           ((image->bytes = malloc(image->size)) ||
            um_fail(UM_RESOURCE_EXHAUSTED, "there is no memory for a compiled kernel")) &&
           succeeded((is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, image->bytes));
}

bool um_nvrtc_compile(const char *source, int architecture, um_image *image)
{
    int target = target_for(architecture);
    nvrtcProgram program;
    if (!target ||
        !succeeded(nvrtc.nvrtcCreateProgram(&program, source, "umiak.cu", 0, NULL, NULL)))
        return false;
    bool is_ptx = target != architecture;
    char choice[32];
    snprintf(choice, sizeof choice, "-arch=%s_%d", is_ptx ? "compute" : "sm", target);
    const char *all[1 + UM_COUNT(options)] = {choice};
    memcpy((void *)(all + 1), (const void *)options, sizeof options);
    bool ok = succeeded(nvrtc.nvrtcCompileProgram(program, UM_COUNT(all), all));
    if (!ok)
        append_log(program);
    ok = ok && copy_image(program, is_ptx, image);
    nvrtc.nvrtcDestroyProgram(&program);
    return ok;
}

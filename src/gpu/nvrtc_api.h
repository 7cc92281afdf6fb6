/* The part of NVRTC 12 and 13 that umiak calls. */
#ifndef UM_GPU_NVRTC_API_H
#define UM_GPU_NVRTC_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct _nvrtcProgram *nvrtcProgram; // NOLINT(bugprone-reserved-identifier)

// clang-format off
#define UM_NVRTC_CONSTANTS(F) F(NVRTC_SUCCESS, 0)

#define UM_NVRTC_FUNCTIONS(F) \
    F(uint32_t, nvrtcVersion, (int *, int *)) \
    F(const char *, nvrtcGetErrorString, (uint32_t)) \
    F(uint32_t, nvrtcGetNumSupportedArchs, (int *)) \
    F(uint32_t, nvrtcGetSupportedArchs, (int *)) \
    F(uint32_t, nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int, \
        const char *const *, const char *const *)) \
    F(uint32_t, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *)) \
    F(uint32_t, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *)) \
    F(uint32_t, nvrtcGetProgramLog, (nvrtcProgram, char *)) \
    F(uint32_t, nvrtcGetCUBINSize, (nvrtcProgram, size_t *)) \
    F(uint32_t, nvrtcGetCUBIN, (nvrtcProgram, char *)) \
    F(uint32_t, nvrtcGetPTXSize, (nvrtcProgram, size_t *)) \
    F(uint32_t, nvrtcGetPTX, (nvrtcProgram, char *)) \
    F(uint32_t, nvrtcDestroyProgram, (nvrtcProgram *))
// clang-format on

#endif

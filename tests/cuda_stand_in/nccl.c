/* A stand-in for NCCL, in which ranks leave each other their buffers as files. It reduces only
 * float32, and only by adding. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/library.h"
#include "gpu/nccl_api.h"

enum { UM_NCCL_CONSTANTS(UM_ENUMERATOR) INVALID_ARGUMENT = 4 };

struct ncclComm {
    ncclUniqueId id;
    int count, rank, round;
};

int collectives; /* that were done, for a test to read */

const char *ncclGetErrorString(uint32_t status)
{
    return "invalid argument";
}

uint32_t ncclGetUniqueId(ncclUniqueId *id)
{
    static int given;
    *id = (ncclUniqueId){{0}};
    snprintf(id->internal, sizeof *id, "%d-%d", (int)getpid(), given++);
    return ncclSuccess;
}

uint32_t ncclCommInitRank(ncclComm_t *made, int count, ncclUniqueId id, int rank)
{
    *made = malloc(sizeof **made);
    **made = (struct ncclComm){id, count, rank, 0};
    return ncclSuccess;
}

/* Fills `all` with each rank's bytes in turn. */
static void exchange(ncclComm_t c, const void *own, char *all, size_t bytes)
{
    char partial[512], path[512];
    for (int rank = c->rank, turn = 0; turn <= c->count; rank = turn++) {
        snprintf(path, sizeof path, KERNEL_FOLDER "/%s.%d.%d", c->id.internal, c->round, rank);
        snprintf(partial, sizeof partial, KERNEL_FOLDER "/%d.partial", (int)getpid());
        FILE *file;
        while (!(file = turn ? fopen(path, "rb") : fopen(partial, "wb")))
            usleep(200);
        size_t moved =
            turn ? fread(all + rank * bytes, 1, bytes, file) : fwrite(own, 1, bytes, file);
        if (fclose(file) != 0 || moved != bytes || (!turn && rename(partial, path) != 0))
            abort();
    }
    c->round++;
    collectives++;
}

uint32_t ncclAllGather(const void *in, void *out, size_t count, uint32_t type, ncclComm_t c,
                       struct CUstream_st *stream)
{
    if (type != ncclInt8 || in != (char *)out + c->rank * count)
        return INVALID_ARGUMENT;
    exchange(c, in, out, count);
    return ncclSuccess;
}

uint32_t ncclBroadcast(const void *in, void *out, size_t count, uint32_t type, int root,
                       ncclComm_t c, struct CUstream_st *stream)
{
    if (type != ncclInt8)
        return INVALID_ARGUMENT;
    char *all = malloc(c->count * count);
    exchange(c, in, all, count);
    memcpy(out, all + root * count, count);
    free(all);
    return ncclSuccess;
}

uint32_t ncclAllReduce(const void *in, void *out, size_t count, uint32_t type, uint32_t op,
                       ncclComm_t c, struct CUstream_st *stream)
{
    if (type != ncclFloat32 || op != ncclSum)
        return INVALID_ARGUMENT;
    float *all = malloc(c->count * count * sizeof *all);
    exchange(c, in, (char *)all, count * sizeof *all);
    for (size_t i = count; i < c->count * count; i++)
        all[i % count] += all[i];
    memcpy(out, all, count * sizeof *all);
    free(all);
    return ncclSuccess;
}

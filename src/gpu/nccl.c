#include "gpu/nccl.h"

#include <pthread.h>

#include "gpu/cuda.h"
#include "gpu/library.h"

enum { UM_NCCL_CONSTANTS(UM_ENUMERATOR) };

static struct {
    UM_NCCL_FUNCTIONS(UM_FUNCTION_MEMBER)
} nccl;

static bool is_open;

static void open_library(void)
{
    static const char *const names[] = {UM_NCCL_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    if (!(is_open = um_open_cuda_library("nccl", 2, names, &nccl)))
        um_error_clear();
}

static bool has_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return is_open || um_fail(UM_PRECONDITION_NOT_MET, "libnccl.so.2 cannot be opened");
}

static bool succeeded(uint32_t status)
{
    return status == ncclSuccess ||
           um_fail(UM_PRECONDITION_NOT_MET, "NCCL: %s", nccl.ncclGetErrorString(status));
}

static CUstream begin(const um_device *device)
{
    bool is_card = device != &um_cpu && um_cuda_ordinal((const um_gpu *)device) >= 0;
    return (is_card || um_invalid("NCCL does not serve %s", device->name)) && has_library()
               ? um_cuda_begin((um_gpu *)device)
               : NULL;
}

bool um_nccl_id(ncclUniqueId *id)
{
    return has_library() && succeeded(nccl.ncclGetUniqueId(id));
}

ncclComm_t um_nccl_join(const um_device *device, const ncclUniqueId *id, int count, int rank)
{
    ncclComm_t communicator;
    if (!begin(device))
        return NULL;
    bool ok = succeeded(nccl.ncclCommInitRank(&communicator, count, *id, rank));
    um_cuda_end((um_gpu *)device, false);
    return ok ? communicator : NULL;
}

bool um_nccl_run(ncclComm_t communicator, um_collective collective, um_tensor *buffer, int argument)
{
    static const uint32_t ops[] = {ncclSum, ncclMax, ncclMin, ncclProd};
    static const uint32_t types[UM_DTYPE_COUNT] = {[UM_UINT8] = ncclUint8,
                                                   [UM_INT32] = ncclInt32,
                                                   [UM_INT64] = ncclInt64,
                                                   [UM_FLOAT32] = ncclFloat32,
                                                   [UM_FLOAT64] = ncclFloat64};
    if (!um_is_contiguous(buffer) || buffer->numel == 0 ||
        (collective == UM_NCCL_REDUCE &&
         (argument < 0 || argument >= UM_COUNT(ops) || !types[buffer->dtype])))
        return um_invalid("NCCL cannot take this %s tensor", um_dtype_name(buffer->dtype));
    CUstream stream = begin(um_device_of(buffer));
    if (!stream)
        return false;
    char *at = um_cuda_address(buffer);
    size_t bytes = (size_t)(buffer->numel * um_itemsize(buffer->dtype));
    size_t share = collective == UM_NCCL_GATHER ? bytes / (size_t)buffer->shape.dims[0] : 0;
    uint32_t status =
        collective == UM_NCCL_REDUCE
            ? nccl.ncclAllReduce(at, at, (size_t)buffer->numel, types[buffer->dtype], ops[argument],
                                 communicator, stream)
        : collective == UM_NCCL_BROADCAST
            ? nccl.ncclBroadcast(at, at, bytes, ncclInt8, argument, communicator, stream)
            : nccl.ncclAllGather(at + (size_t)argument * share, at, share, ncclInt8, communicator,
                                 stream);
    return um_cuda_end((um_gpu *)um_device_of(buffer), succeeded(status));
}

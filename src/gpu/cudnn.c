/* Convolutions in cuDNN, with all three tensors channels-last. */
#include <pthread.h>
#include <stdlib.h>

#include "gpu/conv.h"
#include "gpu/cuda.h"
#include "gpu/cudnn_api.h"
#include "gpu/hash.h"
#include "gpu/library.h"

enum { UM_CUDNN_CONSTANTS(UM_ENUMERATOR) };
enum { MAJOR_VERSION = 9, MOST_RANK = 2 + UM_IMAGE_AXES, CHOICES = 8, KEPT_PLANS = 512 };
enum { MOST_WORKSPACE = 1 << 30 };

static struct {
    UM_CUDNN_FUNCTIONS(UM_FUNCTION_MEMBER)
} dnn;

/* A convolution in cuDNN's terms. It has no padding bytes, so it is its own key. */
typedef struct {
    int wanted, type, rank, groups;
    int image[MOST_RANK], weight[MOST_RANK], result[MOST_RANK];
    int padding[UM_IMAGE_AXES], stride[UM_IMAGE_AXES], dilation[UM_IMAGE_AXES];
} problem;

typedef struct {
    problem problem;
    bool is_possible;
    uint32_t algorithm;
    size_t workspace;
} plan;

/* It is used under the device's lock. A plan makes way for a later one with the same hash. */
typedef struct {
    cudnnHandle_t handle;
    um_cudnn_tensor image, result;
    um_cudnn_filter weight;
    um_cudnn_convolution convolution;
    plan plans[KEPT_PLANS];
} session;

static int version;
static session *sessions[UM_MOST_DEVICES];

static void open_library(void)
{
    static const char *const names[] = {UM_CUDNN_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    if (um_open_cuda_library("cudnn", MAJOR_VERSION, names, &dnn))
        version = (int)dnn.cudnnGetVersion();
    else
        um_error_clear();
}

int um_cudnn_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, open_library) == 0 ? version : 0;
}

static session *session_for(int card, CUstream stream)
{
    if (sessions[card] || !(sessions[card] = calloc(1, sizeof(session))))
        return sessions[card] && sessions[card]->convolution ? sessions[card] : NULL;
    session *s = sessions[card];
    return dnn.cudnnCreate(&s->handle) || dnn.cudnnSetStream(s->handle, stream) ||
                   dnn.cudnnCreateTensorDescriptor(&s->image) ||
                   dnn.cudnnCreateTensorDescriptor(&s->result) ||
                   dnn.cudnnCreateFilterDescriptor(&s->weight) ||
                   dnn.cudnnCreateConvolutionDescriptor(&s->convolution)
               ? NULL
               : s;
}

/* cuDNN pads both ends alike, counts in 32 bits, and takes a line as an image of one row. */
static bool read_problem(problem *p, const um_gpu_convolution *c)
{
    static const int types[UM_DTYPE_COUNT] = {[UM_FLOAT16] = CUDNN_DATA_HALF,
                                              [UM_BFLOAT16] = CUDNN_DATA_BFLOAT16,
                                              [UM_FLOAT32] = CUDNN_DATA_FLOAT,
                                              [UM_FLOAT64] = CUDNN_DATA_DOUBLE};
    int axes = (int)um_most(c->shape.windows.axes, 2), added = axes - c->shape.windows.axes;
    *p = (problem){c->wanted, types[c->image->dtype], 2 + axes, .groups = (int)c->shape.groups};
    bool fits = (c->image->numel | c->weight->numel | c->result->numel) <= INT32_MAX;
    for (int axis = 0; axis < p->rank; axis++) {
        int own = axis < 2 ? axis : axis - added;
        bool is_added = axis >= 2 && own < 2;
        p->image[axis] = is_added ? 1 : (int)c->image->shape.dims[own];
        p->weight[axis] = is_added ? 1 : (int)c->weight->shape.dims[own];
        p->result[axis] = is_added ? 1 : (int)c->result->shape.dims[own];
    }
    for (int axis = 0; axis < axes; axis++) {
        const um_slide *s = &c->shape.windows.slides[UM_IMAGE_AXES - axes + axis];
        int64_t slack = p->image[2 + axis] + 2 * s->before - s->dilation * (s->kernel - 1) - 1;
        fits = fits && s->before >= 0 && (s->before | s->stride | s->dilation) <= INT16_MAX &&
               slack >= 0 && slack / s->stride + 1 == p->result[2 + axis];
        p->padding[axis] = (int)s->before;
        p->stride[axis] = (int)s->stride;
        p->dilation[axis] = (int)s->dilation;
    }
    return fits;
}

static uint32_t describe_image(um_cudnn_tensor descriptor, const problem *p, const int *dims)
{
    int strides[MOST_RANK] = {dims[1], 1};
    for (int axis = p->rank - 1; axis > 1; strides[0] *= dims[axis--])
        strides[axis] = strides[0];
    return dnn.cudnnSetTensorNdDescriptor(descriptor, p->type, p->rank, dims, strides);
}

/* float32 keeps all its bits, where cuDNN would by default round it to TF32. */
static bool describe(const session *s, const problem *p)
{
    bool is_half = p->type == CUDNN_DATA_HALF || p->type == CUDNN_DATA_BFLOAT16;
    return !describe_image(s->image, p, p->image) && !describe_image(s->result, p, p->result) &&
           !dnn.cudnnSetFilterNdDescriptor(s->weight, p->type, CUDNN_TENSOR_NHWC, p->rank,
                                           p->weight) &&
           !dnn.cudnnSetConvolutionNdDescriptor(s->convolution, p->rank - 2, p->padding, p->stride,
                                                p->dilation, CUDNN_CROSS_CORRELATION,
                                                is_half ? CUDNN_DATA_FLOAT : p->type) &&
           !dnn.cudnnSetConvolutionGroupCount(s->convolution, p->groups) &&
           !dnn.cudnnSetConvolutionMathType(s->convolution,
                                            is_half ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH);
}

/* Asks a question of the direction that is wanted. */
#define ASK(s, wanted, question, ...) \
    ((wanted) == UM_WANTS_RESULT \
         ? dnn.cudnnGetConvolutionForward##question((s)->handle, (s)->image, (s)->weight, \
                                                    (s)->convolution, (s)->result, __VA_ARGS__) \
     : (wanted) == UM_WANTS_IMAGE \
         ? dnn.cudnnGetConvolutionBackwardData##question( \
               (s)->handle, (s)->weight, (s)->result, (s)->convolution, (s)->image, __VA_ARGS__) \
         : dnn.cudnnGetConvolutionBackwardFilter##question( \
               (s)->handle, (s)->image, (s)->result, (s)->convolution, (s)->weight, __VA_ARGS__))

/* By cuDNN's heuristics. Timing the algorithms would make the host wait. */
static plan make_plan(const session *s, const problem *p)
{
    plan made = {.problem = *p};
    um_cudnn_choice choices[CHOICES];
    int count = 0;
    if (!describe(s, p) || ASK(s, p->wanted, Algorithm_v7, CHOICES, &count, (void *)choices))
        return made;
    for (int i = 0; i < count && !made.is_possible; i++) {
        made.algorithm = choices[i].algo;
        made.is_possible = choices[i].status == CUDNN_STATUS_SUCCESS &&
                           !ASK(s, p->wanted, WorkspaceSize, made.algorithm, &made.workspace) &&
                           made.workspace <= MOST_WORKSPACE;
    }
    return made;
}

static plan plan_for(um_gpu *gpu, const problem *p)
{
    CUstream stream = um_cuda_begin(gpu);
    session *s = stream ? session_for(um_cuda_ordinal(gpu), stream) : NULL;
    plan found = {0}, *kept = s ? &s->plans[um_hash_bytes(0, p, sizeof *p) % KEPT_PLANS] : NULL;
    if (kept)
        found = *kept = memcmp(&kept->problem, p, sizeof *p) == 0 ? *kept : make_plan(s, p);
    if (stream)
        um_cuda_end(gpu, false);
    return found;
}

static bool convolve(const session *s, const plan *p, const um_gpu_convolution *c,
                     um_tensor *workspace)
{
    const void *one = um_cuda_factor(c->image->dtype, true),
               *kept = um_cuda_factor(c->image->dtype, c->bias);
    void *image = um_cuda_address(c->image), *weight = um_cuda_address(c->weight);
    void *result = um_cuda_address(c->result), *room = um_cuda_address(workspace);
#define HOW s->convolution, p->algorithm, room, p->workspace, kept
    return describe(s, &p->problem) &&
           !(c->wanted == UM_WANTS_RESULT
                 ? dnn.cudnnConvolutionForward(s->handle, one, s->image, image, s->weight, weight,
                                               HOW, s->result, result)
             : c->wanted == UM_WANTS_IMAGE
                 ? dnn.cudnnConvolutionBackwardData(s->handle, one, s->weight, weight, s->result,
                                                    result, HOW, s->image, image)
                 : dnn.cudnnConvolutionBackwardFilter(s->handle, one, s->image, image, s->result,
                                                      result, HOW, s->weight, weight));
}

/* Its kernels may load 16 bytes at a time. */
static um_tensor *operand(um_tensor *x, bool is_wanted)
{
    bool is_aligned = x->layout.offset * um_itemsize(x->dtype) % 16 == 0;
    if (is_aligned && um_is_channels_last(x))
        return x;
    um_tensor *copy = um_lay_channels_last(um_empty(um_dims(&x->shape), x->dtype));
    return is_wanted || um_gpu_assign(copy, x) ? copy : NULL;
}

bool um_cudnn_takes(const um_gpu_convolution *given)
{
    um_gpu *gpu = um_this_gpu();
    problem p;
    if (um_cuda_ordinal(gpu) < 0 || !read_problem(&p, given) || !um_cudnn_version())
        return false;
    plan chosen = plan_for(gpu, &p);
    um_gpu_convolution c = *given;
    um_tensor *workspace =
        chosen.is_possible ? um_empty(UM_INTS((int64_t)chosen.workspace), UM_UINT8) : NULL;
    bool is_ready =
        workspace && (c.image = operand(c.image, c.wanted == UM_WANTS_IMAGE)) &&
        (c.weight = operand(c.weight, c.wanted == UM_WANTS_WEIGHT)) &&
        (c.result = operand(c.result, c.wanted == UM_WANTS_RESULT)) &&
        (!c.bias ||
         um_gpu_assign(um_swap_axes(c.wanted == UM_WANTS_IMAGE ? c.image : c.result, 1, -1),
                       c.bias));
    if (!is_ready || !um_cuda_begin(gpu)) {
        um_error_clear(); /* umiak's own kernels need less memory */
        return false;
    }
    return um_cuda_end(gpu, convolve(sessions[um_cuda_ordinal(gpu)], &chosen, &c, workspace)) &&
           (c.wanted != UM_WANTS_WEIGHT || um_gpu_settle(given->weight, c.weight));
}

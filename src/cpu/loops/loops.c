/* One table of loops. The build defines UM_LOOPS, its name, and UM_ELEMENT_<dtype>. */
#include "cpu/loops.h"

#include "cpu/loops/element.h"

#include "cpu/loops/map.h"
#if IS_WIDE
#include "cpu/loops/plain.h"
#endif
#if IS_REAL
#include "cpu/loops/attention.h"
#include "cpu/loops/conv.h"
#include "cpu/loops/crf.h"
#include "cpu/loops/depthwise.h"
#include "cpu/loops/fold.h"
#include "cpu/loops/gemm.h"
#include "cpu/loops/head.h"
#include "cpu/loops/norm.h"
#include "cpu/loops/pool.h"
#include "cpu/loops/recurrent.h"
#include "cpu/loops/softmax.h"
#include "cpu/loops/step.h"
#endif
#ifdef UM_ELEMENT_float32
#include "cpu/loops/winograd.h"
#endif
#if defined(UM_ELEMENT_float32) && defined(__AVX512F__)
#include "cpu/loops/planes.h"
#endif

const um_loops UM_LOOPS = {
    .dtype = ELEMENT_DTYPE,
    .maps = {UM_ELEMENTWISE_ROWS(MAP_ENTRY)},
#if IS_WIDE
    .fold = fold,
    .fold_rows = fold_rows,
    .find_extreme = find_extreme,
    .divide = divide,
    .gemm = gemm,
#endif
#if IS_REAL
    .softmax = softmax,
    .log_softmax = log_softmax,
    .cross_entropy = cross_entropy,
    .step = step,
    .layer = {.panel = PANEL,
              .tile_rows = EVEN_ROWS,
              .channel_step = HAS_MASKS ? 1 : LANES,

              .pack = pack_columns,
              .scale_packed = scale_packed,
              .multiply = multiply_windows,
              .multiply_rows = multiply_rows,
              .multiply_depthwise = multiply_depthwise,
              .find_depthwise = find_depthwise,
#ifdef UM_ELEMENT_float32
              .winograd_in = winograd_in,
              .winograd_out = winograd_out,
#endif
#if defined(UM_ELEMENT_float32) && defined(__AVX512F__)
              .convolve_planes = convolve_planes,
#endif
              .max_pool = max_pool,
              .avg_pool = avg_pool,
              .avg_unpool = avg_unpool,
              .route = route,
              .sum_channels = sum_channels,
              .rescale_channels = rescale_channels,
              .layer_norm = layer_norm,
              .layer_norm_gradients = layer_norm_gradients,
              .scale_by_mask = scale_by_mask,
              .attend = attend_in_lanes,
              .scale_scores = scale_scores,
              .softmax_gradient = softmax_gradient},
    .recurrent = RECURRENT_LOOPS,
    .crf = &crf_loops,
    .transpose = transpose,
#endif
#ifdef UM_ELEMENT_float32
    .vector_maps = {VECTOR_FORMS(VECTOR_MAP_ENTRY)},
#endif
};

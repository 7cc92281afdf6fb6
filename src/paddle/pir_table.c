/* The operator that each PIR op stands for. pir.h explains the notation. */
#include "paddle/pir.h"

// clang-format off
#define UNARY(name, type) {name, type, "X", "Out", ""}
#define SAME(name) UNARY(name, NULL)
#define LOWER(name) {name, NULL, "x", "out", ""}
#define PAIR(name) {name, NULL, "X Y", "Out", ""}
#define BINARY(name, type) {name, type, "X Y", "Out", ">axis:i32=-1"}
#define NEWER(name, operands, results, attrs) {name, "pd_op." name, operands, results, attrs}

#define DTYPE "dtype:dtype=5 "
#define PLACE "place>:place "
#define SHAPE "shape:i64[]/ShapeTensor/ShapeTensorList"
#define NCHW "data_format:str=NCHW "
#define LAYOUT "data_format>data_layout:str=NCHW "
#define KEEP "keepdim>keep_dim:b=0 "
#define REDUCE(name, type) {name, type, "X axis>dim:i64[]=0", "Out", KEEP ">reduce_all:b=0"}
#define REDUCE_FIXED(name, type) {name, type, "X", "Out", "axis>dim:i64[]=0 " KEEP ">reduce_all:b=0"}
#define ARG(name, type) {name, type, "X axis:i64=0", "Out", "keepdims:b=0 flatten:b=0 dtype:dtype=3"}
#define CLOSE(name) {name, NULL, "Input Other rtol:f64=1e-5/Rtol atol:f64=1e-8/Atol", "Out", "equal_nan:b=0"}
#define CONV(ones, zeros) \
    "strides:i32[]=" ones " paddings:i32[]=" zeros " dilations:i32[]=" ones \
    " padding_algorithm:str=EXPLICIT groups:i32=1 " NCHW
#define CONV2D(name) {name, NULL, "Input Filter", "Output", CONV("1,1", "0,0")}
#define TRANSPOSED(name) \
    {name, NULL, "Input Filter output_size:i64[]", "Output", CONV("1,1", "0,0") "output_padding:i32[]"}
#define POOL(ones, zeros) \
    "strides:i32[]=" ones " paddings:i32[]=" zeros " ceil_mode:b=0 exclusive:b=1 " NCHW \
    "pooling_type:str=max global_pooling:b=0 adaptive:b=0 padding_algorithm:str=EXPLICIT "
#define POOL_WITH_INDEX(name, ones, zeros) \
    {name, NULL, "X", "Out Mask", "kernel_size>ksize:i32[] strides:i32[]=" ones \
     " paddings:i32[]=" zeros " global_pooling:b=0 adaptive:b=0 ceil_mode:b=0"}
#define RESIZE(method) \
    {method "_interp", method "_interp_v2", "X OutSize? SizeTensor*? Scale?", "Out", \
     LAYOUT "out_d:i32=-1 out_h:i32=-1 out_w:i32=-1 scale:f32[] interp_method:str=" method \
     " align_corners:b=1 align_mode:i32=1"}
#define BATCH_NORM(name, statistics) \
    {name, "batch_norm", "X Mean Variance Scale? Bias?", \
     "Y " statistics " SavedMean SavedVariance ReserveSpace", \
     "is_test:b=0 momentum:f32=9e-1 epsilon:f32=1e-5 " LAYOUT \
     "use_global_stats:b=0 trainable_statistics:b=0"}
#define QUANTISE(name) \
    {name, NULL, "X Scale? ZeroPoint? InAccum? InState?", "Y OutState OutAccum OutScale", \
     "quant_axis:i32=0 bit_length:i32=8 qmin:i32=-128 qmax:i32=127 round_type:i32=0 is_test:b=1 " \
     "only_observer:b=0"}
#define ROUNDED "bit_length:i32=8 round_type:i32=1 "
#define BOUNDS "starts:i64[]/StartsTensor/StartsTensorList ends:i64[]/EndsTensor/EndsTensorList"
#define PLACES "starts:i64[]//StartsTensorList ends:i64[]//EndsTensorList steps:i64[]//StepsTensorList"
#define PLACE_AXES "axes:i64[] decrease_axes:i64[] none_axes:i64[] "
#define PATCHES "kernel_sizes:i32[] strides:i32[]=1,1 paddings:i32[]=0,0,0,0 dilations:i32[]=1,1 "
#define POOLED "pooled_height:i32=1 pooled_width:i32=1 spatial_scale:f32=1 "
#define SUPPRESS "score_threshold:f32 nms_top_k:i32 keep_top_k:i32 normalized:b=1 background_label:i32=0 "
#define SPREAD "axis:i64[] keepdim:b=0 unbiased:b=1 correction:f64=1"
#define MIDDLE "axis:i64[] keepdim:b=1 mode:str=avg"
#define RUNNING(name) {name, NULL, "x", "out indices", "axis:i32=-1 dtype:dtype=3"}
#define FOURIER "axes:i64[] normalization:str=backward forward:b=1 "
#define DIAGONAL "offset:i32=0 axis1:i32=0 axis2:i32=1"

const um_pir_op um_pir_ops[] = {
    /* Creation */
    {"full", "fill_constant", "", "Out", "shape:ints value:f64=0 " DTYPE PLACE},
    {"full_with_tensor", "fill_constant", "value:scalar=0/ValueTensor " SHAPE, "Out", DTYPE},
    {"full_", "fill_constant", "-", "Out@0", "shape:ints value:f64=0 " DTYPE PLACE},
    {"full_like", "fill_any_like", "X value:scalar=0", "Out", "dtype:dtype=-1 " PLACE},
    {"empty_like", "fill_any_like", "X", "Out", "dtype:dtype=-1 >value:f64=0 " PLACE},
    {"full_batch_size_like", "fill_constant_batch_size_like", "Input", "Out",
     "shape:i32[] value:f64=0 input_dim_idx:i32=0 output_dim_idx:i32=0 " DTYPE PLACE},
    {"assign_value", NULL, "", "Out", "shape:i32[] values:scalar[] " DTYPE PLACE},
    {"assign_value_", "assign_value", "-", "Out@0", "shape:i32[] values:scalar[] " DTYPE PLACE},
    {"full_int_array", "assign_value", "", "Out", "value>values:i64[] dtype:dtype=3 " PLACE},
    {"fill", "fill_any", "X value:scalar=0", "Out", ""},
    {"empty", NULL, SHAPE, "Out", DTYPE PLACE},
    {"eye", NULL, "num_rows:i64 num_columns:i64=-1", "Out", DTYPE PLACE},
    NEWER("arange", "Start End Step", "Out", DTYPE PLACE),
    {"arange", "range", "Start End Step", "Out", "dtype:dtype=-1 " PLACE},
    {"linspace", NULL, "Start Stop Num", "Out", DTYPE PLACE},
    {"logspace", NULL, "Start Stop Num Base", "Out", DTYPE PLACE},
    {"tril_indices", NULL, "", "out", "rows:i32 cols:i32 offset:i32=0 dtype:dtype=3 " PLACE},
    {"triu_indices", NULL, "", "out", "row:i32 col:i32 offset:i32=0 dtype:dtype=3 " PLACE},
    {"gaussian", "gaussian_random", SHAPE, "Out", "mean:f32=0 std:f32=1 seed:i32=0 " DTYPE PLACE},
    {"uniform", "uniform_random", SHAPE " min:f32=-1 max:f32=1", "Out", "seed:i32=0 " DTYPE PLACE},
    {"randint", NULL, SHAPE, "Out", "low:i32=0 high:i32 dtype:dtype=3 " PLACE},
    {"randperm", NULL, "", "Out", "n:i32 dtype:dtype=3 " PLACE},
    {"multinomial", NULL, "X num_samples:i32=1", "Out", "replacement:b=0"},
    SAME("bernoulli"), SAME("poisson"),

    /* Copies, sizes and arrays */
    SAME("assign"), NEWER("share_data_", "X", "Out", ""), SAME("share_data"),
    UNARY("memcpy", "assign"), UNARY("memcpy_d2h", "assign"), UNARY("memcpy_h2d", "assign"),
    UNARY("assign_array", "assign"),
    {"assign_out_", "assign", "X -", "Out@1", ""},
    {"assign_array_", "assign", "X -", "Out@1", ""},
    {"cast", NULL, "X", "Out", "dtype>out_dtype:dtype"},
    {"shape", NULL, "Input", "Out", ""},
    {"shape64", NULL, "Input", "Out", ""},
    {"numel", "size", "Input", "Out", ""},
    SAME("is_empty"),
    {"increment", NULL, "X", "Out", "value>step:f32=1"},
    {"array_write_", "write_to_array", "- X I", "Out@0", ""},
    {"array_read", "read_from_array", "X I", "Out", ""},
    {"slice_array_dense", "read_from_array", "X I", "Out", ""},
    UNARY("array_length", "lod_array_length"),
    {"array_to_tensor", "tensor_array_to_tensor", "X", "Out OutIndex", "axis:i32=0 use_stack:b=0"},
    {"assert", NULL, "Cond Data*?", "", "summarize:i64=-1"},
    {"print", NULL, "In", "Out", "first_n:i32=-1 message:str summarize:i32=20 print_tensor_name:b=1 "
     "print_tensor_type:b=1 print_tensor_shape:b=1 print_tensor_layout:b=1 print_tensor_lod:b=1 "
     "print_phase:str=BOTH is_forward:b=1"},

    /* Each element */
    SAME("abs"), SAME("acos"), SAME("acosh"), SAME("angle"), SAME("as_complex"), SAME("as_real"),
    SAME("asin"), SAME("asinh"), SAME("atan"), SAME("atanh"), SAME("bitwise_not"), SAME("ceil"),
    SAME("conj"), SAME("cos"), SAME("cosh"), SAME("digamma"), SAME("erf"), SAME("erfinv"),
    SAME("exp"), SAME("expm1"), SAME("floor"), SAME("imag"), SAME("lgamma"), SAME("log"),
    SAME("log10"), SAME("log1p"), SAME("log2"), SAME("logical_not"), SAME("real"),
    SAME("reciprocal"), SAME("rsqrt"), SAME("sign"), SAME("sin"), SAME("sinh"), SAME("sqrt"),
    SAME("square"), SAME("tan"), SAME("trunc"), UNARY("gammaln", "lgamma"),
    UNARY("isfinite", "isfinite_v2"), UNARY("isinf", "isinf_v2"), UNARY("isnan", "isnan_v2"),
    {"round", NULL, "X", "Out", "decimals:i32"},
    NEWER("rint", "X", "Out", ""),
    LOWER("i0"), LOWER("i0e"), LOWER("i1"), LOWER("i1e"),
    {"polygamma", NULL, "x", "out", "n:i32"},
    {"scale", NULL, "X scale:f32=1/ScaleTensor", "Out", "bias:f32=0 bias_after_scale:b=1"},
    {"pow", NULL, "X", "Out", "y>factor:f32=1"},
    {"clip", NULL, "X min:scalar/Min max:scalar/Max", "Out", ""},
    {"logit", NULL, "X", "Out", "eps:f32=1e-6"},

    BINARY("add", "elementwise_add"), BINARY("subtract", "elementwise_sub"),
    BINARY("multiply", "elementwise_mul"), BINARY("divide", "elementwise_div"),
    BINARY("maximum", "elementwise_max"), BINARY("minimum", "elementwise_min"),
    BINARY("fmax", "elementwise_fmax"), BINARY("fmin", "elementwise_fmin"),
    BINARY("remainder", "elementwise_mod"), BINARY("elementwise_pow", NULL),
    BINARY("heaviside", "elementwise_heaviside"), BINARY("floor_divide", "elementwise_floordiv"),
    NEWER("trunc_divide", "X Y", "Out", ""), NEWER("copysign", "X Y", "Out", ""),
    NEWER("bitwise_left_shift", "X Y", "Out", "is_arithmetic>:b"),
    NEWER("bitwise_right_shift", "X Y", "Out", "is_arithmetic>:b=1"),
    BINARY("equal", NULL), BINARY("not_equal", NULL), BINARY("less_than", NULL),
    BINARY("less_equal", NULL), BINARY("greater_than", NULL), BINARY("greater_equal", NULL),
    PAIR("logical_and"), PAIR("logical_or"), PAIR("logical_xor"), PAIR("bitwise_and"),
    PAIR("bitwise_or"), PAIR("bitwise_xor"), PAIR("equal_all"), PAIR("complex"),
    CLOSE("isclose"), CLOSE("allclose"),
    {"atan2", NULL, "X1 X2", "Out", ""},
    {"nextafter", NULL, "x y", "out", ""},
    {"lerp", NULL, "X Y Weight", "Out", ""},
    {"where", NULL, "Condition X Y", "Out", ""},
    NEWER("masked_fill", "X Mask Value", "Out", ""),
    {"add_n", "sum", "X*", "Out", ""},

    /* Activations */
    SAME("relu"), SAME("sigmoid"), SAME("tanh"), SAME("silu"), SAME("logsigmoid"),
    SAME("softsign"), SAME("tanh_shrink"),
    {"relu6", NULL, "X", "Out", ">threshold:f32=6"},
    {"swish", NULL, "X", "Out", ">beta:f32=1"},
    {"hardswish", "hard_swish", "X", "Out", ">threshold:f32=6 >scale:f32=6 >offset:f32=3"},
    {"hardsigmoid", "hard_sigmoid", "X", "Out", "slope:f32=2e-1 offset:f32=5e-1"},
    {"hardshrink", "hard_shrink", "X", "Out", "threshold:f32=5e-1"},
    {"hardtanh", "brelu", "X", "Out", "t_min:f32=0 t_max:f32=24"},
    {"leaky_relu", NULL, "X", "Out", "negative_slope>alpha:f32=2e-2"},
    {"elu", NULL, "X", "Out", "alpha:f32=1"},
    {"celu", NULL, "X", "Out", "alpha:f32=1"},
    {"selu", NULL, "X", "Out", "scale:f32=105070098e-8 alpha:f32=167326324e-8"},
    {"gelu", NULL, "X", "Out", "approximate:b=0"},
    {"mish", NULL, "X", "Out", "lambda>threshold:f32=20"},
    {"softplus", NULL, "X", "Out", "beta:f32=1 threshold:f32=20"},
    {"softshrink", NULL, "X", "Out", "threshold>lambda:f32=5e-1"},
    {"stanh", NULL, "X", "Out", "scale_a:f32=67e-2 scale_b:f32=17159e-4"},
    {"thresholded_relu", NULL, "X", "Out", "threshold:f32=1 value>:f32=0"},
    {"prelu", NULL, "X Alpha", "Out", NCHW "mode:str=all"},
    {"maxout", NULL, "X", "Out", "groups:i32 axis:i32=1"},
    {"softmax", NULL, "X", "Out", "axis:i32=-1"},
    {"log_softmax", NULL, "X", "Out", "axis:i32=-1"},
    {"fused_softmax_mask", NULL, "X Mask", "Out", ""},
    SAME("fused_softmax_mask_upper_triangle"),
    NEWER("swiglu", "X Y?", "Out", ""),

    /* Reductions, scans and order */
    {"sum", "reduce_sum", "X axis>dim:i64[]=0", "Out", KEEP "dtype>out_dtype:dtype=-1 >reduce_all:b=0"},
    REDUCE("mean", "reduce_mean"), REDUCE("max", "reduce_max"), REDUCE("min", "reduce_min"),
    REDUCE_FIXED("all", "reduce_all"), REDUCE_FIXED("any", "reduce_any"),
    REDUCE_FIXED("amax", "reduce_amax"), REDUCE_FIXED("amin", "reduce_amin"),
    {"prod", "reduce_prod", "X axis>dim:i64[]=0", "Out", KEEP "reduce_all:b=0"},
    {"frobenius_norm", NULL, "X axis>dim:i64[]=0", "Out", "keep_dim:b=0 reduce_all:b=0"},
    {"logsumexp", NULL, "X", "Out", "axis:i32[]=0 keepdim:b=0 reduce_all:b=0"},
    UNARY("mean_all", "mean"), SAME("squared_l2_norm"), SAME("l1_norm"),
    NEWER("var", "X", "Out", SPREAD), NEWER("std", "X", "Out", SPREAD),
    NEWER("nansum", "X", "Out", "axis:i64[] dtype:dtype=-1 keepdim:b=0"),
    NEWER("reduce_as", "X Target", "Out", ""),
    {"renorm", NULL, "X", "Out", "p:f32 axis:i32 max_norm:f32"},
    {"clip_by_norm", NULL, "X", "Out", "max_norm:f32"},
    {"p_norm", NULL, "X", "Out", "porder:f32=2 axis:i32=-1 epsilon:f32=1e-12 keepdim:b=0 asvector:b=0"},
    {"norm", NULL, "X", "Out Norm", "axis:i32 epsilon:f32=1e-10 is_test:b=0"},
    {"dist", NULL, "X Y", "Out", "p:f32=2"},
    {"cumsum", NULL, "X axis:i32=-1", "Out", "flatten:b=0 exclusive:b=0 reverse:b=0"},
    {"cumprod", NULL, "X", "Out", "dim:i32 exclusive>:b=0 reverse>:b=0"},
    {"logcumsumexp", NULL, "X", "Out", "axis:i32=-1 flatten:b=0 exclusive:b=0 reverse:b=0"},
    RUNNING("cummax"), RUNNING("cummin"), ARG("argmax", "arg_max"), ARG("argmin", "arg_min"),
    {"argsort", NULL, "X", "Out Indices", "axis:i32=-1 descending:b=0 stable>:b"},
    {"topk", "top_k_v2", "X k:i32=1/K", "Out Indices", "axis:i32=-1 largest:b=1 sorted:b=1"},
    {"kthvalue", NULL, "X", "Out Indices", "k:i32=1 axis:i32=-1 keepdim:b=0"},
    {"median", NULL, "X", "Out MedianIndex", MIDDLE},
    {"nanmedian", NULL, "X", "Out MedianIndex", MIDDLE},
    {"mode", NULL, "X", "Out Indices", "axis:i32=-1 keepdim:b=0"},
    {"searchsorted", NULL, "SortedSequence Values", "Out", "out_int32:b=0 right:b=0"},
    {"unique", NULL, "X", "Out Indices Index Counts", "return_index:b=0 return_inverse:b=0 "
     "return_counts:b=0 axis:i32[] dtype:dtype=3 is_sorted:b=0"},
    {"unique_consecutive", NULL, "X", "Out Index Counts",
     "return_inverse:b=0 return_counts:b=0 axis:i32[] dtype:dtype=3"},
    {"histogram", NULL, "X Weight?", "Out", "bins:i64=100 min:f32=0 max:f32=0 density>:b=0"},
    {"bincount", NULL, "X Weights? minlength:i32=0", "Out", ""},

    /* Arrangement */
    {"reshape", "reshape2", "X shape:i64[]/Shape/ShapeTensor", "Out XShape?", ""},
    {"view_shape", "reshape2", "X", "Out", "dims>shape:i64[]"},
    {"squeeze", "squeeze2", "X axis>axes:i64[]", "Out XShape?", ""},
    {"unsqueeze", "unsqueeze2", "X axis>axes:i64[]/AxesTensor/AxesTensorList", "Out XShape?", ""},
    {"flatten", "flatten_contiguous_range", "X", "Out XShape?", "start_axis:i32=1 stop_axis:i32=1"},
    {"transpose", "transpose2", "X", "Out", "perm>axis:i32[]"},
    {"expand", "expand_v2", "X shape:i64[]/Shape/expand_shapes_tensor", "Out", ""},
    {"expand_as", "expand_as_v2", "X Y?", "Out", "target_shape:i32[]"},
    {"tile", NULL, "X repeat_times:i64[]/RepeatTimes/repeat_times_tensor", "Out", ""},
    {"concat", NULL, "X* axis:i32=0/AxisTensor", "Out", ""},
    {"stack", NULL, "X*", "Y", "axis:i32=0"},
    {"split", NULL, "X sections:i64[]//SectionsTensorList axis:i32=0/AxisTensor", "Out*", ">num:i32=0"},
    {"split_with_num", "split", "X axis:i32=0/AxisTensor", "Out*", "num:i32"},
    {"unbind", NULL, "X", "Out*", "axis:i32=0"},
    {"unstack", NULL, "X", "Y*", "axis:i32=0 num:i32=0"},
    {"meshgrid", NULL, "X*", "Out*", ""},
    {"broadcast_tensors", NULL, "X*", "Out*", ""},
    {"flip", NULL, "X", "Out", "axis:i32[]"},
    {"reverse", NULL, "X axis:i64[]", "Out", ""},
    {"roll", NULL, "X shifts:i64[]/ShiftsTensor", "Out", "axis:i64[]"},
    {"repeat_interleave", NULL, "X", "Out", "repeats>Repeats:i32 axis>dim:i32=0"},
    {"repeat_interleave_with_tensor_index", "repeat_interleave", "X RepeatsTensor", "Out", "axis>dim:i32=0"},
    {"pad", NULL, "X pad_value:f32=0", "Out", "paddings:i32[]"},
    {"pad3d", NULL, "X paddings:i64[]/Paddings", "Out",
     "mode:str=constant pad_value>value:f32=0 data_format:str=NCDHW"},
    {"frame", NULL, "X", "Out", "frame_length:i32 hop_length:i32 axis:i32=-1"},
    {"overlap_add", NULL, "X", "Out", "hop_length:i32 axis:i32=-1"},
    {"fft_c2c", NULL, "X", "Out", FOURIER},
    {"fft_r2c", NULL, "X", "Out", FOURIER "onesided:b=1"},
    {"fft_c2r", NULL, "X", "Out", FOURIER "last_dim_size:i64=0"},
    {"tril", "tril_triu", "X", "Out", "diagonal:i32=0 >lower:b=1"},
    {"triu", "tril_triu", "X", "Out", "diagonal:i32=0 >lower:b=0"},
    {"diag", "diag_v2", "X", "Out", "offset:i32=0 padding_value:f32=0"},
    {"diag_embed", NULL, "Input", "Out", "offset:i32=0 dim1:i32=-2 dim2:i32=-1"},
    {"diagonal", NULL, "Input", "Out", DIAGONAL},
    {"trace", NULL, "Input", "Out", DIAGONAL},
    {"fill_diagonal", NULL, "X", "Out", "value:f32=0 offset:i32=0 wrap:b=0"},
    {"fill_diagonal_tensor", NULL, "X Y", "Out", "offset:i64=0 dim1:i32=0 dim2:i32=1"},

    /* Indexing */
    {"slice", NULL, "Input " BOUNDS, "Out", "axes:i64[] infer_flags:i64[] decrease_axis:i64[]"},
    {"strided_slice", NULL, "Input " BOUNDS " strides:i64[]/StridesTensor/StridesTensorList", "Out",
     "axes:i32[] >decrease_axis:i32[]"},
    {"crop", "crop_tensor", "X shape:i64[]/Shape/ShapeTensor offsets:i64[]/Offsets/OffsetsTensor", "Out", ""},
    {"set_value", NULL, "Input " PLACES, "Out", PLACE_AXES "shape:i64[] values:scalar[]"},
    {"set_value_with_tensor", "set_value", "Input ValueTensor " PLACES, "Out", PLACE_AXES},
    {"gather", NULL, "X Index axis:i32=0/Axis", "Out", ""},
    {"gather_nd", NULL, "X Index", "Out", ""},
    {"index_select", NULL, "X Index", "Out", "axis>dim:i32=0"},
    {"index_sample", NULL, "X Index", "Out", ""},
    {"index_add", NULL, "X Index AddValue", "Out", "axis:i32=0"},
    {"index_put", NULL, "x indices* value", "out", "accumulate:b=0"},
    {"take_along_axis", NULL, "Input Index", "Result", "axis>Axis:i32"},
    {"put_along_axis", NULL, "Input Index Value", "Result",
     "axis>Axis:i32 reduce>Reduce:str=assign include_self>Include_self:b=1"},
    {"scatter", NULL, "X Ids Updates", "Out", "overwrite:b=1"},
    {"scatter_nd_add", NULL, "X Index Updates", "Out", ""},
    {"masked_select", NULL, "X Mask", "Y", ""},
    {"nonzero", "where_index", "Condition", "Out", ""},
    {"multiplex", NULL, "X* Ids", "Out", ""},
    {"one_hot", "one_hot_v2", "X num_classes>depth:i32/depth_tensor", "Out", ">dtype:dtype=5 >allow_out_of_range:b=0"},
    {"embedding", "lookup_table_v2", "Ids W", "Out", "padding_idx:i64=-1 sparse>is_sparse:b=0"},
    {"shard_index", NULL, "X", "Out", "index_num:i32 nshards:i32 shard_id:i32 ignore_value:i32=-1"},
    {"segment_pool", NULL, "X SegmentIds", "Out SummedIds", "pooltype:str=SUM"},
    {"sequence_mask", NULL, "X max_len>maxlen:i32=-1/MaxLenTensor", "Y", "out_dtype:dtype=3"},

    /* Matrices */
    {"matmul", "matmul_v2", "X Y", "Out", "transpose_x>trans_x:b=0 transpose_y>trans_y:b=0"},
    {"matmul", NULL, "X Y", "Out", "transpose_x>transpose_X:b=0 transpose_y>transpose_Y:b=0 >alpha:f32=1"},
    {"legacy_matmul", "matmul", "X Y", "Out",
     "transpose_x>transpose_X:b=0 transpose_y>transpose_Y:b=0 alpha:f32=1"},
    {"matmul_with_flatten", "mul", "X Y", "Out", "x_num_col_dims:i32=1 y_num_col_dims:i32=1"},
    {"fc", NULL, "Input W Bias?", "Out", "in_num_col_dims:i32=1 activation_type:str= padding_weights:b=0"},
    NEWER("baddbmm", "Input X Y", "Out", "beta:f32=1 alpha:f32=1"),
    NEWER("linear_v2", "X Weight Bias", "Out", "transpose_weight:b=0"),
    PAIR("bmm"), PAIR("dot"), PAIR("kron"), PAIR("solve"),
    {"mv", NULL, "X Vec", "Out", ""},
    {"addmm", NULL, "Input X Y", "Out", "beta>Beta:f32=1 alpha>Alpha:f32=1"},
    {"bilinear", "bilinear_tensor_product", "X Y Weight Bias?", "Out", ""},
    {"cross", NULL, "X Y", "Out", "axis>dim:i32=9"},
    {"einsum", NULL, "Operands*", "Out -* -*", "equation:str"},
    {"multi_dot", NULL, "X*", "Out", ""},
    {"inverse", NULL, "Input", "Output", ""},
    {"det", "determinant", "Input", "Out", ""},
    {"cholesky", NULL, "X", "Out", "upper:b=0"},
    {"slogdet", "slogdeterminant", "Input", "Out", ""},
    {"qr", NULL, "X", "Q R", "mode:str=reduced"},
    {"svd", NULL, "X", "U S VH", "full_matrices:b=0"},
    {"eigh", NULL, "X", "Eigenvalues Eigenvectors", "UPLO:str=L"},
    {"eigvalsh", NULL, "X", "Eigenvalues Eigenvectors", "uplo>UPLO:str=L is_test:b=0"},
    {"triangular_solve", NULL, "X Y", "Out", "upper:b=1 transpose:b=0 unitriangular:b=0"},
    {"matrix_power", NULL, "X", "Out", "n:i32"},

    /* Layers */
    CONV2D("conv2d"), CONV2D("depthwise_conv2d"),
    TRANSPOSED("conv2d_transpose"), TRANSPOSED("depthwise_conv2d_transpose"),
    {"conv3d", NULL, "Input Filter", "Output", CONV("1,1,1", "0,0,0")},
    {"conv3d_transpose", NULL, "Input Filter", "Output",
     CONV("1,1,1", "0,0,0") "output_padding:i32[] output_size:i32[]"},
    {"pool2d", NULL, "X kernel_size>ksize:i64[]", "Out", POOL("1,1", "0,0")},
    {"pool3d", NULL, "X", "Out", POOL("1,1,1", "0,0,0") "kernel_size>ksize:i32[]"},
    POOL_WITH_INDEX("max_pool2d_with_index", "1,1", "0,0"),
    POOL_WITH_INDEX("max_pool3d_with_index", "1,1,1", "0,0,0"),
    {"unpool", NULL, "X Indices output_size:i64[]", "Out",
     "ksize:i32[] strides:i32[]=1,1 padding>paddings:i32[]=0,0 " NCHW},
    RESIZE("nearest"), RESIZE("linear"), RESIZE("bilinear"), RESIZE("trilinear"), RESIZE("bicubic"),
    BATCH_NORM("batch_norm_", "MeanOut@1 VarianceOut@2"),
    BATCH_NORM("sync_batch_norm_", "MeanOut@1 VarianceOut@2"),
    BATCH_NORM("batch_norm", "MeanOut VarianceOut"),
    {"layer_norm", NULL, "X Scale? Bias?", "Y Mean Variance", "epsilon:f32=1e-5 begin_norm_axis:i32=1"},
    {"group_norm", NULL, "X Scale? Bias?", "Y Mean Variance", "epsilon:f32=1e-5 groups:i32 " LAYOUT},
    {"instance_norm", NULL, "X Scale? Bias?", "Y SavedMean SavedVariance", "epsilon:f32=1e-5"},
    NEWER("rms_norm", "X Scale?", "Y -", "normalized_shape:i64[] epsilon:f64=1e-5"),
    {"lrn", NULL, "X", "Out MidOut", "n:i32=5 k:f32=2 alpha:f32=1e-4 beta:f32=75e-2 " NCHW},
    {"spectral_norm", NULL, "Weight U V", "Out", "dim:i32=0 power_iters:i32=1 eps:f32=1e-12"},
    {"flash_attn", NULL, "q k v fixed_seed_offset? attn_mask?", "out - - -",
     "dropout:f32=0 causal:b=0 return_softmax:b=0 is_test:b=0 rng_name:str="},
    {"add_position_encoding", NULL, "X", "Out", "alpha:f32=1 beta:f32=1"},
    {"rrelu", NULL, "X", "Out Noise", "lower:f32=125e-3 upper:f32=333333333e-9 is_test:b=0"},
    {"shuffle_channel", NULL, "X", "Out", "group:i32=1"},
    {"affine_channel", NULL, "X Scale Bias", "Out", "data_layout:str=NCHW"},
    {"dropout", NULL, "X Seed? p>dropout_prob:f32=5e-1", "Out Mask",
     "is_test:b=0 mode>dropout_implementation:str=downgrade_in_infer seed:i32=0 fix_seed:b=0"},
    {"rnn", NULL, "Input PreState* WeightList* SequenceLength? -", "Out - State* -",
     "dropout_prob:f32=0 is_bidirec:b=0 input_size:i32=10 hidden_size:i32=100 num_layers:i32=1 "
     "mode:str=RNN_TANH seed:i32=0 is_test:b=0"},
    {"pixel_shuffle", NULL, "X", "Out", "upscale_factor:i32=1 " NCHW},
    {"pixel_unshuffle", NULL, "X", "Out", "downscale_factor:i32=1 " NCHW},
    {"channel_shuffle", NULL, "X", "Out", "groups:i32 " NCHW},
    {"temporal_shift", NULL, "X", "Out", "seg_num:i32 shift_ratio:f32=25e-2 " NCHW},
    {"unfold", NULL, "X", "Y", PATCHES},
    {"fold", NULL, "X", "Y", PATCHES "output_sizes:i32[]"},
    {"affine_grid", NULL, "Theta output_shape:i64[]/OutputShape", "Output", "align_corners:b=1"},
    {"grid_sample", "grid_sampler", "X Grid", "Output",
     "mode:str=bilinear padding_mode:str=zeros align_corners:b=1"},
    {"viterbi_decode", NULL, "Input Transition Length", "Scores Path", "include_bos_eos_tag:b=1"},
    {"gather_tree", NULL, "Ids Parents", "Out", ""},
    {"crf_decoding", NULL, "Emission Transition Label? Length?", "ViterbiPath", ""},
    {"ctc_align", NULL, "Input InputLength?", "Output OutputLength",
     "blank:i32=0 merge_repeated:b=1 padding_value:i32=0"},
    {"edit_distance", NULL, "Hyps Refs HypsLength? RefsLength?", "SequenceNum Out", "normalized:b=0"},

    /* Quantisation */
    QUANTISE("quantize_linear"), QUANTISE("dequantize_linear"),
    {"fake_quantize_dequantize_abs_max", NULL, "X", "Out OutScale", ROUNDED},
    {"fake_channel_wise_quantize_dequantize_abs_max", NULL, "X", "Out OutScale", ROUNDED "quant_axis:i32=0"},
    {"fake_quantize_dequantize_moving_average_abs_max", NULL, "X InScale InAccum? InState?",
     "Out OutScale OutState OutAccum", ROUNDED "moving_rate:f32=9e-1 is_test:b=0"},
    {"moving_average_abs_max_scale", NULL, "X InAccum? InState?", "Out OutScale OutState OutAccum",
     "moving_rate:f32=9e-1 is_test:b=0"},

    /* Losses */
    {"cross_entropy_with_softmax", "softmax_with_cross_entropy", "Logits Label", "Softmax Loss",
     "soft_label:b=0 use_softmax:b=1 numeric_stable_mode:b=1 ignore_index:i32=-100 axis:i32=-1"},
    {"sigmoid_cross_entropy_with_logits", NULL, "X Label pos_weight?", "Out",
     "normalize:b=0 ignore_index:i32=-100"},
    {"bce_loss", NULL, "X Label", "Out", ""},
    {"nll_loss", NULL, "X Label Weight?", "Out Total_weight", "ignore_index:i64=-100 reduction:str=mean"},
    {"huber_loss", NULL, "X Y", "Out Residual", "delta:f32=1"},
    {"kldiv_loss", NULL, "X Target", "Loss", "reduction:str=mean log_target>:b=0"},
    {"log_loss", NULL, "Predicted Labels", "Loss", "epsilon:f32=1e-4"},
    {"label_smooth", NULL, "X PriorDist?", "Out", "epsilon:f32=0"},
    {"warpctc", NULL, "Logits Label LogitsLength? LabelLength?", "Loss -", "blank:i32=0 norm_by_times:b=0"},
    {"accuracy", NULL, "Out Indices Label", "Accuracy Correct Total", ""},

    /* Detection */
    {"prior_box", NULL, "Input Image", "Boxes Variances", "min_sizes:f32[] max_sizes:f32[] "
     "aspect_ratios:f32[] variances:f32[] flip:b=1 clip:b=1 step_w:f32=0 step_h:f32=0 "
     "offset:f32=5e-1 min_max_aspect_ratios_order:b=0"},
    {"anchor_generator", NULL, "Input", "Anchors Variances",
     "anchor_sizes:f32[] aspect_ratios:f32[] variances:f32[] stride:f32[]=16,16 offset:f32=5e-1"},
    {"box_coder", NULL, "PriorBox PriorBoxVar? TargetBox", "OutputBox",
     "code_type:str=encode_center_size box_normalized:b=1 axis:i32=0 variance:f32[]"},
    {"box_clip", NULL, "Input ImInfo", "Output", ""},
    {"yolo_box", NULL, "X ImgSize", "Boxes Scores", "anchors:i32[] class_num:i32=1 conf_thresh:f32=1e-2 "
     "downsample_ratio:i32=32 clip_bbox:b=1 scale_x_y:f32=1 iou_aware:b=0 iou_aware_factor:f32=5e-1"},
    {"nms", NULL, "Boxes", "KeepBoxesIdxs", "threshold>iou_threshold:f32=1"},
    {"multiclass_nms3", NULL, "BBoxes Scores RoisNum?", "Out Index NmsRoisNum",
     SUPPRESS "nms_threshold:f32=3e-1 nms_eta:f32=1"},
    {"matrix_nms", NULL, "BBoxes Scores", "Out Index RoisNum",
     SUPPRESS "post_threshold:f32=0 use_gaussian:b=0 gaussian_sigma:f32=2"},
    {"generate_proposals", "generate_proposals_v2", "Scores BboxDeltas ImShape Anchors Variances",
     "RpnRois RpnRoiProbs RpnRoisNum", "pre_nms_top_n>pre_nms_topN:i32 "
     "post_nms_top_n>post_nms_topN:i32 nms_thresh:f32 min_size:f32 eta:f32=1 pixel_offset:b=1"},
    {"distribute_fpn_proposals", NULL, "FpnRois RoisNum?", "MultiFpnRois* MultiLevelRoIsNum* RestoreIndex",
     "min_level:i32 max_level:i32 refer_level:i32 refer_scale:i32 pixel_offset:b=1"},
    {"collect_fpn_proposals", NULL, "MultiLevelRois* MultiLevelScores* MultiLevelRoIsNum*?",
     "FpnRois RoisNum", "post_nms_topn>post_nms_topN:i32"},
    {"bipartite_match", NULL, "DistMat", "ColToRowMatchIndices ColToRowMatchDist",
     "match_type:str=bipartite dist_threshold:f32=5e-1"},
    {"roi_align", NULL, "X ROIs RoisNum?", "Out", POOLED "sampling_ratio:i32=-1 aligned:b=0"},
    {"roi_pool", NULL, "X ROIs RoisNum?", "Out Argmax", POOLED},
    {"psroi_pool", NULL, "X ROIs RoisNum?", "Out", POOLED "output_channels:i32=1"},
    {"deformable_conv", NULL, "Input Offset Filter Mask?", "Output", "strides:i32[]=1,1 "
     "paddings:i32[]=0,0 dilations:i32[]=1,1 deformable_groups:i32=1 groups:i32=1 im2col_step:i32=64"},
    {0},
};
// clang-format on

"""Which of Paddle's functions are also methods of `Tensor`, and which have an in-place form."""

# ruff: noqa: SIM905

METHODS = """
    abs acos acosh add add_n addmm all allclose amax amin angle any argmax argmin argsort
    argwhere as_complex as_real as_strided asin asinh atan atan2 atanh atleast_1d atleast_2d
    atleast_3d baddbmm bincount bitwise_and bitwise_invert bitwise_left_shift bitwise_not
    bitwise_or bitwise_right_shift bitwise_xor block_diag bmm broadcast_shape broadcast_shapes
    broadcast_tensors broadcast_to bucketize cast cdist ceil chunk clamp clip clone combinations
    concat conj copysign cos cosh count_nonzero create_tensor cross cummax cummin cumprod cumsum
    cumulative_trapezoid deg2rad diag diag_embed diagflat diagonal diagonal_scatter diff digamma
    dist div divide dot dsplit eq equal equal_all erf erfinv exp expand expand_as expm1
    fill_diagonal_tensor flatten flip floor floor_divide floor_mod fmax fmin frac frexp gammainc
    gammaincc gammaln gather gather_nd gcd ge greater greater_equal greater_than gt heaviside
    histogram histogram_bin_edges histogramdd hsplit hypot i0 i0e i1 i1e imag increment
    index_add index_fill index_put index_sample index_select inner inverse is_complex is_empty
    is_floating_point is_integer is_tensor isclose isfinite isin isinf isnan isneginf isposinf
    isreal kron kthvalue lcm ldexp le lerp less less_equal less_than lgamma log log10 log1p log2
    logaddexp logcumsumexp logical_and logical_not logical_or logical_xor logit logsumexp lt
    masked_fill masked_scatter masked_select matmul matrix_transpose max maximum mean median min
    minimum mm mod mode moveaxis msort mul multigammaln multinomial multiplex multiply mv
    nan_to_num nanmean nanmedian nanquantile nansum narrow ne neg negative nextafter nonzero
    not_equal numel outer permute polar polygamma pow prod put_along_axis quantile rad2deg rank
    ravel real reciprocal reduce_as remainder renorm repeat_interleave reshape reverse roll
    rot90 round rsqrt scale scatter scatter_add scatter_nd scatter_nd_add scatter_reduce
    select_scatter sgn shard_index sigmoid sign signbit sin sinc sinh slice slice_scatter
    softmax sort split sqrt square squeeze stack stanh std strided_slice sub subtract sum
    swapaxes swapdims t take take_along_axis take_along_dim tan tanh tensor_split tensordot tile
    top_p_sampling topk trace transpose trapezoid tril triu true_divide trunc unbind unflatten
    unfold unique unique_consecutive unsqueeze unstack vander var view view_as view_as_complex
    view_as_real vsplit where
""".split()

# Those of `paddle.linalg`, which is imported when one of them is first called.
LINALG_METHODS = """
    cholesky cholesky_inverse cholesky_solve cond corrcoef cov eig eigvals eigvalsh
    householder_product lstsq lu lu_unpack matrix_power multi_dot norm ormqr pca_lowrank pinv qr
    slogdet solve svd_lowrank
""".split()

# The in-place forms that only write the function's result over its first argument.
IN_PLACE = """
    abs acos acosh add addmm asin asinh atan atanh baddbmm bitwise_and bitwise_invert
    bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor cast ceil clamp
    clip copysign cos cosh cumprod cumsum digamma div divide equal erf erfinv exp expm1 floor
    floor_divide floor_mod frac gammainc gammaincc gammaln gcd greater_equal greater_than hypot
    i0 index_add index_fill index_put lcm ldexp lerp less less_equal less_than lgamma log log10
    log1p log2 logical_and logical_not logical_or logical_xor logit masked_fill masked_scatter
    mod mul multigammaln multiply nan_to_num neg not_equal polygamma pow put_along_axis
    reciprocal remainder renorm round rsqrt scale scatter scatter_add sigmoid sin sinc sinh sqrt
    square sub subtract tan tanh tril triu trunc
""".split()

"""Layers with parameters, image ops, losses and metrics, with their gradients."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers, nets
from paddle.fluid.layer_helper import LayerHelper
from record import drawn, ragged, started, trained

LENGTHS = [2, 0, 3]


class Inputs:
    """Declares inputs with an open batch dim, and keeps what each is fed."""

    def __init__(self):
        self.feed, self.learned = {}, []

    def given(self, values, dtype="float32", lengths=None):
        name, values = f"input{len(self.feed)}", np.array(values, dtype)
        self.feed[name] = values if lengths is None else ragged(values, lengths)
        return fluid.data(name, [-1, *values.shape[1:]], dtype, int(lengths is not None))

    def real(self, *shape, lengths=None):
        variable = self.given(drawn(str(len(self.feed)), *shape), lengths=lengths)
        variable.stop_gradient = False
        self.learned.append(variable)
        return variable

    def ids(self, *values, lengths=None):
        return self.given([[value] for value in values], "int64", lengths)

    def values(self, *results):
        return started().run(feed=self.feed, fetch_list=results, return_numpy=False)

    def with_gradients(self, *results):
        """The results, each parameter's name and shape, and the gradients of a sum over all."""
        terms = [layers.reduce_sum(layers.sin(result + 1)) for result in results]
        learned = self.learned + [p for p in sorted_parameters() if p.trainable]
        gradients = fluid.gradients(layers.sums(terms), learned)
        found = self.values(*results, *gradients)
        return [parameters(), found[: len(results)], [np.array(g) for g in found[len(results) :]]]


def sorted_parameters():
    found = fluid.default_main_program().global_block().all_parameters()
    return sorted(found, key=lambda parameter: parameter.name)


def parameters():
    return " ".join(f"{p.name}{list(p.shape)}" for p in sorted_parameters())


def state(*names):
    return [np.array(fluid.global_scope().find_var(name).get_tensor()) for name in names]


def case_fc():
    inputs = Inputs()
    rows, cubes = inputs.real(5, 1, 4, lengths=LENGTHS), inputs.real(5, 2, 3)
    results = [
        layers.fc(rows, 3, act="tanh"),
        layers.fc([rows, cubes], 2, param_attr=["left", "right"], name="both"),
        layers.fc(cubes, 4, num_flatten_dims=2, bias_attr=False),
        layers.fc(cubes, 4, num_flatten_dims=-1, bias_attr=False, act="softmax"),
    ]
    return [result.name for result in results], inputs.with_gradients(*results)


def case_activations_by_name():
    inputs = Inputs()
    x = inputs.real(5, 2, lengths=[2, 3]) * 9
    names = ["abs", "brelu", "hard_sigmoid", "hard_swish", "leaky_relu", "sequence_softmax"]
    return inputs.values(*(layers.fc(x, 1, act=name) for name in names))


def case_tables():
    inputs = Inputs()
    ids, x, y = inputs.ids(1, 0, 5, 1, 2, lengths=LENGTHS), inputs.real(5, 3), inputs.real(5, 2)
    return inputs.with_gradients(
        layers.embedding(ids, [6, 3], padding_idx=-1),
        fluid.embedding(ids, [6, 2], padding_idx=1),
        layers.bilinear_tensor_product(x, y, 4, "tanh"),
    )


def case_one_hot_and_counts():
    inputs = Inputs()
    ids, rows = inputs.ids(1, 0, 3, 1, 2, lengths=LENGTHS), inputs.real(5, 4, lengths=LENGTHS)
    counts = inputs.given(np.ones([3, 2]))
    return inputs.values(
        fluid.one_hot(ids, 4),
        fluid.one_hot(ids, 2, allow_out_of_range=True),
        *(layers.continuous_value_model(rows, counts, use) for use in (True, False)),
    )


def case_dropout():
    inputs = Inputs()
    x, modes = inputs.real(5, 2, lengths=LENGTHS), ("downgrade_in_infer", "upscale_in_train")
    results = [
        layers.dropout(x, 0.25, seed=seed, dropout_implementation=mode)
        for mode in modes
        for seed in (None, 3)
    ]
    results.append(layers.dropout(x, 0.5, is_test=True))
    clone = fluid.default_main_program().clone(for_test=True)
    return started().run(clone, inputs.feed, results, return_numpy=False)


def case_convolutions():
    inputs = Inputs()
    x, last, cube = inputs.real(2, 4, 6, 5), inputs.real(2, 5, 6, 3), inputs.real(1, 2, 4, 3, 4)
    return inputs.with_gradients(
        layers.conv2d(x, 6, [3, 2], 2, [1, 0, 2, 1], groups=2, act="relu"),
        layers.conv2d(x, 8, 3, padding="SAME", groups=4, use_cudnn=False, bias_attr=False),
        layers.conv2d(last, 2, 2, dilation=2, data_format="NHWC", name="last"),
        layers.conv3d(cube, 3, 2, padding=1),
        layers.conv2d_transpose(x, 2, filter_size=3, stride=2, padding=1),
        layers.conv2d_transpose(x, 4, output_size=[13, 10], stride=2, groups=4, use_cudnn=False),
        layers.conv3d_transpose(cube, 2, filter_size=2, stride=2),
    )


def case_norms():
    inputs = Inputs()
    x, rows = inputs.real(3, 4, 2, 3), inputs.real(5, 3, lengths=LENGTHS)
    last, scale, bias = inputs.real(3, 2, 2, 4), inputs.real(4), inputs.real(4)
    found = inputs.with_gradients(
        layers.batch_norm(x, "relu", momentum=0.7),
        layers.batch_norm(rows, moving_mean_name="mean", moving_variance_name="variance"),
        layers.batch_norm(last, data_layout="NHWC", use_global_stats=True),
        layers.instance_norm(x),
        layers.layer_norm(rows, act="tanh"),
        layers.layer_norm(x, shift=False, begin_norm_axis=2),
        # Without a scale, 1.8.5's gradient is wrong.
        layers.group_norm(inputs.given(drawn("plain", 2, 4, 2, 2)), 2),
        layers.group_norm(last, 2, 1e-3, "scale", "shift", data_layout="NHWC"),
        layers.lrn(x, 3, 2.0, 0.5),
        layers.lrn(last, alpha=0.3, data_format="NHWC"),
        layers.affine_channel(x, scale, bias, act="tanh"),
        layers.affine_channel(last, scale, bias, "NHWC"),
        *(layers.prelu(x, mode) for mode in ("all", "channel", "element")),
    )
    return found, state("batch_norm_0.w_1", "batch_norm_0.w_2", "mean", "variance")


def case_rarer_norms():
    inputs = Inputs()
    slots, weight = inputs.given([[1, 2, 0, 4], [3, 4, 5, 6]]), layers.assign(drawn("w", 2, 3, 2))
    starts = {"batch_size": 10, "batch_sum": 5, "batch_square": 40, "scale_w": 2, "bias": 1}
    results = [
        layers.data_norm(slots, "tanh", param_attr=starts),
        layers.data_norm(
            slots, None, 1e-5, starts, name="b", slot_dim=2, enable_scale_and_shift=True
        ),
        layers.spectral_norm(weight, 1, power_iters=100),
        layers.inplace_abn(inputs.real(3, 2, 2, 2) * 2, "leaky_relu", act_alpha=0.2),
        layers.inplace_abn(inputs.real(3, 2, 2, 2) * 2, "elu"),
    ]
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    return parameters(), executor.run(feed=inputs.feed, fetch_list=results)


def case_pools():
    inputs = Inputs()
    x, cube = inputs.real(2, 2, 6, 7), inputs.real(1, 2, 4, 5, 4)
    return inputs.with_gradients(
        layers.pool2d(x, 2, pool_stride=2),
        layers.pool2d(x, [3, 2], "max", 2, [1, 0], ceil_mode=True),
        layers.pool2d(x, 3, "avg", 2, 1, ceil_mode=True),
        layers.pool2d(x, 3, "avg", 2, 1, ceil_mode=True, exclusive=False),
        layers.pool2d(x, 2, "avg", 2, "SAME", data_format="NHWC"),
        layers.pool2d(x, 7, "avg", 7),
        layers.pool2d(x, 2, "avg", global_pooling=True),
        layers.pool2d(x, global_pooling=True, data_format="NHWC"),
        layers.pool3d(cube, 2, "avg", 2, [1, 0, 1]),
        layers.pool3d(cube, global_pooling=True),
        layers.adaptive_pool2d(x, [4, 3]),
        layers.adaptive_pool2d(x, 3, "avg"),
        layers.adaptive_pool3d(cube, 2, "avg"),
    )


def case_pool_indices():
    inputs = Inputs()
    return inputs.values(
        *layers.adaptive_pool2d(inputs.real(1, 2, 5, 4), 2, require_index=True),
        *layers.adaptive_pool3d(inputs.real(1, 1, 3, 5, 4), 2, require_index=True),
    )


def case_resizing():
    inputs = Inputs()
    x, cube = inputs.real(2, 2, 4, 6), inputs.real(1, 2, 3, 2, 4)
    size, side = inputs.given([5, 3], "int32"), layers.fill_constant([1], "int32", 7)
    grid = layers.affine_grid(inputs.real(2, 2, 3) * 2, [2, 2, 4, 6])
    return inputs.with_gradients(
        layers.resize_bilinear(x, [7, 4]),
        layers.resize_bilinear(x, scale=1.6, align_corners=False),
        layers.resize_bilinear(x, size, align_corners=False, align_mode=0),
        layers.resize_bilinear(x, [side, 3], data_format="NHWC"),
        layers.resize_nearest(x, scale=2.0),
        layers.resize_nearest(x, scale=layers.fill_constant([1], "float32", 1.5)),
        layers.resize_nearest(x, [2, 2], actual_shape=size, align_corners=False),
        layers.resize_trilinear(cube, [4, 3, 3]),
        layers.image_resize(x, [3, 9], resample="NEAREST"),
        layers.image_resize_short(x, 5),
        layers.interpolate(x, [6, 5], resample="BICUBIC", align_corners=False),
        layers.grid_sampler(x, grid),
    )


def case_rearranging():
    inputs = Inputs()
    x, y = inputs.real(4, 8, 4, 6), inputs.real(4, 3, 4, 6)
    return inputs.with_gradients(
        layers.pad2d(y, [1, 0, 2, 1], pad_value=0.5),
        layers.pad2d(y, [0, 2, 1, 0], "reflect", data_format="NHWC"),
        layers.pad2d(y, inputs.given([2, 1, 0, 3], "int32"), "edge"),
        layers.space_to_depth(x, 2),
        layers.shuffle_channel(inputs.given(drawn("six", 1, 6, 1, 2)), 2),
        layers.shuffle_channel(x[:, :4], 2),  # 1.8.5's gradient is only right for 2 groups of 2
        layers.temporal_shift(x, 2),
        layers.pixel_shuffle(x, 2),
        layers.fsp_matrix(x, y),
        layers.unfold(y, [2, 3], 2, [1, 0]),
        layers.random_crop(inputs.given(drawn("whole", 2, 3, 4)), [3, 4], seed=1),
    )


def case_class_losses():
    inputs = Inputs()
    x, label = inputs.real(5, 4, lengths=LENGTHS), inputs.ids(1, 0, 3, 1, 2, lengths=LENGTHS)
    cube, chances = inputs.real(2, 3, 2), layers.softmax(x)
    soft = layers.label_smooth(layers.one_hot(label, 4), epsilon=0.2)
    soft.stop_gradient = True
    prior = layers.assign(np.array([[0.1, 0.2, 0.3, 0.4]], "float32"))
    return inputs.with_gradients(
        layers.cross_entropy(chances, label),
        layers.cross_entropy(chances, label, ignore_index=1),
        layers.cross_entropy(chances, soft, soft_label=True),
        layers.softmax_with_cross_entropy(x, label),
        # 1.8.5 gives an ignored row a gradient.
        layers.softmax_with_cross_entropy(inputs.given(drawn("x", 5, 4)), label, ignore_index=3),
        layers.softmax_with_cross_entropy(x, soft, soft_label=True),
        layers.softmax_with_cross_entropy(
            cube, inputs.given([[[2, 0]], [[1, 1]]], "int64"), axis=1
        ),
        layers.label_smooth(soft, prior),
        layers.bpr_loss(x, label),
        layers.dice_loss(chances, label),
        *(layers.kldiv_loss(x, soft, kind) for kind in ("mean", "sum", "batchmean")),
    )


def case_pointwise_losses():
    inputs = Inputs()
    x, y = inputs.real(5, 1, lengths=LENGTHS) * 4, inputs.real(5, 1, lengths=LENGTHS)
    wide, other = inputs.real(3, 2, 2) * 4, inputs.real(3, 2, 2)
    left, right = inputs.real(5, 1), inputs.real(5, 1)
    weights = [inputs.given(drawn(key, 3, 2, 2) + 1) for key in "io"]
    chance, sign = inputs.given([[1], [0], [0.25], [1], [0]]), inputs.given([[1], [-1]] * 2 + [[1]])
    return inputs.with_gradients(
        layers.square_error_cost(x, y),
        layers.mse_loss(x, y),
        layers.huber_loss(x, y, 0.7),
        layers.smooth_l1(wide, other),
        layers.smooth_l1(wide, other, *weights, sigma=2.0),
        layers.log_loss(layers.sigmoid(x), chance),
        layers.sigmoid_cross_entropy_with_logits(x, chance),
        layers.sigmoid_cross_entropy_with_logits(x, sign, ignore_index=-1, normalize=True),
        layers.rank_loss(chance, left, right),
        layers.margin_rank_loss(sign, left, right, 0.3),
    )


def case_special_losses():
    inputs = Inputs()
    codes = inputs.given([[-2], [-1], [0.3], [1.6], [1], [0]])
    labels = inputs.given([[2], [0], [-1], [3]], "int32")
    groups = layers.assign(np.array([0, 1, 0, 2], "float32"))
    return inputs.with_gradients(
        layers.teacher_student_sigmoid_loss(inputs.real(6, 1) * 6, codes, 2.0, -2.0),
        layers.sigmoid_focal_loss(inputs.real(4, 3) * 4, labels, inputs.given([2], "int32"), 1.5),
        layers.npair_loss(inputs.real(4, 3), inputs.real(4, 3), groups, 0.1),
    )


def case_many_classes():
    inputs = Inputs()
    x, label = inputs.real(3, 4), inputs.ids(4, 0, 2)
    paths = inputs.given([[0, 1, -1], [0, 2, 3], [0, 2, -1]], "int64")
    turns = inputs.given([[0, 1, -1], [1, 0, 1], [1, 1, -1]], "int64")
    samples = inputs.given([[4, 1, 4], [0, 2, 3], [2, 0, 1]], "int64")
    chances, weights = inputs.given(drawn("q", 3, 3) + 0.5), inputs.given([[1], [2], [0.5]])
    return inputs.with_gradients(
        layers.hsigmoid(x, label, 6),
        layers.hsigmoid(x, label, 4, path_table=paths, path_code=turns, is_custom=True),
        # These samplers can only draw the class 0.
        layers.nce(x, inputs.ids(0, 0, 0), 1, num_neg_samples=3),
        layers.nce(x, inputs.ids(1, 0, 1), 2, weights, sampler="log_uniform", bias_attr=False),
        layers.sampled_softmax_with_cross_entropy(
            inputs.real(3, 5), label, 2, 1, True, True, samples, chances
        ),
    )


def case_center_loss():
    inputs = Inputs()
    start = fluid.ParamAttr(initializer=fluid.initializer.Constant(0.1), trainable=False)
    loss = layers.center_loss(inputs.real(4, 3), inputs.ids(2, 0, 2, 2), 3, 0.5, start)
    return inputs.with_gradients(loss), state("center_loss_0.w_0")


def case_metrics():
    inputs = Inputs()
    scores, label = layers.softmax(inputs.real(8, 2) * 5), inputs.ids(0, 1, 1, 0, 1, 0, 0, 1)
    guess, truth = (inputs.given([ids], "int32") for ids in ([0, 1, 1, 3, 3], [0, 1, 3, 3, 0]))
    area, recent, counts = layers.auc(scores, label, num_thresholds=7)
    results = [area, recent, *counts[2:], *layers.mean_iou(guess, truth, 4)]
    results.append(layers.accuracy(scores, label))
    results.append(layers.accuracy(inputs.real(8, 4), label, k=2))
    executor, clone = started(), fluid.default_main_program().clone(for_test=True)
    return [executor.run(clone, inputs.feed, results) for _ in range(2)]


def case_nets():
    inputs = Inputs()
    x, q, k = inputs.real(2, 2, 6, 6), inputs.real(2, 3, 4), inputs.real(2, 5, 4)
    return inputs.with_gradients(
        nets.simple_img_conv_pool(x, 3, 3, 2, 2, pool_type="avg", conv_padding=1, act="tanh"),
        nets.img_conv_group(x, [3, 2], 2, conv_act="tanh", conv_with_batchnorm=[True, False]),
        nets.sequence_conv_pool(inputs.real(5, 3, lengths=[2, 3]), 4, 3),
        nets.glu(x, 1),
        nets.scaled_dot_product_attention(q, k, k),
        nets.scaled_dot_product_attention(q, k, k, num_heads=2),
    )


def case_layer_helper():
    def gain(input, param_attr=None, bias_attr=None, act=None, name=None):
        helper = LayerHelper("gain", **locals())
        weight = helper.create_parameter(helper.param_attr, input.shape[1:2], helper.input_dtype())
        out = helper.create_variable_for_type_inference(helper.input_dtype())
        helper.append_op(
            type="elementwise_mul",
            inputs={"X": helper.input(), "Y": weight},
            outputs={"Out": out},
            attrs={"axis": 1},
        )
        return helper.append_activation(helper.append_bias_op(out, 1, 2))

    inputs = Inputs()
    x = inputs.real(2, 3, 2)
    return inputs.with_gradients(gain(x, act="tanh"), gain(x, bias_attr=False, name="plain"))


def case_lenet():
    inputs = Inputs()
    x, label = inputs.given(drawn("images", 6, 1, 12, 12)), inputs.ids(0, 1, 2, 2, 1, 0)
    x = layers.batch_norm(nets.simple_img_conv_pool(x, 4, 3, 2, 2, act="relu"))
    chances = layers.fc(nets.simple_img_conv_pool(x, 6, 2, 2, 2, act="relu"), 3, act="softmax")
    loss, accuracy = (
        layers.mean(layers.cross_entropy(chances, label)),
        layers.accuracy(chances, label),
    )
    clone = fluid.default_main_program().clone(for_test=True)
    fluid.optimizer.Momentum(0.05, 0.9).minimize(loss)
    losses = trained(loss, **inputs.feed)
    executor = fluid.Executor(fluid.CPUPlace())
    return losses, [executor.run(clone, inputs.feed, [loss, accuracy]) for _ in range(2)]


def case_word2vec():
    inputs = Inputs()
    *context, word = (inputs.ids(*range(start, start + 4)) for start in range(4))
    rows = [layers.embedding(ids, [9, 3], is_sparse=True, param_attr="shared") for ids in context]
    chances = layers.fc(layers.fc(layers.concat(rows, 1), 5, act="sigmoid"), 9, act="softmax")
    loss = layers.mean(layers.cross_entropy(chances, word))
    fluid.optimizer.Adagrad(0.1).minimize(loss)
    return parameters(), trained(loss, **inputs.feed)

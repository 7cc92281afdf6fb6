"""The layers that have no parameters. Each case is one program, with a result for each line."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers as L
from record import drawn, fetched, ragged


def array(values, dtype="float32"):
    return L.assign(np.array(values, dtype))


def ints(*values):
    return array(values, "int32")


class Inputs:
    """Makes inputs, whose first dim is open unless `fixed`, and runs the program on them."""

    def __init__(self, fixed=False):
        self.feed, self.variables, self.fixed = {}, [], fixed

    def __call__(self, *shape, times=1, plus=0, lengths=None):
        name = f"x{len(self.feed)}"
        values = drawn(name, *shape) * times + plus
        self.feed[name] = ragged(values, lengths) if lengths else values
        dims = shape if self.fixed else [None, *shape[1:]]
        self.variables.append(fluid.data(name, dims, lod_level=int(bool(lengths))))
        self.variables[-1].stop_gradient = False
        return self.variables[-1]

    def give(self, *results):
        return fetched(L.utils.flatten(results), **self.feed)

    def give_with_gradients(self, *results):
        """Also each input's gradient of a sum in which every result has a weight of its own."""
        results = L.utils.flatten(results)
        loss = L.sums([L.reduce_sum(L.sin(y + float(i))) for i, y in enumerate(results)])
        gradients = fluid.gradients(loss, self.variables)
        return [np.array(value) for value in self.give(results, gradients)]


def case_constants():
    inputs = Inputs()
    x, size = inputs(3, 2), ints(2)
    return inputs.give(
        L.fill_constant([2, size], "int32", 1.7),
        L.fill_constant(L.shape(x), "float64", L.ones([1], "float64")),
        L.fill_constant([1], "int64", 2**53 + 1) - L.fill_constant([1], "int64", 2**53),
        L.fill_constant_batch_size_like(x, [-1, 4], "int64", 3),
        L.fill_constant_batch_size_like(x, [3, 9], "bool", 1, input_dim_idx=1, output_dim_idx=1),
        [L.ones([2], "int64"), L.zeros([1, 2], "float32"), L.ones_like(x), L.zeros_like(x)],
        [L.full([2], 3), L.full([size], 3, dtype="int32"), L.full_like(x, 1.5, dtype="int32")],
        [L.range(0.5, 5.5, 1.5, "int32"), L.range(size, 3, 0.25, "float32"), L.arange(1, 4)],
        [L.linspace(0, 10, 5, "float32"), L.linspace(1, 2, size, "float64")],
        [L.eye(2), L.eye(2, 3, [2, 1], "int32"), L.diag(np.int32([1, 2])), L.diag_embed(x, 1)],
        [L.shape(x), L.size(x), L.reshape(L.rank(x), [1]), L.cast(x * 9, "int64")],
    )


def case_a_batch_of_sequences_has_as_many_rows_as_sequences():
    inputs = Inputs()
    declared, undeclared = inputs(5, 2, lengths=[2, 3]), L.data("undeclared", [2])
    inputs.feed["undeclared"] = inputs.feed["x0"]
    return inputs.give(
        [L.fill_constant_batch_size_like(x, [-1, 3], "float32", 1) for x in (declared, undeclared)],
        L.shape(L.uniform_random_batch_size_like(declared, [-1, 3])),
    )


def case_names_of_variables():
    made = [
        L.create_parameter([2, 3], "float32"),
        L.create_parameter([2], "float32", is_bias=True),
        L.create_parameter([2], "float32", name="given"),
        L.create_parameter([2], "float32", name="owner", attr=fluid.ParamAttr()),
        L.create_global_var([1], 2, "int64", persistable=True),
        L.create_global_var([1], 2, "float32", persistable=True, name="rate"),
        L.create_tensor("float32"),
    ]
    named = [L.mean(made[0], "loss"), L.reduce_sum(made[0], name="sum"), L.relu(made[0], "act")]
    return [[x.name, x.persistable] for x in made + named]


def case_writes_to_variables():
    inputs = Inputs()
    x = inputs(3, 2)
    targets = [L.zeros([1], "float32") for _ in range(7)] + [L.create_tensor("float32")]
    flag, row = L.zeros([1], "bool"), L.create_tensor("int64")
    fresh = fluid.default_main_program().global_block().create_var(shape=[-1, 2], dtype="float32")
    L.assign(x, fresh)
    L.assign(np.int64([1, 2]), row)
    L.sums([x, x, x], out=targets[0])
    L.fill_constant([2], "float32", 2.5, out=targets[1])
    L.zeros_like(x, targets[2])
    L.ones_like(x, targets[3])
    L.log1p(x, targets[4])
    L.clamp(x, -0.1, 0.1, targets[5])
    L.kron(x, x, targets[6])
    L.assign(x, targets[7])
    L.logical_not(flag, out=flag)
    return inputs.give(targets, flag, row, fresh)


def case_persistable_variables_keep_what_is_written():
    x = fluid.data("x", [None, 2])
    total = L.create_global_var([3, 2], 1, "float32", persistable=True)
    last = L.create_tensor("float32", "last", persistable=True)
    before = L.reshape(total, [6])
    L.sums([total, x], out=total)
    L.assign(x * 2, last)
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    runs = [executor.run(feed={"x": drawn(key, 3, 2)}, fetch_list=[before]) for key in "ab"]
    kept = [fluid.global_scope().find_var(v.name).get_tensor() for v in (total, last)]
    return runs, [np.array(value) for value in kept]


def case_writes_in_a_loop():
    inputs = Inputs()
    x = inputs(2, 3)
    count, limit = L.zeros([1], "int64"), L.fill_constant([1], "int64", 3)
    total, grown, last = L.zeros_like(x), L.assign(x), L.create_tensor("float32")
    calls = L.create_global_var([1], 0, "float32", persistable=True)
    first, goes_on = L.reshape(total, [-1]), L.less_than(count, limit)
    with L.While(goes_on).block():
        L.sums([total, x], out=total)
        L.assign(L.concat([grown, total]), grown)
        L.assign(L.unsqueeze(total, [0]), last)
        L.assign(calls + 1, calls)
        L.logical_and(goes_on, L.less_than(L.increment(count), limit), out=goes_on)
    return inputs.give(total, grown, last, calls, first)


def case_writes_in_a_switch():
    x = fluid.data("x", [1])
    rate = L.create_global_var([1], 0, "float32", persistable=True)
    choice = L.create_tensor("int32")
    with L.Switch() as switch:
        with switch.case(x > 0):
            L.assign(x * 2, rate)
            L.assign(np.int32([[1, 2]]), choice)
        with switch.default():
            L.fill_constant([1], "float32", 7, out=rate)
            L.fill_constant([3], "int32", 5, out=choice)
    return [fetched([rate, choice], x=np.float32([value])) for value in (1, -1)]


def case_no_result_is_a_view():
    source = L.ones([1], "float32")
    copies = [L.reshape(source, [1, 1]), L.unsqueeze(source, [0]), L.transpose(source, [0])]
    copies += [L.slice(source, [0], [0], [1]), L.flatten(source), L.cast(source, "float32")]
    copies += [L.concat([source]), L.expand(source, [1]), L.sum(source), L.assign(source)]
    for copy in copies:
        L.increment(copy)
    L.increment(source, 10)
    return fetched([source, *copies])


def case_activations():
    inputs = Inputs()
    x = inputs(4, 3, times=14)
    names = """abs atan cos erf exp gelu hard_shrink hard_sigmoid hard_swish leaky_relu logsigmoid
        mish relu relu6 selu sigmoid sin soft_relu softplus softshrink softsign square stanh swish
        tanh tanh_shrink thresholded_relu brelu elu softmax log_softmax pow ceil floor sign"""
    return inputs.give_with_gradients([getattr(L, name)(x * 0.5) for name in names.split()])


def case_activations_of_a_limited_domain():
    inputs = Inputs()
    x = inputs(4, 3, times=0.8, plus=0.5)
    names = ["acos", "asin", "log", "log1p", "reciprocal", "rsqrt", "sqrt"]
    return inputs.give_with_gradients([getattr(L, name)(x) for name in names])


def case_options_of_activations():
    inputs = Inputs()
    x, images = inputs(4, 3, times=8), inputs(2, 4, 2, 2)
    return inputs.give_with_gradients(
        [L.elu(x, 0.5), L.selu(x, 1.5, 0.3), L.leaky_relu(x, 0.3), L.gelu(x, True)],
        [L.brelu(x, -1.0, 2.0), L.relu6(x, 2.0), L.thresholded_relu(x, 0.3)],
        [L.softshrink(x, 1.0), L.hard_shrink(x, 2.0), L.hard_sigmoid(x, 0.3, 0.1)],
        [L.hard_swish(x, 5.5, 5.0, 1.0), L.stanh(x, 0.3, 2.0), L.pow(x, 2.0)],
        [L.pow(x, array([2])), L.softmax(x, axis=0), L.log_softmax(x, 0)],
        [L.maxout(images, 2), L.maxout(images, 2, axis=-1)],
        [L.scale(x, act=act) for act in ("hard_sigmoid", "leaky_relu", "brelu", "soft_relu")],
        [L.scale(x, act=act) for act in ("tanh_shrink", "hard_shrink", "abs", "stanh", "softmax")],
    )


def case_edges_of_activations():
    x = array([-2.5, -0.5, 0.49999997, 0.5, 1.5, 2.5, 2.6, 30])
    results = [L.round(x), L.hard_shrink(x), L.mish(x, 1), L.soft_relu(x, 2.0)]
    return fetched([*results, L.hard_swish(x, 3.0, 5.0, 1.0), L.sign(np.float32([-2, 0]))])


def case_elementwise():
    inputs = Inputs()
    x, y, rows = inputs(2, 3, 4, plus=1), inputs(3, plus=1), inputs(2, 1, plus=1)
    names = ["add", "sub", "mul", "div", "max", "min", "pow"]
    return inputs.give_with_gradients(
        [getattr(L, f"elementwise_{name}")(x, y, axis=1) for name in names],
        [L.elementwise_mul(x, rows, axis=0), L.elementwise_sub(y, x, axis=1, act="tanh")],
        [L.elementwise_add(rows, y), L.elementwise_add(x, x, axis=0)],
        [L.scale(x, 2, 1), L.scale(x, array([3]), 1, False, "relu"), L.sum([x, x])],
        [L.clip(x, 0.8, 1.2), L.clamp(x, 0.9), L.clamp(x, array([0.8]), array([1.1]))],
        L.addcmul(x, x, x, 0.5),
    )


def case_integers_and_logic():
    x, y = ints(7, -7, 7, 2), ints(2, 2, -2, 2)
    a, b = array([0, 0, 1, 1], "bool"), array([0, 1, 0, 1], "bool")
    results = [L.elementwise_div(x, y), L.elementwise_floordiv(x, y), L.elementwise_mod(x, y)]
    results += [L.elementwise_mod(L.cast(x, "float32"), L.cast(y, "float32")), L.pow(x, 2.0)]
    results += [L.elementwise_equal(x, y), L.scale(x, 2, 1), L.cumsum(x), L.trace(L.diag(x))]
    results += [L.reduce_sum(x), L.reduce_mean(x), L.reduce_prod(L.diag(x), keep_dim=True)]
    results += [L.logical_and(a, b), L.logical_or(a, b), L.logical_xor(a, b), L.logical_not(a)]
    return fetched([*results, L.reduce_all(a), L.reduce_any(a)])


def case_reductions():
    inputs = Inputs()
    x, matrix, row = inputs(2, 3, 4), inputs(3, 4), inputs(1, 4)
    reductions = [L.reduce_sum, L.reduce_mean, L.reduce_max, L.reduce_min, L.reduce_prod]
    return inputs.give_with_gradients(
        [[f(x), f(x, -1), f(x, [0, 2], True)] for f in reductions],
        [L.mean(x), L.logsumexp(x), L.logsumexp(x, 1, True), L.trace(x, 1, 1, 2)],
        [L.cumsum(x), L.cumsum(x, 0, True), L.cumsum(x, 1, reverse=True)],
        [L.cumsum(x, 1, True, True), L.l2_normalize(x, 1), L.l2_normalize(x, -1, 0.1)],
        [L.cos_sim(matrix, row), L.cos_sim(x, x * x), L.dist(matrix, row), L.dist(x, x * x, 1)],
    )


def case_searches():
    inputs = Inputs()
    x = inputs(3, 4)
    odd = [array([1, value]) for value in (1, np.inf, np.nan)]
    return inputs.give(
        [L.argmax(x), L.argmin(x), L.argmax(x, -1), L.argsort(x), L.argsort(x, 0, True)],
        [L.topk(x, 2), L.topk(x, ints(1)), L.clip_by_norm(x, 0.5), L.clip_by_norm(x, 9.0)],
        [[L.has_inf(y), L.has_nan(y), L.isfinite(y)] for y in odd],
        [L.allclose(x, x + 0.01), L.allclose(x, x + 0.01, atol=0.1)],
        [L.where(x > 0), L.nonzero(L.relu(x)), L.nonzero(L.relu(x), True)],
        [L.unique(ints(2, 3, 3, 1, 5, 3)), L.unique_with_counts(array([4, 4, 1, 4]), "int64")],
    )


def case_what_stops_the_gradient():
    x = Inputs()(3, 4)
    results = [*L.topk(x, 1), *L.argsort(x), L.diag_embed(x), L.zeros_like(x), L.argmax(x)]
    results += [L.full_like(x, 1, stop_gradient=False), L.assign(x), L.reshape(x, [-1])]
    return [y.stop_gradient for y in results]


def case_a_stopped_gradient_can_be_let_through():
    inputs = Inputs()
    x = inputs(3, 4)
    stopped, passed = L.topk(x, 1)[0], L.topk(x, 2)[0]
    passed.stop_gradient = False
    return inputs.give_with_gradients(stopped + L.reduce_sum(passed, 1, True))


def case_products():
    inputs = Inputs(fixed=True)
    batch, matrix, vector = inputs(2, 3, 3), inputs(3, 3), inputs(3)
    return inputs.give_with_gradients(
        [L.matmul(batch, matrix), L.matmul(batch, batch, True, True, 0.5), L.bmm(batch, batch)],
        [L.matmul(vector, vector), L.matmul(matrix, vector), L.matmul(vector, matrix)],
        [L.mul(batch, matrix, 2), L.mul(matrix, L.transpose(batch, [1, 0, 2]))],
        [L.mul(batch, L.transpose(batch, [1, 2, 0]), 1, 2), L.addmm(matrix, matrix, matrix, 2, 3)],
        [L.dot(matrix, matrix), L.dot(vector, vector), L.kron(matrix, batch)],
        [L.cross(matrix, L.exp(matrix), 1), L.cross(batch, L.exp(batch))],
    )


def case_turned_vectors():
    vector = array([1, 2, 3])
    return fetched([L.matmul(vector, vector, True, True), L.matmul(vector, array([[1, 2]]), True)])


def case_reshaping():
    inputs = Inputs()
    x, matrix, two = inputs(2, 3, 4), inputs(3, 1), ints(2)
    return inputs.give_with_gradients(
        [L.reshape(x, [0, -1], act="tanh"), L.reshape(x, [two, 3, -1]), L.reshape(x, ints(6, 4))],
        [L.flatten(x, axis) for axis in range(4)],
        [L.squeeze(matrix, [1]), L.unsqueeze(x, [0, -1]), L.unsqueeze(x, 1)],
        [L.transpose(x, [2, 0, 1]), L.t(matrix)],
    )


def case_reshape_in_place_and_to_an_actual_shape():
    inputs = Inputs()
    x = inputs(2, 3, 4)
    inputs.feed["dims"] = np.int32([4, 2, 3])
    actual = L.reshape(x, [-1, 8, 3], fluid.data("dims", [3], "int32"))
    doubled = x * 2
    same = L.reshape(doubled, [-1, 4], inplace=True)
    return list(actual.shape), same is doubled, inputs.give(actual, doubled)


def case_joining_and_cutting():
    inputs = Inputs()
    x, y, one = inputs(2, 3, 4), inputs(2, 3, 4), ints(1)
    return inputs.give_with_gradients(
        [L.concat([x, y]), L.concat([x, y], one), L.stack([x, y], -1), L.stack(x)],
        [L.split(x, 2), L.split(x, [one, -1], 1), L.unstack(x, 1)],
        [L.slice(x, [0, 2], [1, -3], [2**31 - 1, -1]), L.slice(x, [1], [one], ints(3))],
        [L.strided_slice(x, [1, 2], [0, 3], [3, -1], [2, -1])],
        [L.strided_slice(x, [2], ints(2), ints(-1), ints(-1))],
        [L.crop(x, [2, 2, 2], [0, 1, 1]), L.crop(x, L.ones([1, 2, 3], "float32"), ints(1, 0, 1))],
        [L.crop_tensor(x, [2, one, -1], [0, one, 1]), L.crop_tensor(x, ints(1, 2, 2))],
    )


def case_repeating_and_padding():
    inputs = Inputs()
    x, y, vector = inputs(2, 3), inputs(4, 6), inputs(3)
    return inputs.give_with_gradients(
        [L.expand(x, [2, 1]), L.expand(x, [1, ints(2)]), L.expand(x, ints(2, 2))],
        [L.pad(x, [1, 0, 0, 2], 0.5), L.pad_constant_like(y, x, 2.0), L.reverse(y, [0, 1])],
        [L.flip(y, [1]), L.roll(y, 1), L.roll(y, [1, -2], [0, 1]), L.tril(y, 1), L.triu(y)],
        L.meshgrid([vector, vector * 2]),
    )


def case_expand_as():
    inputs = Inputs()
    return inputs.give(L.expand_as(inputs(2, 3), inputs(4, 6)))


def case_gathering():
    inputs = Inputs(fixed=True)
    x, updates = inputs(4, 3), inputs(2, 3)
    rows, places = ints(3, 1), ints([1, 2], [3, 0], [1, 2])
    return inputs.give_with_gradients(
        [L.gather(x, rows), L.gather(x, ints([2], [2]), False), L.gather_nd(x, places)],
        [L.index_select(x, ints(2, 0, 2), 1), L.index_sample(updates, ints([2, 0], [1, 1]))],
        [
            L.scatter_nd_add(x, ints([1], [1]), updates),
            L.scatter_nd(ints([0], [2]), updates, [3, 3]),
        ],
        L.multiplex([updates, L.exp(updates)], ints([1], [0])),
    )


def case_indices():
    inputs = Inputs(fixed=True)
    x, updates, ids = inputs(4, 3), inputs(2, 3), array([[1], [6], [12], [19]], "int64")
    beams = [[[2, 2], [6, 1]], [[3, 9], [6, 1]], [[0, 1], [9, 0]]]
    parents = [[[0, 0], [1, 1]], [[1, 0], [1, 0]], [[0, 0], [0, 1]]]
    return inputs.give(
        [L.scatter(x, ints(3, 1), updates), L.scatter(x, ints(1, 1), updates, overwrite=False)],
        [L.one_hot(ids, 20), L.one_hot(ids, ints(7), True), L.shard_index(ids, 21, 2, 1)],
        L.gather_tree(ints(*beams), ints(*parents)),
    )


def case_position_encoding():
    inputs = Inputs()
    padded, narrow, rows = inputs(2, 3, 6), inputs(1, 3, 2), inputs(5, 4, lengths=[2, 0, 3])
    return inputs.give_with_gradients(
        [L.add_position_encoding(x, 0.5, 2.0) for x in (padded, narrow, rows)]
    )


def case_results_that_keep_the_lod():
    inputs = Inputs()
    x, dense = inputs(5, 4, lengths=[2, 3]), inputs(5, 4)
    ids, target = L.cast(L.slice(x, [1], [0], [1]) + 1, "int64"), L.zeros([5, 4], "float32")
    L.assign(x, target)
    results = [L.relu(x), L.round(x), L.softmax(x), L.hard_shrink(x), L.scale(x), L.pow(x), target]
    results += [L.elementwise_add(x, dense), L.elementwise_mul(x, L.reduce_sum(dense, 1), 0)]
    results += [L.concat([x, dense], 1), *L.split(x, 2), L.sums([x, dense]), L.clip(x, 0.0, 1.0)]
    results += [L.reshape(x, [-1, 2, 2]), L.unsqueeze(x, [1]), L.flatten(x), L.expand(x, [1, 2])]
    results += [L.reduce_sum(x, 1, True), L.reduce_max(x, 1), *L.topk(x, 1), *L.argsort(x), ids]
    results += [L.mul(x, L.t(dense)), L.matmul(x, dense, False, True), L.cos_sim(x, dense)]
    results += [L.one_hot(ids, 3), L.one_hot(ids, 3, True), L.zeros_like(x), L.ones_like(x)]
    results += [L.cumsum(x), L.pad(x, [0, 0, 1, 1]), L.add_position_encoding(x, 1.0, 1.0)]
    results += [L.clip_by_norm(x, 1.0), L.shard_index(ids, 4, 2, 0), L.logical_not(x > 0)]
    results += [L.mean(x), L.reduce_sum(x, 0), L.t(x), L.reshape(x, [-1, 2]), L.gather(x, ints(1))]
    return [str(value.lod()) for value in inputs.give(results)]


def case_random_shapes():
    inputs = Inputs()
    x = inputs(3, 2)
    results = [L.uniform_random([2, ints(3)]), L.gaussian_random(L.shape(x)), L.randn([2, 1])]
    results += [L.uniform_random_batch_size_like(x, [4, 9], output_dim_idx=1), L.randperm(4)]
    results += [L.gaussian_random_batch_size_like(x, [9, 4], 1), L.randint(5), L.sampling_id(x)]
    results += [L.randint(1, 5, [2], dtype="int32"), L.randn([1], dtype="float64")]
    return [[str(value.dtype), *value.shape] for value in map(np.array, inputs.give(results))]


def case_sampling_id():
    chances = array([[0.2, 0.3, 0.1], [0.5, 0.1, 0.4], [0, 0, 1]])
    return fetched([L.sampling_id(chances, 0.21, 0.4), L.sampling_id(chances, 0.9)])


def case_distributions():
    inputs = Inputs()
    mean, spread, value = inputs(3, 2), inputs(3, 2, plus=1), inputs(3, 2)
    normal, uniform = L.Normal(mean, spread), L.Uniform(mean - 1, spread)
    choice, other = L.Categorical(mean), L.Categorical(value)
    return inputs.give_with_gradients(
        [
            normal.entropy(),
            normal.log_prob(value),
            normal.kl_divergence(L.Normal(value, spread * 2)),
        ],
        [uniform.entropy(), choice.entropy(), choice.kl_divergence(other)],
    )


def case_distributions_of_plain_values():
    uniform, normal = L.Uniform([0.0, 1.0], 3.0), L.Normal(0.0, 2.0)
    first = L.MultivariateNormalDiag(array([0.3, 0.5]), array([[0.4, 0], [0, 0.5]]))
    second = L.MultivariateNormalDiag(array([0.2, 0.4]), array([[0.3, 0], [0, 0.4]]))
    results = [uniform.entropy(), uniform.log_prob(array([0.5, 2])), normal.entropy()]
    results += [L.exp(uniform.log_prob(array([0.5, 0.5]))), L.Categorical([1.0, 2.0]).entropy()]
    results += [first.entropy(), first.kl_divergence(second)]
    return fetched([*results, L.shape(uniform.sample([4])), L.shape(normal.sample([4, 3]))])


def case_eager_layers():
    with fluid.dygraph.guard():
        x = fluid.dygraph.to_variable(drawn("x", 3, 4))
        x.stop_gradient = False
        weight = L.create_parameter([4, 2], "float32")
        L.assign(drawn("weight", 4, 2), weight)
        hidden = L.elementwise_add(L.matmul(x, weight), L.ones([2], "float32"), act="relu")
        parts = L.split(L.reshape(L.concat([hidden, x], 1), [-1, 2]), 3, 0)
        loss = L.mean(L.softmax(L.stack(parts)) * L.transpose(L.stack(parts), [1, 0, 2]))
        loss.backward()
        target = L.zeros([1], "float32")
        L.assign(x, target)
        return [loss.numpy(), x.gradient(), target.numpy(), L.argmax(x, 1).numpy()]

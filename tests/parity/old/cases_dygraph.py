"""What eager models of 1.x ask of Layer, of tensors and of the tape."""

import functools

import numpy as np
from paddle import fluid
from paddle.fluid import dygraph, layers
from paddle.fluid.dygraph import to_variable
from paddle.fluid.layers import utils
from record import drawn


def guarded(case):
    @functools.wraps(case)
    def run():
        with dygraph.guard():
            return case()

    return run


def filled(layer):
    layer.set_dict({key: drawn(key, *value.shape) for key, value in layer.state_dict().items()})
    return layer


def rows(*shape):
    return to_variable(drawn("rows", *shape))


def error_of(call):
    try:
        call()
    except Exception as error:
        return type(error).__name__


class Applying(fluid.Layer):
    def forward(self, type, outputs, attrs=None, **inputs):
        made = {
            slot: self._helper.create_variable_for_type_inference("float32") for slot in outputs
        }
        self._helper.append_op(type=type, inputs=inputs, outputs=made, attrs=attrs)
        return [made[slot] for slot in outputs]


class LateLinear(Applying):
    def _build_once(self, x):
        for source, attr in self._helper.iter_inputs_and_params(x, None):
            self.weight = self.create_parameter([source.shape[-1], 2], attr)

    def forward(self, x):
        (product,) = super().forward("mul", ["Out"], {"x_num_col_dims": 2}, X=x, Y=self.weight)
        return self._helper.append_activation(product, act="tanh")


@guarded
def case_parameters_made_at_the_first_call():
    layer, x = LateLinear(), rows(2, 1, 3)
    layer(x)
    y = filled(layer)(x)
    y.backward()
    return [p.name for p in layer.parameters()], y, layer.weight.gradient()


@guarded
def case_tagging_by_operator_names():
    apply, scores = Applying(), rows(2, 3, 3)
    scores.stop_gradient = False
    tags, lengths = to_variable(np.int64([[0, 1, 2], [0, 0, 1]])), to_variable(np.int64([3, 2]))
    given = {"Emission": [scores], "Transition": rows(5, 3), "Length": [lengths]}
    outputs = ["Alpha", "EmissionExps", "TransitionExps", "LogLikelihood"]
    loss = apply("linear_chain_crf", outputs, Label=[tags], **given)[-1]
    layers.mean(loss).backward()
    (path,) = apply("crf_decoding", ["ViterbiPath"], {"is_test": False}, Label=None, **given)
    outputs = ["Precision", "Recall", "F1-Score", "NumInferChunks", "NumLabelChunks"]
    attrs = {"num_chunk_types": 1, "chunk_scheme": "IOB", "excluded_chunk_types": []}
    given = {"Inference": [path], "Label": [tags], "SeqLength": [lengths]}
    chunks = apply("chunk_eval", [*outputs, "NumCorrectChunks"], attrs, **given)
    return loss, scores.gradient(), path, chunks


@guarded
def case_sublayers():
    net = dygraph.Sequential(("a", dygraph.Linear(1, 1)), ("b", dygraph.LayerList([Applying()])))
    counts = [len(net.sublayers(*given)) for given in ((), (True,), (False,))]
    walks = [net.named_sublayers("p", True, True), net.named_sublayers(include_sublayers=False)]
    return counts, [[path for path, _ in walk] for walk in walks]


@guarded
def case_loading():
    layer = dygraph.Linear(2, 1)
    state = {"weight": drawn("w", 2, 1), "bias": drawn("b", 1)}
    layer.set_dict(state, False)
    first = layer.bias.numpy()
    by_name = {p.name: p.numpy() + 1 for p in layer.parameters()}
    layer.load_dict(stat_dict=by_name, include_sublayers=True, use_structured_name=False)
    layer.weight.value().get_tensor().set(drawn("v", 2, 1), fluid.CPUPlace())
    wrong = [{}, {**state, "weight": drawn("w", 3, 1)}]
    errors = [error_of(functools.partial(layer.set_dict, given)) for given in wrong]
    return first, layer.parameters(), layer.weight.stop_gradient, errors


@guarded
def case_attributes():
    layer = fluid.Layer("scope", dtype="float64")
    layer.hidden = rows(2)
    layer.hidden = [layer.hidden]
    layer.add_parameter("a.b", layer.create_parameter([1], is_bias=True))
    return layer.hidden, list(layer.state_dict()), layer.parameters()


@guarded
def case_integers_divide_towards_zero():
    n = to_variable(np.int64([-7, 2, 9]))
    return n // 2, n % 4, n // (n * 0 + 4)


def case_integers_divide_towards_zero_in_a_program():
    n = fluid.data("n", [3], "int64")
    results = [n // 2, n % 4]
    feed = {"n": np.int64([-7, 2, 9])}
    return fluid.Executor(fluid.CPUPlace()).run(feed=feed, fetch_list=results)


@guarded
def case_gradients_of_results():
    hidden = filled(dygraph.Linear(3, 2))(rows(2, 3))
    loss = layers.mean(hidden * hidden)
    (slope,) = dygraph.grad(loss, hidden, None, True, backward_strategy=dygraph.BackwardStrategy())
    loss.backward()
    return slope, hidden.gradient(), loss.gradient()


@guarded
def case_a_walk_after_a_step():
    actor, critic, x = filled(dygraph.Linear(2, 2)), filled(dygraph.Linear(2, 1)), rows(3, 2)
    sgd = fluid.optimizer.SGD(0.5, parameter_list=critic.parameters())
    actor_loss, critic_loss = layers.mean(critic(actor(x))), layers.mean(critic(x))
    critic_loss.backward()
    sgd.minimize(critic_loss)
    actor_loss.backward()
    return actor.weight.gradient()


@guarded
def case_the_rate_of_an_optimizer():
    layer, found = dygraph.Linear(1, 1), []
    decay = dygraph.PiecewiseDecay([1], [0.5, 0.25], 0)
    adam = fluid.optimizer.Adam(decay, parameter_list=layer.parameters())
    for _ in range(2):
        loss = layers.mean(layer(rows(1, 1)))
        loss.backward()
        adam.minimize(loss)
        found += [adam._global_learning_rate().numpy(), adam._learning_rate.step_num]
    return found


@guarded
def case_no_dropout_under_no_grad():
    with dygraph.no_grad():
        return layers.dropout(rows(2, 3), 0.5)


@guarded
def case_counts_of_accuracy():
    total = layers.create_tensor("int64")
    return layers.accuracy(rows(2, 3), to_variable(np.int64([[0], [2]])), total=total), total


@guarded
def case_a_hopeless_softmax():
    layer = dygraph.Linear(1, 2, fluid.initializer.NumpyArrayInitializer(np.float32([[0, 500]])))
    soft = dygraph.Linear(
        2, 2, fluid.initializer.NumpyArrayInitializer(np.eye(2, dtype="f")), act="softmax"
    )
    chances = soft(layer(to_variable(np.float32([[1]]))))
    return layers.cross_entropy(chances, to_variable(np.int64([[0]])))


def case_mapping_over_shapes():
    before = utils.is_sequence
    utils.is_sequence = lambda nest: not isinstance(nest[0], int)
    try:
        return utils.map_structure(str, [[4], [4, 2]])
    finally:
        utils.is_sequence = before

"""LoDTensor, DataFeeder, and the loaders."""

import numpy as np
import paddle
from paddle import fluid
from paddle.fluid import layers
from record import drawn, started

CPU = fluid.CPUPlace()


def shown(value):
    """Feeds as lists, and their tensors as arrays with their LoD."""
    if isinstance(value, dict):
        return [[name, shown(value[name])] for name in sorted(value)]
    return [shown(item) for item in value] if isinstance(value, list) else value


def case_lod_tensor_in_either_order():
    first, second, rows = fluid.LoDTensor(), fluid.LoDTensor(), drawn("rows", 5, 2)
    first.set(rows, CPU)
    first.set_recursive_sequence_lengths([[1, 1], [2, 3]])
    second.set_lod([[0, 2, 5]])
    before = second.recursive_sequence_lengths()
    second.set(rows, CPU)
    first.set(-rows, CPU)
    valid = [second.has_valid_recursive_sequence_lengths()]
    third = fluid.create_lod_tensor(second, [[4, 1]], CPU)
    third.set(rows[:3], CPU)
    valid.append(third.has_valid_recursive_sequence_lengths())
    third.set_lod([[0, 3]])
    return [first, second, third, before, valid, first.shape(), np.array(second)]


def case_create_lod_tensor():
    np.random.seed(0)
    return [
        fluid.create_lod_tensor([[1, 2], [3]], [[2, 1]], CPU),
        fluid.create_lod_tensor([[[1, 2]], [[3, 4], [5, 6]]], [[1, 2]], CPU),
        fluid.create_random_int_lodtensor([[1, 1], [2, 3]], [2], CPU, 0, 3),
    ]


def case_data_shapes():
    variables = [
        layers.data("a", [3]),
        layers.data("b", [3, None], dtype="int64", lod_level=2),
        layers.data("c", [3], False),
        layers.data("d", [-1, 2], True, "float64", 0, fluid.core.VarDesc.VarType.LOD_TENSOR, False),
    ]
    convert = fluid.data_feeder.convert_dtype
    return [[list(v.shape), convert(v.dtype), v.lod_level, v.stop_gradient] for v in variables]


def case_feeder_reshapes_and_nests():
    variables = [
        layers.data("image", [1, 2, 2]),
        layers.data("label", [1], dtype="int64"),
        layers.data("words", [1], dtype="int64", lod_level=1),
        fluid.data("text", [None], "int32", lod_level=2),
        fluid.data("frames", [None, 2], lod_level=1),
        fluid.data("open", [None, None, None]),
    ]
    samples = [
        ([1, 2, 3, 4], 1, [5, 6], [[1, 2], [3]], np.ones((2, 2)), [1]),
        (np.arange(4.0), 0, [], [[4]], np.zeros((1, 2)), [2]),
    ]
    feeder = fluid.DataFeeder([*variables[:-1], "open"], CPU)
    return shown(feeder.feed(iter(samples)))


def inputs():
    return [fluid.data("x", [None, 2]), fluid.data("ids", [None, 1], "int64", lod_level=1)]


def samples():
    for i in range(5):
        yield [i, -i], list(range(i + 1))


def case_feeder_for_places():
    feeder, batches = fluid.DataFeeder(inputs(), CPU), paddle.batch(samples, 2)
    readers = feeder.decorate_reader(batches, False), feeder.decorate_reader(batches, True, 2)
    return shown([list(feeder.feed_parallel(list(batches()), 3)), *(list(r()) for r in readers)])


def case_iterable_loaders():
    make, variables, batches = (
        fluid.io.DataLoader.from_generator,
        inputs(),
        paddle.batch(samples, 2),
    )
    old = fluid.io.PyReader(variables, 2)
    old.decorate_sample_list_generator(batches, [CPU])
    loaders = [
        old,
        make(variables, 2).set_sample_generator(samples, 2, places=CPU),
        make(variables, 2, return_list=True).set_sample_generator(samples, 3, False, CPU),
        make(variables, 2).set_sample_list_generator(batches, [CPU, CPU]),
        make(variables, 2, drop_last=False).set_sample_list_generator(batches, [CPU, CPU]),
        make(variables[:1], 1).set_batch_generator(lambda: [[drawn("x", 3, 2)]], CPU),
    ]
    return shown([list(loader()) for loader in [*loaders, old]])


def passes(reader, results):
    executor, found = started(), []
    for most in (1, 9, 9):
        reader.start()
        try:
            for _ in range(most):
                found.append(executor.run(fetch_list=results))
        except fluid.core.EOFException:
            found.append("the end")
        reader.reset()
    return found


def case_loader_that_feeds_each_run():
    x, ids = inputs()
    loader = fluid.io.DataLoader.from_generator([x, ids], 4, iterable=False)
    loss = layers.mean(layers.fc(x, 1) * layers.sequence_pool(layers.embedding(ids, [5, 1]), "sum"))
    fluid.optimizer.SGD(0.1).minimize(loss)
    return passes(loader.set_sample_generator(samples, 2, False), [loss])


def case_py_reader():
    reader = layers.py_reader(2, [[-1, 2], [-1, 1]], ["float32", "int64"], [0, 1])
    reader.decorate_paddle_reader(paddle.batch(samples, 3))
    x, ids = layers.read_file(reader)
    pooled = layers.sequence_pool(layers.cast(ids, "float32"), "sum")
    return [list(x.shape), ids.lod_level, passes(reader, [x * 2, pooled])]


def case_py_reader_by_data():
    reader = layers.create_py_reader_by_data(2, inputs()[:1])
    reader.decorate_tensor_provider(lambda: ([drawn(key, 2, 2)] for key in "ab"))
    return passes(reader, [layers.read_file(reader) + 1])


def case_eager_loaders():
    def pairs():
        return ((drawn(str(i), 2), i) for i in range(5))

    with fluid.dygraph.guard():
        make = fluid.io.DataLoader.from_generator
        loaders = [
            make(capacity=2).set_sample_generator(pairs, 2),
            make(capacity=2).set_batch_generator(lambda: [([[1.5]], np.array([1], "int32"))], CPU),
            make(None, 2, use_multiprocess=True).set_batch_generator(lambda: [[drawn("x", 2)]]),
        ]
        return [[[x.numpy() for x in batch] for batch in loader()] for loader in loaders]


class Squares(fluid.io.Dataset):
    def __getitem__(self, i):
        return [np.array([i, i * i], "float32")]

    def __len__(self):
        return 3


def case_loader_of_a_dataset():
    variables = inputs()[:1]
    loader = fluid.io.DataLoader(Squares(), variables, CPU, batch_size=2)
    return shown([list(loader), list(fluid.io.DataLoader(Squares(), variables, [CPU, CPU]))])

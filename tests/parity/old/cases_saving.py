"""Saving and loading variables. A file is recorded by its checksum, so umiak's are Paddle's."""

import pathlib
import zlib
from tempfile import TemporaryDirectory

import numpy as np
from paddle import fluid
from paddle.fluid import io, layers
from record import drawn, started

CPU = fluid.CPUPlace()


def checksums(folder):
    files = sorted(path for path in pathlib.Path(folder).rglob("*") if path.is_file())
    return [[str(path.relative_to(folder)), zlib.crc32(path.read_bytes())] for path in files]


def network():
    """An executor, and the loss of a network with Adam's state."""
    x = fluid.data("x", [None, 4])
    loss = layers.mean(layers.square(layers.fc(layers.fc(x, 3, param_attr="deep/Z"), 2)))
    fluid.optimizer.Adam(layers.exponential_decay(0.05, 2, 0.5)).minimize(loss)
    return started(), loss


def losses(executor, loss):
    return [executor.run(feed={"x": drawn("x", 5, 4)}, fetch_list=[loss])[0] for _ in range(2)]


def case_bytes_of_dtypes_and_lods():
    block, variables = fluid.default_main_program().global_block(), []
    kinds = "int32 int64 float32 float64"  # all that 1.8 could both save and load
    for number, kind in enumerate(kinds.split()):
        values = (np.arange(3 * 130) % 7).reshape(3, 130).astype(kind)
        lod = [[0, 1, 3], [0, 2, 2, 3]][number % 3 :]
        variables.append(block.create_var(name=kind, shape=[-1, 130], dtype=kind, persistable=True))
        tensor = fluid.global_scope().var(kind).get_tensor()
        tensor.set(values, CPU)
        tensor.set_lod(lod)
    executor = fluid.Executor(CPU)
    with TemporaryDirectory() as folder:
        io.save_vars(executor, folder, vars=variables)
        io.save_vars(executor, folder, vars=variables, filename="all")
        with fluid.scope_guard(fluid.Scope()):
            io.load_vars(executor, folder, vars=variables, filename="all")
            found = [fluid.global_scope().find_var(v.name).get_tensor() for v in variables]
            return [checksums(folder), [[np.array(x), x.lod()] for x in found]]


def case_bytes_of_a_network():
    executor, _ = network()
    with TemporaryDirectory() as folder:
        io.save_params(executor, f"{folder}/a")
        io.save_params(executor, folder, filename="params")
        io.save_vars(executor, f"{folder}/b", predicate=lambda var: var.name == "fc_0.b_0")
        in_memory = io.save_params(executor, None)
        io.save_persistables(executor, f"{folder}/c")
        return [checksums(folder), zlib.crc32(in_memory)]


def case_each_way_to_resume():
    executor, loss = network()
    program = fluid.default_main_program()
    state = io.get_program_persistable_vars(program)
    losses(executor, loss)
    with TemporaryDirectory() as folder:
        apart, together, prefix = (f"{folder}/{name}" for name in ("apart", "together", "model"))
        io.save_persistables(executor, apart)
        io.save_persistables(executor, folder, filename="together")
        in_memory = io.save_persistables(executor, None)
        fluid.save(program, prefix)
        ways = [
            lambda: None,
            lambda: io.load_persistables(executor, apart),
            lambda: io.load_persistables(executor, folder, program, "together"),
            lambda: io.load_persistables(executor, None, filename=in_memory),
            lambda: fluid.load(program, f"{prefix}.pdparams"),
            lambda: fluid.load(program, apart, executor),
            lambda: fluid.load(program, together, executor, state),
            lambda: fluid.set_program_state(program, fluid.load_program_state(prefix)),
            lambda: io.set_program_state(program, io.load_program_state(apart)),
            lambda: io.set_program_state(program, io.load_program_state(together, state)),
            lambda: io.load_params(executor, apart),
        ]
        return [way() or losses(executor, loss) for way in ways]


def case_parameters():
    executor, _ = network()
    parameters = io.get_program_parameter(fluid.default_main_program())
    by_name = io.get_parameter_value_by_name("deep/Z", executor)
    return [[[p.name, io.get_parameter_value(p, executor)] for p in parameters], by_name]


def case_dygraph_files():
    with fluid.dygraph.guard(), TemporaryDirectory() as folder:
        layer = fluid.dygraph.Layer()
        layer.weight = layer.create_parameter([2], fluid.ParamAttr("w"))
        layer.weight.set_value(drawn("w", 2))
        optimizer = fluid.optimizer.Adam(parameter_list=layer.parameters())
        loss = layers.reduce_sum(layer.weight * layer.weight)
        loss.backward()
        optimizer.minimize(loss)
        fluid.save_dygraph(layer.state_dict(), f"{folder}/new/model")
        alone = fluid.load_dygraph(f"{folder}/new/model", keep_name_table=True)
        fluid.save_dygraph(optimizer.state_dict(), f"{folder}/new/model")
        weights, state = fluid.dygraph.load_dygraph(f"{folder}/new/model.pdopt")
        files = [name for name, _ in checksums(folder)]
        return [files, sorted(alone[0]), alone[1], list(weights.items()), sorted(state)]

import numpy as np
import pytest

import umiak
from checks import check, run
from umiak import fluid
from umiak.utils import unique_name


def test_a_dtype_is_its_var_type():
    assert umiak.float32 == fluid.core.VarDesc.VarType.FP32
    assert (int(umiak.float32), f"{umiak.bool}") == (5, "paddle.bool")


def test_flags():
    flag = "FLAGS_retain_grad_for_all_tensor"
    with pytest.raises(ValueError, match="FLAGS_typo"):
        umiak.set_flags({flag: True, "FLAGS_typo": 1})
    assert umiak.get_flags(flag) == {flag: False}
    umiak.set_flags({flag: True})
    assert umiak.get_flags([flag]) == {flag: True}


def test_a_guard_restarts_names_and_then_goes_on():
    names = [unique_name.generate("fc")]
    with unique_name.guard("inner/"):
        names.append(unique_name.generate("fc"))
    assert [*names, unique_name.generate("fc")] == ["fc_0", "inner/fc_0", "fc_1"]


def test_static_data_needs_static_mode():
    with pytest.raises(RuntimeError, match="enable_static"):
        umiak.static.data("x", [1])


def test_a_fluid_layer_turns_static_mode_on_and_checks_no_feed():
    x = fluid.layers.data("x", [2])
    assert not umiak.in_dynamic_mode() and x.shape == [-1, 2]
    check(run(fluid.layers.reduce_sum(x), x=np.ones([2, 1, 3]))[0], [6], "float64")


def test_fluid_guards_choose_the_mode_for_their_block():
    with fluid.program_guard(fluid.Program()):
        assert not umiak.in_dynamic_mode()
    with fluid.dygraph.guard():
        check(fluid.layers.ones([1], "int32"), [1])
    assert umiak.in_dynamic_mode()


def test_disable_static_outranks_a_fluid_layer():
    umiak.disable_static()
    check(fluid.layers.zeros([1], "int32"), [0])


def test_a_lacking_name_or_device_says_so():
    with pytest.raises(AttributeError, match=r"lacks 'paddle\.teleport'"):
        _ = umiak.teleport
    with pytest.raises(ValueError, match="gpu:0"):
        umiak.set_device("gpu:0")


def test_switch_returns_the_arguments_that_switch_back():
    names = umiak.utils.unique_name
    assert names.generate("a") == "a_0"
    generator, checker = names.switch()
    assert names.generate("a") == "a_0"
    names.switch(generator, checker)
    assert names.generate("a") == "a_1"

import collections

import pytest

import umiak
from umiak import distributed, utils


def test_structures_keep_their_form_and_order_dicts_by_key():
    pair = collections.namedtuple("pair", "x y")
    nest = {"b": pair(1, [2]), "a": (3, "text")}
    assert utils.flatten(nest) == [3, "text", 1, 2]
    doubled = utils.map_structure(lambda a, b: a + b, nest, nest)
    assert list(doubled.items()) == [("b", pair(2, [4])), ("a", (6, "texttext"))]
    assert utils.pack_sequence_as(nest, [0, 1, 2, 3])["b"].y == [3]
    with pytest.raises(ValueError, match="4 leaves"):
        utils.pack_sequence_as(nest, [0])
    with pytest.raises(TypeError, match="list"):
        utils.assert_same_structure([1], (1,))
    with pytest.raises(ValueError, match="structure"):
        utils.assert_same_structure([1, [2]], [[1], 2])


def test_versions(capsys):
    assert umiak.version.cuda() == umiak.version.cuda == umiak.version.cudnn() == "False"
    umiak.version.show()
    assert f"full_version: {umiak.__version__}\n" in capsys.readouterr().out
    utils.require_version("2.6", umiak.__version__)
    for bounds in (["10"], ["1.8", "2.6.2"]):
        with pytest.raises(RuntimeError, match="is needed"):
            utils.require_version(*bounds)
    with pytest.raises(ValueError, match="four numbers"):
        utils.require_version("2.x")


@pytest.mark.parametrize("is_static", [False, True])
def test_run_check_keeps_the_mode(capsys, is_static):
    if is_static:
        umiak.enable_static()
    utils.run_check()
    assert "works" in capsys.readouterr().out
    assert umiak.in_dynamic_mode() != is_static


def test_try_import_says_what_to_install():
    assert utils.try_import("collections") is collections
    with pytest.raises(ImportError, match=r"pip install no_such_package$"):
        utils.try_import("no_such_package.part")


@pytest.mark.filterwarnings("error")
def test_deprecated_notes_then_warns_then_fails():
    def at(level, since="2.0"):
        return utils.deprecated("paddle.new", since, "it is slow", level)(lambda: 7)

    assert at(0)() == at(1, since="99.0")() == 7 and "use paddle.new" in at(0).__doc__
    with pytest.warns(UserWarning, match="since 2.0"):
        assert at(1)() == 7
    with pytest.raises(RuntimeError, match="it is slow"):
        at(2)()


def test_a_flag_is_a_hint_or_is_refused():
    umiak.set_flags({"FLAGS_check_nan_inf": 0, "FLAGS_conv_workspace_size_limit": 64})
    assert list(umiak.get_flags("FLAGS_conv_workspace_size_limit").values()) == [64]
    with pytest.raises(NotImplementedError, match="FLAGS_check_nan_inf"):
        umiak.set_flags({"FLAGS_check_nan_inf": True})


def test_one_process_is_a_whole_job():
    distributed.init_parallel_env()
    assert (distributed.get_rank(), distributed.get_world_size()) == (0, 1)
    layer, x = umiak.nn.Linear(2, 1), umiak.ones([1, 2])
    parallel = umiak.DataParallel(layer)
    assert list(parallel.state_dict()) == ["weight", "bias"]
    with parallel.no_sync():
        assert parallel(x).item() == layer(x).item()


def test_several_ranks_never_train_alone_unnoticed(monkeypatch):
    monkeypatch.setenv("PADDLE_TRAINERS_NUM", "4")
    monkeypatch.setenv("PADDLE_TRAINER_ID", "3")
    assert (distributed.ParallelEnv().local_rank, distributed.ParallelEnv().nranks) == (3, 4)
    with pytest.raises(RuntimeError, match="call init_parallel_env"):
        umiak.DataParallel(umiak.nn.ReLU())

"""What can be known of the CUDA path without a card: NVRTC compiles every kernel, the declarations
are NVIDIA's, and the driver, the dialect and the libraries' callers work against stand-ins."""

import importlib.util
import platform
import runpy
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import stand_in
from tour import HERE, function_of, run_tests, take_tour

from umiak import _C

WHEELS = importlib.util.find_spec("nvidia")
INCLUDES = [
    *(
        path
        for root in (WHEELS.submodule_search_locations if WHEELS else ())
        for path in Path(root).glob("*/include")
    ),
    Path("/usr/local/cuda/include"),
]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    if platform.machine() != "x86_64" or not shutil.which("g++"):
        pytest.skip("the stand-in needs g++ and x86-64")
    return stand_in.build(tmp_path_factory.mktemp("stand_in"))


@pytest.fixture(scope="module")
def sources(environment, tmp_path_factory):
    dumps = tmp_path_factory.mktemp("dumps")
    # Without the libraries, so that umiak's own products and convolutions run.
    take_tour(dumps, environment=environment, UMIAK_CUBLAS="absent", UMIAK_CUDNN="absent")
    return sorted(dumps.glob("*.cu"))


@pytest.mark.parametrize(
    "architecture",
    [
        75,
        80,
        pytest.param(86, marks=pytest.mark.slow),
        pytest.param(89, marks=pytest.mark.slow),
        90,
    ],
)
def test_every_kernel_runs_on_the_stand_in_and_nvrtc_compiles_it(sources, architecture):
    try:
        _C.cuda_version()
    except RuntimeError:
        pytest.skip("NVRTC is not there")
    complaints = runpy.run_path(str(stand_in.ROOT / "tools" / "check_kernels.py"))["complaints"]
    one_of_each = {function_of(source): source for source in sources}
    assert not complaints(one_of_each.values(), [architecture])
    with pytest.raises(RuntimeError, match="undefined"):
        _C.compile_for_cuda(sources[0].read_text().replace("threadIdx", "thread"), architecture)


@pytest.mark.parametrize(
    ("library", "header"),
    [
        ("cuda", "cuda.h"),
        ("nvrtc", "nvrtc.h"),
        ("cublas", "cublas_v2.h"),
        ("cudnn", "cudnn.h"),
        ("nccl", "nccl.h"),
    ],
)
def test_the_declarations_are_nvidias(library, header):
    def compiles(code):
        folders = [f"-I{folder}" for folder in (stand_in.ROOT / "src", *INCLUDES)]
        command = ["cc", "-w", "-fsyntax-only", *folders, "-x", "c", "-"]
        return subprocess.run(command, input=code, text=True, capture_output=True)

    if compiles(f"#include <{header}>").returncode:
        pytest.skip(f"{header} is not there")
    code = f"""
        #include <{header}>
        #include "gpu/{library}_api.h"
        #define CONSTANT(name, value) _Static_assert(name == value, #name);
        #define FUNCTION(result, name, parameters) \\
            _Static_assert(__builtin_types_compatible_p(result parameters, typeof(name)), #name);
        UM_{library.upper()}_CONSTANTS(CONSTANT)
        UM_{library.upper()}_FUNCTIONS(FUNCTION)
    """
    for kind in ("Fwd", "BwdData", "BwdFilter") if library == "cudnn" else ():
        theirs = f"cudnnConvolution{kind}AlgoPerf_t"
        code += f"CONSTANT(sizeof({theirs}), sizeof(um_cudnn_choice))\n"
        for field in "algo", "status":
            code += f"CONSTANT(offsetof({theirs}, {field}), offsetof(um_cudnn_choice, {field}))\n"
    done = compiles(code)
    assert done.returncode == 0, done.stderr
    assert compiles(code.replace("result parameters", "char parameters")).returncode


def run(environment, code, **variables):
    prelude = "import ctypes, os, numpy as np, pytest, umiak\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
    done = subprocess.run(command, env={**environment, **variables}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_script_finds_the_cards(environment):
    code = """
        from umiak.device import cuda
        assert umiak.is_compiled_with_cuda() and len(umiak.static.cuda_places()) == 2
        assert cuda.get_device_properties(1) == ("Stand-in", 9, 0, 4 << 30, 4)
        assert (umiak.version.cuda(), umiak.version.cudnn()) == ("12.4", "9.1.2")
        values = np.arange(3_000_000)  # which take several stages to upload
        x = umiak.to_tensor(values).cuda()
        y = x.cuda(1)
        assert (x.place, y.place) == (umiak.CUDAPlace(0), umiak.CUDAPlace(1))
        assert (y.numpy() == values).all()
        with pytest.raises(ValueError, match="on gpu:1, but another is on gpu:0"):
            x + y
    """
    run(environment, code)


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        ({"UMIAK_CUDA": "absent"}, "there is no NVIDIA driver"),
        ({"STAND_IN_CARDS": "0"}, "finds no card"),
        ({"UMIAK_NVRTC": "absent"}, r"pip install 'umiak.cuda.'"),
    ],
)
def test_what_is_missing_is_named_and_the_process_goes_on(environment, variables, reason):
    code = f"""
        assert not umiak.is_compiled_with_cuda()
        with pytest.raises(ValueError, match="{reason}"):
            umiak.set_device("gpu")
        assert (umiak.ones([2]) + 1).tolist() == [2, 2]
    """
    run(environment, code, **variables)


def test_a_full_card_gives_back_its_cache_and_then_says_so(environment):
    code = """
        umiak.set_device("gpu")
        for size in 600, 700, 900:
            kept = None
            kept = umiak.empty([size, 1024], "uint8")
        with pytest.raises(MemoryError, match="out of device memory.*tensors hold 0.9 of 1.0 MiB"):
            umiak.empty([200, 1024], "uint8")
        assert umiak.to_tensor([1, 2]).tolist() == [1, 2]
    """
    run(environment, code, STAND_IN_MEMORY=str(1 << 20))


def test_kernels_come_from_the_cache_unless_it_is_damaged(environment, tmp_path):
    def compiled():
        code = "assert umiak.full([2], 7, device='gpu').tolist() == [7, 7]"
        run(environment, code, UMIAK_KERNEL_CACHE=str(tmp_path))
        (entry,) = tmp_path.iterdir()
        return entry, entry.read_bytes()

    entry, first = compiled()
    assert compiled() == (entry, first)
    entry.write_bytes(first[:-1] + bytes([first[-1] ^ 1]))
    assert compiled()[1][:-8] != first[:-8]


def test_products_and_convolutions_go_to_the_libraries(environment):
    code = """
        from devices import assert_agrees, normal
        from umiak.nn import functional as F
        library = ctypes.CDLL(os.environ["UMIAK_CUBLAS"])

        def calls(name, *case):
            count = ctypes.c_int.in_dll(library, name)
            count.value = 0
            assert_agrees("gpu:0", lambda *x: [case[0](*x)], *case[1:])
            return count.value

        assert calls("products", F.linear, normal(2, 5, 3), normal(3, 4), normal(4)) == 3
        assert calls("products", lambda x, y: x.mT @ y, normal(2, 3, 5), normal(2, 3, 1)) == 6
        assert calls("products", lambda x, y: x[::2, ::2] @ y, normal(4, 6), normal(3, 2)) == 1
        for dtype in "complex64", "complex128":  # of which it checks only the arguments
            assert calls("products", lambda x: x @ x, normal(3, 3).astype(dtype)) == 0
        x, w = normal(2, 4, 7, 6), normal(4, 2, 3, 2)
        for convolve, arrays, options in [
            (F.conv2d, (x, w, normal(4)), {"stride": [2, 1], "padding": 1, "groups": 2}),
            (F.conv2d_transpose, (x, w, normal(2)), {"stride": 2, "dilation": [1, 2]}),
            (F.conv1d, (x[..., 0], w[..., 0]), {"groups": 2}),
            (F.conv3d, (x[:, :2, None], w[:, :, None]), {"padding": [1, 0, 1]}),
        ]:
            assert calls("convolutions", lambda *given: convolve(*given, **options), *arrays) == 3
        uneven = lambda x, w: F.conv2d(x, w, padding=[0, 1, 2, 0], groups=2)
        assert calls("convolutions", uneven, x, w) == 0
    """
    run(environment, f"import sys; sys.path.append({str(HERE.parent)!r})" + textwrap.dedent(code))


@pytest.mark.slow
def test_the_op_table_agrees_on_the_stand_in(environment):
    table = HERE.parent / "ops" / "test_every_op_on_device.py"
    done = run_tests(
        table,
        HERE / "test_device_runtime.py",
        "-k",
        "float32_and or runtime",
        environment=environment,
    )
    assert done.returncode == 0, done.stdout + done.stderr


IN_RANKS = """
import ctypes, os, paddle, paddle.distributed as dist
dist.init_parallel_env()
rank, gathered = dist.get_rank(), []
assert paddle.get_device() == f"gpu:{1 - rank}"
x, y = paddle.to_tensor([1.0, rank]), paddle.to_tensor([rank, 7], "int16")
dist.all_gather(gathered, y)
dist.all_reduce(x)
dist.broadcast(y, 1)
assert [each.tolist() for each in (x, y, *gathered)] == [[2, 1], [1, 7], [0, 7], [1, 7]]
assert ctypes.c_int.in_dll(ctypes.CDLL(os.environ["UMIAK_CUDA"]), "collectives").value == {}
"""


@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="MPI is not there")
@pytest.mark.parametrize("has_nccl", [True, False])
def test_cards_use_nccl_where_it_is(environment, tmp_path, has_nccl):
    (tmp_path / "script.py").write_text(IN_RANKS.replace("{}", str(3 * has_nccl)))
    command = [
        sys.executable,
        "-m",
        "umiak.distributed.launch",
        "--gpus=1,0",
        tmp_path / "script.py",
    ]
    variables = environment if has_nccl else {**environment, "UMIAK_NCCL": "absent"}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr

"""The API beyond single ops, with tensors on an accelerator."""

import numpy as np
import pytest
from tour import HERE, run_tests

import umiak
from devices import chosen, normal
from umiak import nn
from umiak.device import as_place
from umiak.nn import functional as F
from umiak.vision import transforms

pytestmark = pytest.mark.slow


def test_control_flow_and_paddles_operators_pass_their_own_tests_there(device):
    files = "while_loop", "block_rnn", "blocks", "decoding", "jit", "jit_control_flow"
    paths = [HERE.parent / f"test_{name}.py" for name in files]
    operators = HERE.parent / "ops" / "test_paddle_operators.py"
    # A device refuses a value only at the next wait.
    done = run_tests(*paths, operators, "-k", "not test_refusal", UMIAK_DEVICE=device)
    assert done.returncode == 0, done.stdout


def decoded(x):
    layers = nn.GRUCell(4, 4), nn.Embedding(5, 4), nn.Linear(4, 5)
    cell, *others = (layer.to(x.place) for layer in layers)
    return nn.dynamic_decode(nn.BeamSearchDecoder(cell, 0, 1, 2, *others), x[0], max_step_num=3)[0]


def trained(x):
    layer = nn.Linear(4, 2).to(x.place)
    layer(x).square().sum().backward()
    umiak.optimizer.Adam(0.1, parameters=layer.parameters()).step()
    return layer.weight


@pytest.mark.parametrize(
    "function",
    [
        decoded,
        trained,
        umiak.linalg.matrix_rank,
        lambda x: transforms.rotate(transforms.adjust_hue(x.abs().clip(0, 1), 0.2), 30),
        lambda x: F.max_unpool1d(*F.max_pool1d(x, 2, return_mask=True), 2),
        lambda x: nn.MultiHeadAttention(4, 2).to(x.place)(
            x, attn_mask=nn.Transformer.generate_square_subsequent_mask(None, 4)
        ),
    ],
)
def test_a_tensor_need_not_be_where_new_ones_go(function, device):
    results = []
    for place in "cpu", device:
        umiak.seed(1)
        results.append(function(umiak.to_tensor(normal(3, 4, 4), place=place)))
    assert results[1].place == as_place(device)
    np.testing.assert_allclose(*results, atol=1e-4)


def test_its_memory_is_not_shared_as_the_hosts(device):
    with chosen(device), pytest.raises(BufferError, match=f"on {device} cannot be shared"):
        umiak.utils.dlpack.to_dlpack(umiak.empty([2]))

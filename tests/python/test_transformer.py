"""Attention, and the Transformer's layers."""

import numpy as np
import pytest

import umiak
from checks import check, close, leaf, noise, run, start_up, variable
from fused_checks import each_instruction_set
from umiak import nn
from umiak.nn import functional as F
from umiak.nn.functional.flash_attention import flash_attention

VISIBLE = np.tril(np.ones([3, 5], bool), 1)


def attention(q, k, v, visible=True, scale=None):
    scores = np.einsum("bqhd,bkhd->bhqk", q, k) * (scale or q.shape[-1] ** -0.5)
    weights = np.where(visible, np.exp(scores), 0)
    return np.einsum("bhqk,bkhd->bqhd", weights / weights.sum(-1, keepdims=True), v)


def test_heads_share_keys_under_a_mask(evaluate):
    q, k, v = noise(2, 3, 4, 6), noise(2, 5, 2, 6, seed=1), noise(2, 5, 2, 6, seed=2)
    result = evaluate(lambda *x: F.scaled_dot_product_attention(*x, scale=0.3), q, k, v, VISIBLE)
    close(result, attention(q, k.repeat(2, 2), v.repeat(2, 2), VISIBLE, 0.3))
    with pytest.raises(AssertionError, match="enable_gqa"):
        F.scaled_dot_product_attention(leaf(q), leaf(k), leaf(v), enable_gqa=False)


@pytest.mark.parametrize("weighs", [False, True])
def test_causal_attention_is_the_same_with_its_weights(weighs):
    q, k = noise(2, 3, 2, 4), noise(2, 5, 2, 4, seed=1)
    result, weights = flash_attention(leaf(q), leaf(k), leaf(k), causal=True, return_softmax=weighs)
    close(result, attention(q, k, k, np.tril(VISIBLE)))
    assert weights.shape == [2, 2, 3, 5] if weighs else weights is None


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("queries", "keys", "width"),
    [(8, 1, 1), (17, 8, 26), (49, 131, 7), (65, 30, 64), (140, 150, 15)],
)
def test_attention_with_enough_queries_to_fill_vectors(queries, keys, width, dtype):
    q, k, v = (
        noise(2, count, 2, width, seed=seed).astype(dtype)
        for seed, count in enumerate([queries, keys, keys])
    )
    scattered = noise(2, 2, queries, keys) > 0
    scattered[..., 0] = True
    causal = np.tri(queries, keys, dtype=bool)
    for _ in each_instruction_set():
        for mask in None, scattered, scattered[:, :1, :1]:
            given = [umiak.to_tensor(x) for x in (q, k, v, mask) if x is not None]
            result = F.scaled_dot_product_attention(*given)
            close(result, attention(q, k, v, True if mask is None else mask))
        close(
            F.scaled_dot_product_attention(*given[:3], is_causal=True), attention(q, k, v, causal)
        )


def test_packed_groups_of_queries_share_keys():
    qkv = noise(2, 3, 4, 2, 5)
    groups = [attention(qkv[:, :, i], qkv[:, :, 2], qkv[:, :, 3]) for i in range(2)]
    close(F.flash_attn_qkvpacked(leaf(qkv))[0], np.concatenate(groups, 2))


@pytest.mark.parametrize("need_weights", [False, True])
@pytest.mark.parametrize("mask", [VISIBLE, VISIBLE.astype("int32"), np.where(VISIBLE, 0, -np.inf)])
def test_multi_head_attention_follows_its_formula(mask, need_weights):
    layer = nn.MultiHeadAttention(4, 2, kdim=3, vdim=6, need_weights=need_weights)
    inputs = leaf(noise(2, 3, 4)), leaf(noise(2, 5, 3)), leaf(noise(2, 5, 6))
    heads = [
        project(x).numpy().reshape(2, -1, 2, 2) for project, x in zip(layer.children(), inputs)
    ]
    result = layer(*inputs, umiak.to_tensor(mask))
    if need_weights:
        result, weights = result
        check(weights > 0, np.broadcast_to(VISIBLE, [2, 2, 3, 5]))
    close(result, layer.out_proj(leaf(attention(*heads, VISIBLE).reshape(2, 3, 4))).numpy())


@pytest.mark.parametrize("before", [False, True])
def test_an_encoder_layer_follows_its_formula(before):
    layer = nn.TransformerEncoderLayer(4, 2, 8, activation="tanh", normalize_before=before).eval()
    x = expected = leaf(noise(2, 3, 4))
    feed = nn.Sequential(layer.linear1, nn.Tanh(), layer.linear2)
    for block, norm in (layer.self_attn, layer.norm1), (feed, layer.norm2):
        expected = expected + block(norm(expected)) if before else norm(expected + block(expected))
    close(layer(x), expected.numpy())
    assert not np.allclose(layer.train()(x).numpy(), expected.numpy())


def test_decoding_with_caches_equals_decoding_under_a_mask():
    model = nn.Transformer(4, 2, 1, 2, 8).eval()
    src, tgt = leaf(noise(2, 5, 4)), leaf(noise(2, 3, 4, seed=1))
    whole = model(src, tgt, tgt_mask=model.generate_square_subsequent_mask(3))
    memory = model.encoder(src)
    cache = model.decoder.gen_cache(memory)
    for time in range(3):
        step, cache = model.decoder(tgt[:, time : time + 1], memory, cache=cache)
        close(step[:, 0], whole[:, time].numpy())
    assert [part.k.shape for part in cache[1]] == [[2, 2, 3, 2], [2, 2, 5, 2]]


def test_each_block_gets_its_attribute_and_each_layer_its_own_weights():
    model = nn.Transformer(4, 2, 2, 1, 8, bias_attr=[None, False, None])
    first, second = model.encoder.layers
    assert not np.array_equal(first.linear1.weight.numpy(), second.linear1.weight.numpy())
    names = [key for key in model.decoder.layers[0].state_dict() if "q_proj" in key]
    assert names == ["self_attn.q_proj.weight", "self_attn.q_proj.bias", "cross_attn.q_proj.weight"]
    with pytest.raises(AssertionError, match="3 heads"):
        nn.Transformer(4, 3)


@pytest.mark.usefixtures("static_mode")
def test_a_program_takes_any_batch_and_lengths():
    src, tgt = variable("src", [-1, -1, 4]), variable("tgt", [-1, -1, 4])
    model = nn.Transformer(4, 2, 1, 1, 8, dropout=0)
    result = model(src, tgt, tgt_mask=model.generate_square_subsequent_mask(umiak.shape(tgt)[1]))
    assert result.shape == [-1, -1, 4]
    start_up()
    (whole,) = run([result], src=noise(2, 5, 4), tgt=noise(2, 3, 4))
    close(run([result], src=noise(2, 5, 4)[:1], tgt=noise(2, 3, 4)[:1, :2])[0], whole[:1, :2])

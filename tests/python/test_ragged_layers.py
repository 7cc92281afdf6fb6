"""Layers and losses on a ragged batch equal themselves on each sequence, and when padded."""

import numpy as np
import pytest

import umiak
import umiak.nn.functional as F
from checks import check, close, noise
from one_at_a_time import Input, batches, check_one_at_a_time
from umiak import nn, ragged, static

WIDTH = 4


@pytest.fixture(autouse=True)
def in_float64():
    umiak.set_default_dtype("float64")


def same(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.numpy(), expected.numpy(), rtol=1e-8, atol=1e-8)


def one(batch):
    return [batch.rows(WIDTH)]


def two(batch):
    """Padding cannot stand for a sequence without keys, which attends to nothing."""
    return [
        batch.rows(WIDTH),
        batch.other(batch.rng.integers(1, 5, len(batch.lengths))).rows(WIDTH),
    ]


def encoder_layer(**options):
    return nn.TransformerEncoderLayer(WIDTH, 2, 6, dropout=0, activation="gelu", **options)


def decoder_layer():
    return nn.TransformerDecoderLayer(WIDTH, 2, 6, dropout=0, activation="gelu")


def by_row(layer, batches, masks):
    return layer(*batches)


def causal(mask):
    return None if mask is None else mask & umiak.ones([mask.shape[-1]] * 2, "bool").tril()


# The layer, its inputs, and its call. With masks, the call must be causal without being told so.
LAYERS = {
    "embedding": (lambda: nn.Embedding(5, WIDTH), lambda batch: [batch.ids(5)], by_row),
    "linear": (lambda: nn.Linear(WIDTH, 3), one, by_row),
    "layer norm": (lambda: nn.LayerNorm(WIDTH), one, by_row),
    "activations": (lambda: nn.Sequential(nn.PReLU(), nn.GLU(), nn.Softmax()), one, by_row),
    "self attention": (
        lambda: nn.MultiHeadAttention(WIDTH, 2),
        one,
        lambda layer, x, masks: layer(*x, attn_mask=masks[0]),
    ),
    "cross attention": (
        lambda: nn.MultiHeadAttention(WIDTH, 2),
        two,
        lambda layer, x, masks: layer(*x, x[1], masks[1]),
    ),
    "encoder layer": (encoder_layer, one, lambda layer, x, masks: layer(*x, *masks)),
    "causal encoder": (
        lambda: nn.TransformerEncoder(encoder_layer(normalize_before=True), 2),
        one,
        lambda layer, x, masks: layer(*x, causal(masks[0]), is_causal=masks[0] is None),
    ),
    "decoder": (
        lambda: nn.TransformerDecoder(decoder_layer(), 1),
        two,
        lambda layer, x, masks: layer(
            *x, causal(masks[0]), masks[1], tgt_is_causal=masks[0] is None
        ),
    ),
}


def padded_and_masked(layer, call, inputs):
    padded, lengths = zip(*map(ragged.to_padded, inputs))
    masks = [F.sequence_mask(counts, dtype="bool")[:, None, None] for counts in lengths]
    return ragged.from_padded(call(layer, padded, masks), lengths[0])


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_sees_one_sequence_at_a_time(name):
    make, draw, call = LAYERS[name]
    layer = make()

    def alone(*arrays):
        dense = [umiak.to_tensor(array)[None] for array in arrays]
        return call(layer, dense, [None, None][: len(dense)])[0].numpy()

    check_one_at_a_time(
        lambda *x: call(layer, x, [None] * len(x)),
        draw,
        alone,
        parameters=layer.parameters(),
        keeps_outer=True,
        drawn=1,
    )


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_equals_its_padded_and_masked_form(name):
    make, draw, call = LAYERS[name]
    layer = make()
    for batch in batches(drawn=1):
        inputs = [item.tensor() for item in draw(batch)]
        wanted = [x for x in (*inputs, *layer.parameters()) if not x.stop_gradient]
        own, padded = (
            call(layer, inputs, [None] * len(inputs)),
            padded_and_masked(layer, call, inputs),
        )
        seed = umiak.randn(own.shape)
        same(own, padded)
        for actual, expected in zip(*(umiak.grad(y, wanted, seed) for y in (own, padded))):
            same(actual, expected)


def labelled(batch):
    return [batch.rows(WIDTH), batch.ids(WIDTH)]


def paired(batch):
    return [batch.rows(WIDTH), batch.rows(WIDTH)]


@pytest.mark.parametrize(
    ("loss", "draw"),
    [
        (nn.CrossEntropyLoss(reduction="none", ignore_index=1), labelled),
        (nn.CrossEntropyLoss(umiak.arange(4.0), reduction="none", label_smoothing=0.2), labelled),
        (nn.NLLLoss(reduction="none"), labelled),
        (nn.MultiMarginLoss(reduction="none"), labelled),
        (nn.MSELoss("none"), paired),
        (nn.SmoothL1Loss("none"), paired),
        (nn.L1Loss("none"), paired),
    ],
)
def test_an_unreduced_loss_is_ragged(loss, draw):
    def alone(*arrays):
        return loss(*map(umiak.to_tensor, arrays)).numpy()

    check_one_at_a_time(loss, draw, alone, keeps_outer=True, drawn=1)


@pytest.mark.parametrize("reduction", ["none", "mean"])
def test_ctc_loss_equals_its_padded_form(reduction):
    logits = ragged.from_lengths(noise(9, 4), [4, 0, 5])
    logits.stop_gradient = False
    labels = ragged.from_sequences([[1, 2], [], [3, 3, 1]])
    (frames, counts), (padded, label_counts) = map(ragged.to_padded, (logits, labels))
    loss = nn.CTCLoss(reduction=reduction)
    own, expected = (
        loss(logits, labels),
        loss(frames.transpose([1, 0, 2]), padded, counts, label_counts),
    )
    close(own, expected.numpy())
    close(umiak.grad(own, logits)[0], umiak.grad(expected, logits)[0].numpy())


@pytest.mark.parametrize("composed", [False, True])
def test_attention_over_several_blocks_with_a_learned_mask_and_shared_heads(composed):
    """The second sequence has queries but no keys, and the third keys but no queries."""
    q = Input(noise(205, 4, 3).astype("float64"), ([200, 2, 0, 3],)).tensor()
    k = Input(noise(111, 2, 3, seed=1).astype("float64"), ([7, 0, 4, 100],)).tensor()
    bias = umiak.randn([4, 200, 100], requires_grad=True)
    whole = F.scaled_dot_product_attention(q, k, k, bias, is_causal=True)
    each = ragged.from_sequences(
        [
            F.scaled_dot_product_attention(a, b, b, bias[:, : len(a), : len(b)], is_causal=True)
            for a, b in zip(ragged.sequences(q), ragged.sequences(k))
        ]
    )
    assert whole.lod() == each.lod()
    close(whole, each.numpy())
    check(ragged.sequences(whole)[1], np.zeros([2, 4, 3]))
    seed = umiak.randn(whole.shape)
    grads = umiak.grad(whole, [q, k, bias], seed, create_graph=composed)
    for actual, expected in zip(grads, umiak.grad(each, [q, k, bias], seed)):
        same(actual, expected)


def test_a_whole_transformer_with_dropout_keeps_the_targets_lod():
    source, target = (ragged.from_lengths(umiak.randn([5, WIDTH]), n) for n in ([2, 3], [4, 1]))
    model = nn.Transformer(WIDTH, 2, 1, 1, 6, dropout=0.5)
    assert model(source, target).lod() == target.lod()
    model.eval()
    masked = model(source, target, tgt_mask=model.generate_square_subsequent_mask(4))
    close(model(source, target, tgt_is_causal=True), masked.numpy())


def test_a_static_cache_holds_a_ragged_memory():
    query, memory = (ragged.from_lengths(umiak.randn([5, WIDTH]), n) for n in ([2, 3], [4, 1]))
    layer = nn.MultiHeadAttention(WIDTH, 2)
    cache = layer.gen_cache(memory, type=layer.StaticCache)
    close(layer(query, cache=cache)[0], layer(query, memory, memory).numpy())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda f, x: f(ragged.rows(x)), ValueError, "neither a time axis nor a LoD"),
        (lambda f, x: f(x, ragged.rows(x)), ValueError, "the key .* not ragged"),
        (lambda f, x: f(x, ragged.from_lengths(x, [3])), ValueError, "2 sequences, but .* 1"),
        (lambda f, x: f(x, x[None], x[None]), ValueError, "do not fit"),
        (lambda f, x: f(x, attn_mask=umiak.zeros([3, 3])), ValueError, r"\[2, 2, 2, 2\]"),
        (lambda f, x: f.gen_cache(x), NotImplementedError, "Cache grows"),
        (lambda f, x: f(x, cache=f.gen_cache(x[None])), NotImplementedError, "Cache grows"),
        (
            lambda f, x: f(x[None], cache=f.gen_cache(x[None]), is_causal=True),
            NotImplementedError,
            "give a mask",
        ),
        (lambda f, x: type(f)(WIDTH, 2, need_weights=True)(x), NotImplementedError, "to_padded"),
    ],
)
def test_refusals_of_attention(call, error, message):
    with pytest.raises(error, match=message):
        call(nn.MultiHeadAttention(WIDTH, 2), ragged.from_lengths(umiak.ones([3, WIDTH]), [1, 2]))


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.places, self.words = nn.Embedding(4, 8), nn.Embedding(2, 8)
        self.encoder, self.tags = nn.TransformerEncoderLayer(8, 2, 8, dropout=0), nn.Linear(8, 2)

    def forward(self, ids):
        return self.tags(self.encoder(self.words(ids) + self.places(ragged.positions(ids))))


@pytest.mark.parametrize("is_static", [False, True])
def test_a_model_fits_ragged_batches(is_static):
    if is_static:
        umiak.enable_static()
    samples = [(ids, [ids[0]] * len(ids)) for ids in ([0, 1, 1], [1, 0], [1], [0, 0, 1, 0])]
    loader = umiak.io.DataLoader(samples, batch_size=4, collate_fn=ragged.collate)
    specs = [[static.InputSpec([None], "int64", name)] for name in ("ids", "tags")]
    model = umiak.Model(Tagger(), *specs)
    optimizer = umiak.optimizer.Adam(0.02, parameters=model.parameters())
    model.prepare(optimizer, nn.CrossEntropyLoss(), umiak.metric.Accuracy())
    sizes = []
    counter = umiak.callbacks.Callback()
    counter.on_train_batch_end = lambda step, logs: sizes.append(logs["batch_size"])
    model.fit(loader, epochs=60, verbose=0, callbacks=[counter])
    assert set(sizes) == {4}
    assert model.evaluate(loader, verbose=0)["acc"] == 1

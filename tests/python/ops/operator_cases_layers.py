"""Paddle's dense, recurrent and decoding operators."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np

import umiak
from umiak import _C, nn, ragged
from umiak._C import ops
from umiak.nn import functional as F

rng = np.random.default_rng(2)


def draw(*shape):
    return umiak.to_tensor(rng.uniform(-1, 1, shape).astype("float32"))


def column(values, lengths):
    return ragged.from_lengths(np.array(values)[:, None], lengths)


def rnn_case(mode, kind, layers, ways, lengths, **options):
    direction = "bidirect" if ways == 2 else "forward"
    net = kind(4, 5, layers, direction, time_major=True, **options)
    parameters = net.parameters()
    for parameter in parameters:
        parameter.set_value(draw(*parameter.shape))
    states = [draw(layers * ways, 3, 5) for _ in range(2 if mode == "LSTM" else 1)]
    with umiak.no_grad():
        out, last = net(CUBE, states if mode == "LSTM" else states[0], lengths)
    weights = [p.numpy() for rank in (2, 1) for p in parameters if p.ndim == rank]
    inputs = dict(Input=CUBE, PreState=states, WeightList=weights)
    inputs |= {} if lengths is None else dict(SequenceLength=lengths.astype("int32"))
    attrs = dict(mode=mode, num_layers=layers, is_bidirec=ways == 2, input_size=4, hidden_size=5)
    attrs |= dict(is_test=True, dropout_prob=0.5)
    return "rnn", inputs, attrs, dict(Out=out, State=list(last) if mode == "LSTM" else [last])


CUBE, MATRIX, ROW, HEADS = draw(2, 3, 4), draw(4, 3), draw(3), draw(2, 5, 2, 4)
STEPS, SLOPES, FORMS, MOVES = umiak.to_tensor([2, 1, 2]), draw(1, 3, 4), draw(3, 3, 3), draw(4, 4)
GATES, HIDDEN, MEMORY = ragged.from_lengths(draw(4, 8), [3, 1]), draw(2, 2), draw(2, 2)
WEIGHT, PEEPING, NARROW, PROJECTION = draw(2, 8), draw(1, 14), draw(1, 8), draw(2, 1)
UNIT, UNIT_WEIGHT, UNIT_BIAS = draw(2, 6), draw(2, 6), draw(1, 6)
IDS, LABELS = column([0, 1, 1, 4, 2], [3, 2]), column([0, 1, 4, 4, 2], [3, 2])
PATHS, PARENTS = (umiak.to_tensor(rng.integers(0, 2, [3, 2, 2])) for _ in range(2))
BEAMS = [[2], [1, 1]]
LAST_IDS, LAST_SCORES = column([1, 2], BEAMS), ragged.from_lengths(draw(2, 1), BEAMS)
SCORES = ragged.from_lengths(draw(2, 3).abs(), BEAMS)
IDENTITY, SIGMOID, TANH, RELU = range(1, 5)


def named(slots, results):
    return dict(zip(slots.split(), results))


def is_dropped(y):
    kept = y.numpy() != 0
    return 0 < kept.mean() < 1 and np.array_equal(y.numpy()[kept], 2 * HEADS.numpy()[kept])


# fmt: off
OUTPUTS = dict(flash_attn="out", lstm="Hidden", gru_unit="Hidden")
CASES = [
    ("fc", dict(Input=CUBE, W=MATRIX, Bias=ROW), dict(in_num_col_dims=2, activation_type="relu"),
     F.relu(CUBE @ MATRIX + ROW)),
    ("fc", dict(Input=MATRIX[:, None], W=FORMS[0]), {}, MATRIX @ FORMS[0]),
    ("bilinear_tensor_product", dict(X=MATRIX, Y=MATRIX + 1, Weight=FORMS, Bias=ROW[None]), {},
     F.bilinear(MATRIX, MATRIX + 1, FORMS, ROW[None])),
    ("prelu", dict(X=CUBE, Alpha=ROW[:1]), {}, F.prelu(CUBE, ROW[:1])),
    ("prelu", dict(X=CUBE, Alpha=ROW), dict(mode="channel"), F.prelu(CUBE, ROW)),
    ("prelu", dict(X=CUBE, Alpha=MOVES[0]), dict(mode="channel", data_format="NHWC"),
     umiak.where(CUBE > 0, CUBE, CUBE * MOVES[0])),
    ("prelu", dict(X=CUBE, Alpha=SLOPES), dict(mode="element"),
     umiak.where(CUBE > 0, CUBE, CUBE * SLOPES)),
    ("maxout", dict(X=HEADS), dict(groups=2, axis=3), F.maxout(HEADS, 2, 3)),
    ("dropout", dict(X=CUBE), dict(is_test=True, dropout_prob=0.25), CUBE * 0.75),
    ("dropout", dict(X=CUBE), dict(is_test=True, dropout_implementation="upscale_in_train"), CUBE),
    ("dropout", dict(X=HEADS), dict(dropout_implementation="upscale_in_train"), is_dropped),
    ("dropout_nd", dict(X=HEADS), dict(axis=[0, 1, 3], dropout_implementation="upscale_in_train"),
     lambda y: is_dropped(y) and ((y[:, :, 0] == 0) == (y[:, :, 1] == 0)).all()),
    ("flash_attn", dict(q=HEADS, k=HEADS + 1, v=-HEADS),
     dict(causal=True, dropout=0.5, is_test=True),
     F.scaled_dot_product_attention(HEADS, HEADS + 1, -HEADS, is_causal=True)),

    rnn_case("LSTM", nn.LSTM, 2, 2, STEPS),
    rnn_case("GRU", nn.GRU, 2, 2, STEPS),
    rnn_case("RNN_TANH", nn.SimpleRNN, 3, 1, None),
    rnn_case("RNN_RELU", nn.SimpleRNN, 1, 2, None, activation="relu"),
    ("lstm", dict(Input=GATES, Weight=WEIGHT, Bias=PEEPING, H0=HIDDEN, C0=MEMORY),
     dict(is_reverse=True, cell_activation="relu"),
     named("Hidden Cell", ops.dynamic_lstm(GATES, WEIGHT, PEEPING, HIDDEN, MEMORY, SIGMOID, TANH,
                                           RELU, TANH, 0.0, 0.0, True))),
    ("lstmp", dict(Input=GATES, Weight=WEIGHT[:1], ProjWeight=PROJECTION, Bias=NARROW),
     dict(use_peepholes=False, proj_activation="identity", cell_clip=0.3, proj_clip=0.05),
     named("Projection Cell", ops.dynamic_lstm(GATES, WEIGHT[:1], NARROW, 0.0, 0.0, PROJECTION,
                                               SIGMOID, TANH, TANH, IDENTITY, 0.3, 0.05, False))),
    ("gru_unit", dict(Input=UNIT, HiddenPrev=HIDDEN, Weight=UNIT_WEIGHT, Bias=UNIT_BIAS),
     dict(activation=3, origin_mode=True),
     named("Hidden ResetHiddenPrev Gate",
           ops.gru_unit(UNIT, UNIT_WEIGHT, UNIT_BIAS, HIDDEN, SIGMOID, RELU, True))),
    ("lstm_unit", dict(X=WEIGHT, C_prev=MEMORY), dict(forget_bias=0.5),
     named("H C", ops.lstm_unit(WEIGHT, MEMORY, 0.5))),

    ("sequence_pad", dict(X=IDS, PadValue=np.array([9])), dict(padded_length=4),
     dict(Out=np.array([[0, 1, 1, 9], [4, 2, 9, 9]])[..., None], Length=np.array([3, 2]))),
    ("viterbi_decode", dict(Input=CUBE, Transition=MOVES, Length=STEPS[:2]), {},
     named("Scores Path", umiak.text.viterbi_decode(CUBE, MOVES, STEPS[:2]))),
    ("chunk_eval", dict(Inference=IDS, Label=LABELS), dict(num_chunk_types=2),
     {"Precision": np.float32([0.5]), "Recall": np.float32([0.5]), "F1-Score": np.float32([0.5]),
      "NumInferChunks": np.array([2]), "NumLabelChunks": np.array([2]),
      "NumCorrectChunks": np.array([1])}),
    ("ctc_align", dict(Input=IDS), dict(blank=4), dict(Output=column([0, 1, 2], [2, 1]))),
    ("ctc_align", dict(Input=np.int32([[1, 1, 0, 2]]), InputLength=np.int32([[3]])),
     dict(merge_repeated=False, padding_value=7),
     dict(Output=np.int32([[1, 1, 7, 7]]), OutputLength=np.int32([[2]]))),
    ("edit_distance", dict(Hyps=IDS, Refs=LABELS), dict(normalized=True),
     dict(Out=np.float32([[1 / 3], [0]]), SequenceNum=np.array([2]))),
    ("gather_tree", dict(Ids=PATHS, Parents=PARENTS), {}, F.gather_tree(PATHS, PARENTS)),
    ("beam_search", dict(pre_ids=LAST_IDS, pre_scores=LAST_SCORES, scores=SCORES),
     dict(beam_size=2, end_id=0, level=0, is_accumulated=False),
     named("selected_ids selected_scores parent_idx",
           _C.beam_search(LAST_IDS, LAST_SCORES, SCORES, 2, 0, 0, False))),
]

REFUSALS = [
    (ValueError, "rnn", dict(Input=CUBE, PreState=CUBE, WeightList=[MATRIX] * 4),
     dict(num_layers=2**62), "4 weights"),
    (ValueError, "rnn", dict(Input=CUBE, PreState=CUBE, WeightList=[MATRIX] * 4), dict(mode="LSTM"),
     "'PreState' holds 1"),
    (ValueError, "lstm", dict(Input=GATES, Weight=WEIGHT, Bias=NARROW), {}, "'use_peepholes'"),
    (ValueError, "gru_unit", dict(Input=UNIT, HiddenPrev=HIDDEN, Weight=UNIT_WEIGHT),
     dict(activation=4), "'activation'"),
    (NotImplementedError, "dropout", dict(X=CUBE), dict(fix_seed=True), "'fix_seed'"),
]
# fmt: on


def spectral_case(weight, u, v):
    """Enough rounds to reach the largest singular value."""
    largest = np.linalg.norm(weight.numpy().swapaxes(0, 1).reshape(u.size, v.size), 2)
    inputs = dict(Weight=weight, U=u, V=v)
    return "spectral_norm", inputs, dict(dim=1, power_iters=50), weight.numpy() / largest


CASES.append(spectral_case(draw(2, 3, 4), draw(3), draw(8)))

"""The CRF, CTC and their metrics on ragged batches: against brute force, and with bad input."""

import numpy as np
import pytest

import tagging_references as ref
import umiak
from checks import check, leaf, noise, starting_at
from one_at_a_time import batches, check_one_at_a_time
from umiak import ragged
from umiak._C import ops
from umiak.fluid import layers
from umiak.ragged import CRF


def test_crf_loss():
    check_one_at_a_time(
        ops.linear_chain_crf,
        lambda batch: [batch.rows(3), batch.shared(5, 3), batch.ids(3, 1)],
        lambda *arrays: np.reshape(ref.crf_loss(*arrays), (1, 1)),
        keeps_outer=True,
    )


def test_crf_decoding():
    def formula(x, transitions, tags):
        path = ref.best_path(x, transitions)[1][:, None]
        return [path, path == tags]

    check_one_at_a_time(
        lambda x, weight, tags: [layers.crf_decoding(x, weight, label) for label in (None, tags)],
        lambda batch: [batch.rows(3), batch.shared(5, 3), batch.ids(3, 1)],
        formula,
        keeps_outer=True,
    )


def test_crf_layer():
    crf = CRF(3).astype("float64")
    transitions = crf.transitions.numpy()
    check_one_at_a_time(
        lambda x, tags: [crf(x, tags), crf.decode(x)],
        lambda batch: [batch.rows(3), batch.ids(3)],
        lambda x, tags: [[ref.crf_loss(x, transitions, tags)], ref.best_path(x, transitions)[1]],
        parameters=crf.parameters(),
        keeps_outer=True,
        in_programs=False,
    )


def test_warpctc():
    check_one_at_a_time(
        lambda x, labels: layers.warpctc(x, labels, blank=2),
        lambda batch: [batch.rows(3), batch.other().ids(2, 1)],
        lambda x, labels: np.reshape(ref.ctc_loss(x, labels, 2), (1, 1)),
        keeps_outer=True,
    )


def test_ctc_greedy_decoder():
    check_one_at_a_time(
        lambda x: layers.ctc_greedy_decoder(x, 1),
        lambda batch: [batch.rows(3)],
        lambda x: np.reshape(ref.collapsed(x.argmax(1), 1), (-1, 1)),
        keeps_outer=True,
    )


@pytest.mark.parametrize("options", [(True, []), (False, [0, 3])])
def test_edit_distance(options):
    check_one_at_a_time(
        lambda ids, labels: layers.edit_distance(ids, labels, *options)[0],
        lambda batch: [batch.ids(4, 1), batch.other().ids(4)],
        lambda ids, labels: np.reshape(ref.edit_distance(ids, labels, *options), (1, 1)),
        keeps_outer=True,
    )


@pytest.mark.parametrize("scheme", ref.ROLES)
@pytest.mark.parametrize("excluded", [[], [1]])
def test_chunk_eval_counts_each_sequence_apart(scheme, excluded):
    for batch in batches(drawn=20):
        labels, errors = (batch.ids(2 * len(ref.ROLES[scheme]) + 1).array for _ in range(2))
        guesses = np.where(batch.rng.random(len(labels)) < 0.3, errors, labels)
        inputs = batch.cut(guesses), batch.cut(labels)
        pairs = [[x.of_sequence(i).array for x in inputs] for i in range(len(batch.lengths))]
        scores = layers.chunk_eval(*(x.tensor() for x in inputs), scheme, 2, excluded)
        for score, expected in zip(scores, ref.chunk_scores(pairs, scheme, 2, excluded)):
            check(score, expected, tolerance=1e-6)


def crf_results(x, transitions, tags, lengths, dtype, composed=False):
    """A walk that creates a graph goes through the composition, which is all in logarithms."""
    x, transitions = leaf(x, dtype), leaf(transitions, dtype)
    losses = ops.linear_chain_crf(ragged.from_lengths(x, lengths), transitions, tags)
    seeds = umiak.linspace(-1, 2, len(lengths), dtype)[:, None]
    return [losses, *umiak.grad(losses, [x, transitions], seeds, create_graph=composed)]


@pytest.mark.parametrize("tags", [1, 8, 33, 57])
@pytest.mark.parametrize("scale", [1, 40, 1000])
def test_crf_gradients_at_any_width_and_scale(tags, scale):
    lengths = [9, 0, 1, 40]
    path = np.random.default_rng(0).integers(0, tags, 50)
    inputs = scale * noise(50, tags), scale * noise(tags + 2, tags, seed=1), path, lengths
    expected = crf_results(*inputs, "float64", composed=True)
    for dtype, tolerance in [("float64", 1e-9), ("float32", 2e-5 * scale)]:
        for actual, wanted in zip(crf_results(*inputs, dtype), expected):
            check(actual, wanted.numpy(), dtype, tolerance)


@pytest.mark.parametrize("forbidden", [-1e4, -np.inf])
def test_a_forbidden_move_revives_a_tag_whose_chance_underflows(forbidden):
    """Only tag 1 leads to tag 2, and the first step all but rules tag 1 out."""
    x = np.array([[0, -300, -900], [-300, -300, 0.5], [1, 2, 3]])
    transitions, path = noise(5, 3).astype("float64"), np.array([1, 2, 0])
    transitions[[2, 4], 2] = transitions[0, 2] = forbidden
    loss, d_x, d_transitions = crf_results(x, transitions, path, [3], "float32")
    check(loss, [[ref.crf_loss(x, transitions, path)]], tolerance=1e-4)
    paths = ref.every_path(3, 3)
    chances = np.exp([-ref.crf_loss(x, transitions, each) for each in paths])
    check(d_x, np.eye(3)[path] - np.tensordot(chances, np.eye(3)[paths], 1), tolerance=1e-4)
    assert d_transitions.isfinite().all()
    assert d_transitions[2, 2] == 0


def test_a_long_sequence_keeps_its_precision():
    inputs = 3 * noise(5000, 5), noise(7, 5, seed=1), np.arange(5000) % 5, [5000]
    for narrow, wide in zip(crf_results(*inputs, "float32"), crf_results(*inputs, "float64")):
        check(narrow, wide.numpy(), tolerance=2e-4)


@pytest.mark.parametrize("tags", [1, 31, 57, 130])
def test_decoding_many_tags_with_ties(tags):
    x, transitions = np.rint(noise(30, tags)), np.rint(noise(tags + 2, tags, seed=1))
    scores, pointers = transitions[0] + x[0], []
    for row in x[1:]:
        pointers.append((scores[:, None] + transitions[2:]).argmax(0))
        scores = (scores[:, None] + transitions[2:]).max(0) + row
    path = [(scores + transitions[1]).argmax()]
    for pointer in reversed(pointers):
        path.insert(0, pointer[path[0]])
    check(CRF(tags, starting_at(transitions)).decode(ragged.from_lengths(x, [30])), path, "int64")


def test_padding_is_never_read():
    x, tags, lengths = noise(2, 3, 4), np.array([[1, -9, 99], [0, 1, 2]]), umiak.to_tensor([1, 3])
    x[0, 1:] = np.nan
    emissions, transitions = leaf(x), leaf(noise(6, 4))
    ops.linear_chain_crf(emissions, transitions, tags, lengths).sum().backward()
    assert transitions.grad.isfinite().all()
    check(emissions.grad[0, 1:], np.zeros((2, 4)))


def test_viterbi_decoder_gives_paths_as_wide_as_the_longest():
    x, moves = noise(2, 5, 4), noise(4, 4, seed=1)
    scores, paths = umiak.text.ViterbiDecoder(leaf(moves))(leaf(x), umiak.to_tensor([3, 0]))
    score, path = ref.best_path(x[0, :3], np.vstack([moves[-1], moves[-2], moves]))
    check(scores, [score, 0], "float32", 1e-6)
    check(paths, [path, [0, 0, 0]], "int64")


def cut(rows, *lengths):
    return ragged.from_lengths(np.array(rows), lengths)


X, WEIGHT, IDS = cut(noise(3, 2), 1, 2), leaf(noise(4, 2)), cut([0, 1, 1], 1, 2)
PADDED = leaf(noise(1, 3, 2))
REFUSALS = [
    (lambda: CRF(2).decode(leaf(noise(3, 2))), "no LoD.*from_lengths"),
    (lambda: CRF(2).loss(leaf(noise(3, 2)), umiak.to_tensor([0, 1, 1])), "no LoD"),
    (lambda: CRF(2).decode(PADDED), "without lengths must have exactly 2 dims"),
    (lambda: CRF(3).decode(X), r"need transitions of shape \[4, 2\], not \[5, 3\]"),
    (lambda: CRF(0), "at least one tag"),
    (lambda: CRF(2).loss(X, cut([0, 1, 2], 1, 2)), "0 to 1, but step 1 of sequence 1 has 2"),
    (lambda: CRF(2).loss(X, cut([0, 1, 1], 2, 1)), "the tags.*the emissions"),
    (lambda: CRF(2).loss(X, cut([0, 1], 1, 1)), r"tags of shape \[2\] do not fit"),
    (lambda: layers.crf_decoding(PADDED, WEIGHT, length=np.array([4])), "from 0 to 3, not 4"),
    (lambda: layers.crf_decoding(PADDED, WEIGHT, length=np.array([1, 1])), "lengths of shape"),
    (lambda: layers.crf_decoding(X, umiak.ParamAttr("crfw")), "no parameter named 'crfw'"),
    (lambda: layers.chunk_eval(IDS, IDS, "BIO", 1), "'BIO' is not one of plain, IOB"),
    (lambda: layers.chunk_eval(IDS, IDS, "IOB", -1), "cannot be -1 types"),
    (lambda: layers.chunk_eval(IDS, IDS + 2, "IOB", 1), "labelled tag must be from 0 to 2"),
    (lambda: layers.chunk_eval(IDS - 1, IDS, "IOB", 1), "predicted tag must be from 0 to 2"),
    (lambda: layers.warpctc(X, IDS, blank=2), "blank 2 is not one of 2 classes"),
    (lambda: layers.warpctc(X, IDS + 1), "label must be from 0 to 1"),
    (lambda: layers.warpctc(X, cut([1], 1)), "has 2 sequences, but the labels have 1"),
    (lambda: layers.warpctc(PADDED, IDS, input_length=IDS), "lengths of both"),
    (lambda: layers.ctc_greedy_decoder(leaf(noise(3, 2)), 0), "no LoD"),
    (lambda: layers.edit_distance(IDS, cut([1], 1)), "has 2 sequences, but the labels have 1"),
    (lambda: layers.edit_distance(IDS, IDS, label_length=IDS), "lengths of both"),
    (lambda: layers.edit_distance(umiak.ones([2, 2], "int64"), IDS), "they need lengths"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()

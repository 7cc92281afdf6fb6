"""Beam search, and the loop that runs decoders."""

import itertools

import numpy as np
import pytest

import umiak
from checks import check, close, noise, run, variable
from umiak import nn

END = 2


def markov(table):
    """A cell whose logits depend on the last id. Its state is a bias for them."""
    return lambda ids, bias: (table[ids] + bias, bias)


def best_paths(table, bias, steps, count):
    log_probs = table + bias - np.log(np.exp(table + bias).sum(1, keepdims=True))
    log_probs[END] = np.where(np.arange(3) == END, 0, -np.inf)
    paths = itertools.product(range(3), repeat=steps)
    scored = [(log_probs[(0, *path[:-1]), path].sum(), path) for path in paths]
    return zip(*sorted(scored, reverse=True)[:count])


def test_a_wide_beam_finds_the_likeliest_paths(evaluate):
    def search(table, bias):
        decoder = nn.BeamSearchDecoder(markov(table), 0, END, 7)
        ids, states, lengths = nn.dynamic_decode(decoder, bias, 2, return_length=True)
        return ids, states.log_probs, lengths

    table, biases = noise(3, 3), noise(2, 3, seed=1)
    ids, log_probs, lengths = evaluate(search, table, biases)
    for item, bias in enumerate(biases):
        scores, paths = best_paths(table, bias, steps=3, count=7)
        check(ids[item].T, paths, "int64")
        close(log_probs[item], scores)
        check(lengths[item], [min([*path, END].index(END) + 1, 3) for path in paths])


@pytest.mark.usefixtures("static_mode")
def test_a_program_stops_when_all_beams_end():
    table = umiak.to_tensor([[0.0, 9.0, 0.0], [0.0, 0.0, 9.0], [0.0, 0.0, 0.0]])
    decoder = nn.BeamSearchDecoder(markov(table), 0, END, 1)
    ids, _ = nn.dynamic_decode(decoder, variable("bias", [-1, 3]), output_time_major=True)
    check(run([ids], bias=np.float32([[0, 0, 0], [0, 0, 50]]))[0], [[[1], [2]], [[2], [2]]])


class Countdown(nn.decode.Decoder):
    def initialize(self, inits):
        return None, inits, inits <= 0

    def step(self, time, inputs, states, by):
        return states + time, states - by, None, states == by


@pytest.mark.parametrize("impute", [False, True])
def test_a_decoder_need_not_track_what_has_finished(impute):
    outputs, states, lengths = nn.dynamic_decode(
        Countdown(), umiak.to_tensor([1, 3]), impute_finished=impute, return_length=True, by=1
    )
    check(outputs, [[1, 2, 3] if impute else [1, 1, 1], [3, 3, 3]])
    check(states, [1, 1] if impute else [-2, 0])
    check(lengths, [0, 2])


def test_rows_are_tiled_for_their_beams():
    tiled = nn.BeamSearchDecoder.tile_beam_merge_with_batch(umiak.to_tensor([[1], [2]]), 2)
    check(tiled, [[1], [1], [2], [2]])


def test_an_end_token_must_be_in_the_vocabulary():
    decoder = nn.BeamSearchDecoder(markov(umiak.zeros([3, 3])), 0, 3, 2)
    with pytest.raises(IndexError, match="end_token 3"):
        nn.dynamic_decode(decoder, umiak.zeros([1, 3]))


def test_a_mask_is_as_wide_as_the_longest_or_as_asked(evaluate):
    mask, lengths = nn.functional.sequence_mask, np.array([2, 0])
    check(evaluate(mask, lengths), [[1, 1], [0, 0]], "int64")
    check(evaluate(mask, lengths, np.array(3)), [[1, 1, 0], [0, 0, 0]])
    check(evaluate(mask, lengths[:0]), np.zeros([0, 0]))

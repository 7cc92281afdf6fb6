"""What the tagging ops mean for one sequence, by brute force where that can be done."""

from functools import cache
from itertools import groupby, product

import numpy as np

ROLES = {"plain": "I", "IOB": "BI", "IOE": "IE", "IOBES": "BIES"}


def path_scores(emissions, transitions, paths):
    steps = emissions[np.arange(len(emissions)), paths].sum(-1)
    moves = transitions[2 + paths[..., :-1], paths[..., 1:]].sum(-1)
    return transitions[0, paths[..., 0]] + steps + moves + transitions[1, paths[..., -1]]


@cache
def every_path(length, tags):
    """Ordered by the last tag first, which is how a search from the end breaks ties."""
    return np.array(list(product(range(tags), repeat=length)))[:, ::-1]


def crf_loss(emissions, transitions, tags):
    if not len(emissions):
        return 0.0
    scores = path_scores(emissions, transitions, every_path(*emissions.shape))
    return np.logaddexp.reduce(scores) - path_scores(emissions, transitions, tags.ravel())


def best_path(emissions, transitions):
    """The score and the path."""
    if not len(emissions):
        return 0.0, np.zeros(0, "int64")
    paths = every_path(*emissions.shape)
    scores = path_scores(emissions, transitions, paths)
    return scores.max(), paths[scores.argmax()]


def collapsed(ids, blank, merge=True):
    return [id for id in ([id for id, _ in groupby(ids)] if merge else ids) if id != blank]


def ctc_loss(logits, labels, blank):
    """0 if no path gives the labels."""
    logs = logits - np.logaddexp.reduce(logits, -1, keepdims=True)
    paths = ctc_paths(len(logits), tuple(labels.ravel().tolist()), blank)
    return -np.logaddexp.reduce(logs[np.arange(len(logs)), paths].sum(-1)) if paths.size else 0.0


@cache
def ctc_paths(length, labels, blank):
    paths = product({blank, *labels}, repeat=length)
    return np.array([path for path in paths if tuple(collapsed(path, blank)) == labels])


def edit_distance(ids, labels, normalized, ignored):
    a, b = ([id for id in each.ravel() if id not in ignored] for each in (ids, labels))

    @cache
    def edits(i, j):
        if not i or not j:
            return i + j
        changed = edits(i - 1, j - 1) + (a[i - 1] != b[j - 1])
        return min(changed, edits(i - 1, j) + 1, edits(i, j - 1) + 1)

    return np.float32(edits(len(a), len(b)) / (max(len(b), 1) if normalized else 1))


def chunks(tags, scheme, types, excluded):
    """Each as its type, first step and last step."""
    found, is_open = [], False
    for step, tag in enumerate(tags.ravel()):
        kind, role = divmod(tag, len(ROLES[scheme]))
        if is_open and found[-1][0] == kind and ROLES[scheme][role] in "IE":
            found[-1] = (kind, found[-1][1], step)
        else:
            found.append((kind, step, step))
        is_open = ROLES[scheme][role] in "BI"
    return {chunk for chunk in found if chunk[0] < types and chunk[0] not in excluded}


def chunk_scores(pairs, *options):
    """The six results, for pairs of a predicted and a labelled sequence."""
    sets = [(chunks(a, *options), chunks(b, *options)) for a, b in pairs]
    counts = sum((np.array([len(a), len(b), len(a & b)]) for a, b in sets), np.zeros(3, "int64"))
    predicted, labelled, correct = counts
    ratios = [correct / n if correct else 0 for n in (predicted, labelled, counts[:2].mean())]
    return [np.array([value]) for value in (*ratios, *counts)]

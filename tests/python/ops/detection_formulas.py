"""The detection ops, one box at a time. Each refuses 0-d inputs, as its op does."""

from itertools import product

import numpy as np
from scipy.special import expit


def need(x, rank):
    if x.ndim != rank:
        raise ValueError("the rank is wrong")
    return x


def sides(boxes, normalized):
    return boxes[..., 2:] - boxes[..., :2] + (not normalized)


def around(centres, sizes):
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], -1)


def images_of(counts):
    return np.repeat(np.arange(counts.size), counts.ravel())


def box_encode(boxes, priors, variances, normalized):
    boxes, size = need(boxes, 2)[:, None], sides(priors, normalized)
    shifts = ((boxes[..., :2] + boxes[..., 2:]) / 2 - priors[:, :2] - size / 2) / size
    return np.concatenate([shifts, np.log(abs(sides(boxes, normalized) / size))], -1) / variances


def box_decode(deltas, priors, variances, normalized, by_row):
    priors = need(priors, 2)[:, None] if by_row else priors
    deltas, size = need(deltas, 3) * variances, sides(priors, normalized)
    boxes = around(priors[..., :2] + size * (deltas[..., :2] + 0.5), size * np.exp(deltas[..., 2:]))
    return boxes - np.array([0, 0, 1, 1]) * (not normalized)


def box_iou(x, y, normalized, epsilon=1e-10):
    x = need(x, 2)[:, None]
    common = np.minimum(x[..., 2:], y[:, 2:]) - np.maximum(x[..., :2], y[:, :2]) + (not normalized)
    shared = common.clip(0).prod(-1)
    both = sides(x, normalized).prod(-1) + sides(y, normalized).prod(-1)
    return shared / (both - shared + epsilon)


def box_clip(boxes, counts, sizes):
    last = np.floor(sizes[:, [1, 0, 1, 0]] / sizes[:, 2:] + 0.5) - 1
    return np.minimum(need(boxes, 2), last[images_of(counts)]).clip(0)


def pyramid_levels(boxes, lowest, highest, level, side, normalized):
    ratios = np.sqrt(sides(need(boxes, 2), normalized).prod(-1)) / side
    return np.floor(np.log2(ratios + 1e-6) + level).clip(lowest, highest).astype("int64")


def yolo_box(x, sizes, anchors, classes, threshold, downsample, *_):
    """Cut to the image, and with neither a scale nor expected overlaps."""
    (batch, _, height, width), count = x.shape, len(anchors) // 2
    cells = np.moveaxis(x.reshape(batch, count, 5 + classes, height, width), 2, -1)
    extents = sizes[:, None, None, None, ::-1]
    cell, grid = extents / [width, height], np.stack(np.indices((height, width))[::-1], -1)
    size = np.exp(cells[..., 2:4]) * np.reshape(anchors, (-1, 1, 1, 2)) * cell / downsample
    boxes = around((grid + expit(cells[..., :2])) * cell, size)
    boxes = np.concatenate([boxes[..., :2].clip(0), np.minimum(boxes[..., 2:], extents - 1)], -1)
    sure = expit(cells[..., 4:5])
    found = [each * (sure >= threshold) for each in (boxes, sure * expit(cells[..., 5:]))]
    return [each.reshape(batch, count * height * width, each.shape[-1]) for each in found]


def tiled(features, variances, step, first, cell):
    centres = np.stack(np.indices(need(features, 4).shape[2:])[::-1], -1) * step + first
    boxes = np.tile(centres, 2)[:, :, None] + np.array(cell)
    return [boxes, np.broadcast_to(variances, boxes.shape)]


def nms(boxes, limit):
    overlaps, kept = box_iou(boxes, boxes, True, 0), []
    for place, row in enumerate(overlaps):
        kept += [] if (row[kept] > np.float32(limit)).any() else [place]
    return np.array(kept, "int64")


def pixel_overlaps(boxes):
    """Boxes that do not touch have none, though their last pixels might."""
    touch = (boxes[:, None, :2] <= boxes[:, 2:]).all(-1)
    return box_iou(boxes, boxes, False, 0) * (touch & touch.T)


def suppressed(boxes, scores, limit, *_):
    kept = []
    for place, row in enumerate(pixel_overlaps(boxes)):
        kept += [place] if (row[kept] <= limit).all() else []
    return [(place, scores[place]) for place in kept]


def decayed(boxes, scores, least, _, sigma):
    overlaps = np.triu(pixel_overlaps(boxes), 1)
    worst = overlaps.max(0, initial=0)[:, None]
    scores = scores * np.exp((worst**2 - overlaps**2) * sigma).min(0, initial=1)
    return [(place, score) for place, score in enumerate(scores) if score > least]


def by_class(thin, order):
    def reference(boxes, scores, least, per_class, per_image, background, _, *options):
        rows, counts = [], []
        for image, (own, classes) in enumerate(zip(need(boxes, 3), scores)):
            found = []
            for label in sorted(set(range(len(classes))) - {background}):
                best = np.argsort(-classes[label], kind="stable")[:per_class]
                best = best[classes[label, best] > least]
                for i, score in thin(own[best], classes[label, best], *options):
                    found.append([label, score, *own[best[i]], image * len(own) + best[i]])
            found = sorted(found, key=lambda row: (-row[1], row[0], row[6]))[:per_image]
            rows += sorted(found, key=order)
            counts.append(len(found))
        rows = np.reshape(rows, (-1, 7))
        return [rows[:, :6], rows[:, 6:].astype("int32"), np.array(counts, "int32")]

    return reference


def generate_proposals(scores, deltas, sizes, anchors, variances, before, after, limit, *_):
    """In pixels, of any size."""
    rows, counts = [], []
    for chances, moves, size in zip(need(scores, 4), deltas, sizes):
        flat = np.moveaxis(chances, 0, -1).ravel()
        best = np.argsort(-flat, kind="stable")[:before]
        best = best[np.lexsort((-best, -flat[best]))]
        moved = np.moveaxis(moves, 0, -1).reshape(1, -1, 4)
        boxes = box_decode(moved, anchors, variances, False, False)[0, best]
        boxes = boxes.clip(0, np.tile(size[::-1], 2) - 1)
        large = (sides(boxes, False) >= 1).all(-1)
        kept = suppressed(boxes[large], flat[best][large], limit)[:after]
        rows += [[*boxes[large][i], score] for i, score in kept] or [[0] * 5]
        counts.append(max(len(kept), 1))
    rows = np.reshape(rows, (-1, 5))
    return [rows[:, :4], rows[:, 4:], np.array(counts, "int32")]


def choose_boxes(boxes, counts, chosen):
    places = np.flatnonzero(chosen)
    return [need(boxes, 2)[places], np.bincount(images_of(counts)[places], minlength=counts.size)]


def collect_boxes(boxes, counts, scores, most):
    batch = need(counts, 2).shape[1]
    images, best = images_of(counts) % batch, np.argsort(scores, kind="stable")[::-1][:most]
    places = best[np.argsort(images[best], kind="stable")]
    return [boxes[places], np.bincount(images[places], minlength=batch)]


def tent(points, size):
    """Each pixel's weight in a linear reading at each point."""
    return (1 - abs(np.asarray(points)[..., None] - np.arange(size))).clip(0)


def over_bins(pool, share=1):
    def reference(x, boxes, counts, size, *options):
        result = np.zeros((len(need(boxes, 2)), x.shape[1] // share, *size))
        for box, image, out in zip(boxes, images_of(counts), result):
            for at in product(*map(range, size)):
                axes = zip(box[1::-1], box[:1:-1], at, size, x.shape[2:])
                out[(..., *at)] = pool(x[image], list(axes), *options)
        return result

    return reference


def sampled_mean(image, axes, scale, samples, aligned):
    weights = []
    for low, high, place, bins, extent in axes:
        step = max((high - low) * scale, 0 if aligned else 1) / bins
        count = samples if samples > 0 else int(np.ceil(step))
        points = low * scale - aligned / 2 + step * (place + (np.arange(count) + 0.5) / count)
        points = points[(points >= -1) & (points <= extent)].clip(0, extent - 1)
        weights.append(tent(points, extent).sum(0) / max(count, 1))
    return np.einsum("cyx,y,x", image, *weights)


def nearest(value):
    return np.trunc(value + np.copysign(0.5, value))


def pixels_between(low, side, place, bins):
    ends = np.floor(low + place * side / bins), np.ceil(low + (place + 1) * side / bins)
    return slice(*(max(int(end), 0) for end in ends))


def largest(image, axes, scale):
    ends = [(nearest(low * scale), nearest(high * scale), *rest[:2]) for low, high, *rest in axes]
    pixels = image[(..., *(pixels_between(a, b - a + 1, *rest) for a, b, *rest in ends))]
    return pixels.max((1, 2)) if pixels.size else 0


def own_mean(image, axes, scale):
    ends = [(nearest(a) * scale, (nearest(b) + 1) * scale, *rest[:2]) for a, b, *rest in axes]
    (*_, row, rows), (*_, column, columns) = ends
    own = image[row * columns + column :: rows * columns]
    pixels = own[(..., *(pixels_between(a, b - a, *rest) for a, b, *rest in ends))]
    return pixels.mean((1, 2)) if pixels.size else 0


def deform_conv(x, offsets, weight, mask, strides, paddings, dilations, groups, offset_groups):
    taps = (len(need(x, 4)), offset_groups, *weight.shape[2:])
    offsets = offsets.reshape(*taps, 2, *offsets.shape[2:])
    at = np.indices(weight.shape[2:] + mask.shape[2:])
    tents = [
        tent(offsets[..., i, :, :] + at[i] * dilations[i] + at[2 + i] * strides[i] - paddings[i], n)
        for i, n in enumerate(x.shape[2:])
    ]
    parts = x.reshape(len(x), offset_groups, x.shape[1] // offset_groups, *x.shape[2:])
    mask = mask.reshape(*taps, *mask.shape[2:])
    read = np.einsum("ngcyx,ngijhwy,ngijhwx,ngijhw->ngcijhw", parts, *tents, mask)
    read = read.reshape(len(x), groups, *weight.shape[1:], *mask.shape[-2:])
    sums = np.einsum("ngcijhw,gocij->ngohw", read, weight.reshape(groups, -1, *weight.shape[1:]))
    return sums.reshape(len(x), len(weight), *mask.shape[-2:])

import colorsys
import random

import numpy as np
import pytest
from PIL import Image

import umiak
from checks import check, close
from umiak.vision import transforms as T
from umiak.vision.transforms import _array

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
CORNERS = np.array([[0, 0], [7, 0], [7, 5], [0, 5]])
KINDS = {
    "pillow": Image.fromarray,
    "array": np.copy,
    "opencv": np.copy,
    "tensor": lambda pixels: umiak.to_tensor(np.atleast_3d(pixels).transpose(2, 0, 1)),
}


@pytest.fixture(params=KINDS)
def apply(request, monkeypatch):
    """`apply(function, *arguments)` runs on each kind of image, and gives an HWC array."""
    cv2 = pytest.importorskip("cv2") if request.param == "opencv" else None
    monkeypatch.setattr(_array, "opencv", lambda: cv2)

    def apply(function, *arguments, pixels=PIXELS, **options):
        image = KINDS[request.param](pixels)
        result = function(image, *arguments, **options)
        assert isinstance(result, type(image))
        is_tensor = isinstance(result, umiak.Tensor)
        array = result.numpy().transpose(1, 2, 0) if is_tensor else np.atleast_3d(result)
        assert array.dtype == np.uint8
        return array.astype(int)

    return apply


def test_exact_moves(apply):
    check(apply(T.hflip), PIXELS[:, ::-1])
    check(apply(T.vflip), PIXELS[::-1])
    check(apply(T.crop, 1, 2, 3, 4), PIXELS[1:4, 2:6])
    check(apply(T.center_crop, (2, 10)), np.pad(PIXELS[2:4], [(0, 0), (1, 1), (0, 0)]))
    check(apply(T.resize, 12, "nearest"), PIXELS.repeat(2, 0).repeat(2, 1))
    check(apply(T.affine, 180, (0, 0), 1, 0), PIXELS[::-1, ::-1])
    moved = np.pad(PIXELS[:-1, :-2], [(1, 0), (2, 0), (0, 0)], constant_values=9)
    check(apply(T.affine, 0, (2, 1), 1, 0, fill=9), moved)
    check(apply(T.perspective, CORNERS, CORNERS + np.array([2, 1]), fill=9), moved)


def test_rotation_is_counter_clockwise(apply):
    turned = apply(T.rotate, 90, expand=True)
    expected = np.rot90(PIXELS)  # an array's centre is half a pixel off, as in Paddle
    assert np.array_equal(turned, expected) or np.array_equal(turned[1:], expected[:-1])


def test_padding(apply):
    widths = [(2, 4), (1, 3), (0, 0)]
    for mode in ("edge", "reflect"):
        check(apply(T.pad, (1, 2, 3, 4), padding_mode=mode), np.pad(PIXELS, widths, mode))
    check(apply(T.pad, 1, 7)[0, 0], [7, 7, 7])
    check(apply(T.pad, [1, 0], (1, 2, 3))[0, :2], [[1, 2, 3], PIXELS[0, 0]])


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
def test_resizing_keeps_a_ramp(apply, interpolation):
    ramp = np.tile(np.arange(0, 160, 20, dtype=np.uint8), (4, 1))
    wide = apply(T.resize, (4, 16), interpolation, pixels=ramp)
    assert np.abs(wide[:, 3:13, 0] - np.arange(25, 125, 10)).max() <= 1


def test_colors(apply):
    def near(actual, expected, levels=1):
        assert np.abs(actual - np.clip(expected, 0, 255)).max() <= levels

    near(apply(T.adjust_brightness, 1.5), PIXELS * 1.5)
    near(apply(T.to_grayscale, 3), (PIXELS @ [0.299, 0.587, 0.114])[..., None])
    for adjust in (T.adjust_contrast, T.adjust_saturation):
        near(apply(adjust, 1), PIXELS)
        assert np.ptp(apply(adjust, 0), axis=2).max() == 0
    opposite = PIXELS.max(2, keepdims=True).astype(int) + PIXELS.min(2, keepdims=True) - PIXELS
    near(apply(T.adjust_hue, 0.5), opposite, levels=16)


def test_a_tensors_hue_turns_as_in_colorsys(evaluate):
    colors = PIXELS.reshape(-1, 3) / 255
    turned = [
        colorsys.hsv_to_rgb((h + 0.2) % 1, s, v) for h, s, v in map(colorsys.rgb_to_hsv, *colors.T)
    ]
    close(
        evaluate(lambda x: T.adjust_hue(x, 0.2), colors.T[..., None]),
        np.transpose(turned)[..., None],
    )


@pytest.mark.parametrize("pixels", [PIXELS, PIXELS[..., 0]], ids=["rgb", "gray"])
def test_random_transforms_follow_their_seeds(apply, pixels):
    augment = T.Compose(
        [
            T.RandomCrop(9, padding=1, pad_if_needed=True),
            T.RandomHorizontalFlip(),
            T.RandomVerticalFlip(),
            T.RandomRotation(20, "bilinear"),
            T.RandomAffine(10, (0.1, 0.1), (0.9, 1.1), (-5, 5, -5, 5)),
            T.RandomPerspective(1, 0.3),
            T.ColorJitter(0.3, 0.3, (0.5, 1), 0.1),
            T.RandomResizedCrop((5, 7), scale=(0.5, 1)),
            T.RandomErasing(1, value="random"),
        ]
    )

    def augmented(seed):
        for restart in (random.seed, np.random.seed, umiak.seed):
            restart(seed)
        return apply(augment, pixels=pixels)

    assert augmented(0).shape[:2] == (5, 7)
    assert np.array_equal(augmented(0), augmented(0)) and (augmented(0) != augmented(1)).any()


def test_erasing_paints_one_rectangle(apply):
    erased = apply(T.RandomErasing(1, (0.25, 0.25), (0.75, 0.75), (1, 2, 3)))
    assert (erased == [1, 2, 3]).all(2).sum() == (erased != PIXELS).any(2).sum() == 12


def test_to_tensor_and_normalize():
    planes = PIXELS.transpose(2, 0, 1)
    normalize = T.Normalize([0.1, 0.2, 0.3], 0.5)
    expected = (planes / 255 - np.reshape([0.1, 0.2, 0.3], (3, 1, 1))) / 0.5
    for image in (PIXELS, Image.fromarray(PIXELS)):
        close(normalize(T.ToTensor()(image)), expected)
        check(T.Compose([T.Transpose(), T.Normalize(to_rgb=True)])(image), planes[::-1], "float32")
    assert T.normalize(Image.fromarray(PIXELS[..., 0]), [1], [2]).shape == (1, 6, 8)
    with pytest.raises(ValueError, match="has 6 channels"):
        normalize(PIXELS)


def test_keys_send_each_item_to_its_method():
    class Flip(T.BaseTransform):
        def _get_params(self, inputs):
            return inputs[0].shape[1]

        def _apply_image(self, image):
            return T.hflip(image)

        def _apply_coords(self, x):
            return self.params - x

    assert Flip(keys=("image", "coords"))((PIXELS, 3, "label"))[1:] == (5, "label")


def test_a_program_draws_at_each_run_or_refuses(static_mode):
    image = umiak.static.data("image", [1, 1, 3])
    result = T.RandomHorizontalFlip()(T.RandomCrop((1, 2))(image))
    feed = {"image": np.array([[[0, 1, 2]]], "float32")}
    runs = (umiak.static.Executor().run(feed=feed, fetch_list=result)[0] for _ in range(40))
    assert {tuple(run.ravel()) for run in runs} == {(0, 1), (1, 0), (1, 2), (2, 1)}
    with pytest.raises(NotImplementedError, match="every run"):
        T.RandomRotation(5)(image)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: T.hflip([[1]]), TypeError, "list"),
        (lambda: T.resize(PIXELS, 0), ValueError, "positive"),
        (lambda: T.resize(PIXELS, 3, "hamming"), ValueError, "hamming"),
        (lambda: T.pad(PIXELS, (1, 2, 3)), ValueError, "2 or 4"),
        (lambda: T.RandomCrop(7)(PIXELS), ValueError, "exceeds"),
        (lambda: T.HueTransform(0.6), ValueError, "0.5"),
    ],
)
def test_refusals(call, kind, message):
    with pytest.raises(kind, match=message):
        call()

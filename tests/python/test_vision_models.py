import zlib

import pytest

import umiak
from checks import check, noise
from loopback import server as server
from umiak.vision import models
from umiak.vision.models import _pretrained


# Each fingerprint is that of Paddle 3.3.1's model, so the same files load in both.
@pytest.mark.parametrize(
    ("name", "options", "fingerprint", "output"),
    [
        ("LeNet", {}, 875690405, [10]),
        ("resnet18", {"num_classes": 5}, 12703001, [5]),
        ("resnext50_32x4d", {"num_classes": 5}, 1834820091, [5]),
        ("mobilenet_v1", {"scale": 0.35, "num_classes": 5}, 1905163081, [5]),
        ("mobilenet_v2", {"scale": 0.35, "num_classes": 5}, 1586635383, [5]),
        ("mobilenet_v3_small", {"scale": 0.75, "num_classes": 5}, 3392383080, [5]),
        ("mobilenet_v3_large", {"num_classes": 5}, 1266404320, [5]),
        (
            "vgg11",
            {"batch_norm": True, "num_classes": 0, "with_pool": False},
            1471610410,
            [512, 2, 2],
        ),
        ("alexnet", {"num_classes": 0}, 4170794222, [256, 1, 1]),
        ("squeezenet1_0", {"num_classes": 5}, 4171389786, [5]),
        ("squeezenet1_1", {"num_classes": 5}, 3357324705, [5]),
        ("densenet121", {"num_classes": 5}, 421136987, [5]),
        ("shufflenet_v2_x0_25", {"num_classes": 5}, 92471345, [5]),
        ("googlenet", {"num_classes": 5}, 12693115, [5]),
        ("inception_v3", {"num_classes": 5}, 3810136302, [5]),
    ],
)
def test_a_model_has_paddles_keys_and_shapes(static_mode, name, options, fingerprint, output):
    network = getattr(models, name)(**options)
    layout = [(key, list(tensor.shape)) for key, tensor in network.state_dict().items()]
    assert zlib.crc32(str(layout).encode()) == fingerprint
    network.eval()
    side = {"LeNet": 28, "googlenet": 224, "inception_v3": 107}.get(name, 64)
    scores = network(umiak.ones([1, 1 if name == "LeNet" else 3, side, side]))
    assert all(x.shape == [1, *output] for x in umiak.utils.flatten(scores))


def test_every_parameter_of_a_mobilenet_gets_a_gradient():
    network = models.mobilenet_v3_small(scale=0.25, num_classes=2)
    network(umiak.to_tensor(noise(2, 3, 32, 32))).sum().backward()
    assert all(p.grad is not None for p in network.parameters() if not p.stop_gradient)


def test_pretrained_weights_are_fetched_and_a_new_head_is_left(server, monkeypatch, tmp_path):
    published = models.mobilenet_v3_small(num_classes=3).state_dict()
    umiak.save(published, str(tmp_path / "published"))
    entry = server.offer("small.pdparams", (tmp_path / "published").read_bytes())
    monkeypatch.setitem(_pretrained.WEIGHTS, "mobilenet_v3_small_x1.0", entry)
    with pytest.warns(UserWarning, match=r"classifier\.3"):
        network = models.mobilenet_v3_small(pretrained=True, num_classes=2)
    check(network.conv[0].weight, published["conv.0.weight"].numpy())
    with pytest.raises(AssertionError, match=r"no weights .*0\.25"):
        models.mobilenet_v1(pretrained=True, scale=0.25)

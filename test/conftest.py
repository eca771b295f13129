import os
from pathlib import Path

import cv2
import pytest
import torch
import torchvision
from hypothesis import settings

from bmvos_ros.media.demo_scene import DemoScene
from bmvos_ros.tracking import Tracker

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def engine_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    os.environ["XDG_CACHE_HOME"] = str(folder)
    return folder / "bmvos_ros"


@pytest.fixture(scope="session")
def scene():
    """Frames and true labels of the demo scene, at 426x240: the mug is 1 and the ball 2."""
    drawn, size = DemoScene(), (426, 240)
    return [
        (
            cv2.resize(frame, size, interpolation=cv2.INTER_AREA),
            cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT),
        )
        for frame, labels in map(drawn.render, range(60))
    ]


@pytest.fixture(scope="session")
def loaded(scene):
    """Keeps the engine for the scene's size compiled."""
    tracker = Tracker(device="cpu")
    tracker.step(scene[0][0])
    return tracker


@pytest.fixture
def tracker(loaded):
    return loaded.share()


@pytest.fixture(scope="session")
def data():
    """Finds a data set that is not in the repository, or skips the test."""
    root = Path(os.environ.get("BMVOS_DATA", Path(__file__).parents[2] / "shared/data"))

    def find(name):
        if not (root / name).is_dir():
            pytest.skip(f"set BMVOS_DATA to the folder that holds {name}")
        return root / name

    return find


@pytest.fixture(scope="session")
def davis(data):
    return data("davis2016")


@pytest.fixture(scope="session")
def authors_checkpoint(tmp_path_factory):
    """Random weights under the names and shapes of BMVOS_davis.pth."""
    torch.manual_seed(0)
    features = torchvision.models.densenet121().features
    tensors = {
        f"encoder.{name}": tensor
        for name, tensor in features.state_dict().items()
        if not name.startswith(("transition3", "denseblock4", "norm5"))
    }
    tensors["encoder.mean"] = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
    tensors["encoder.std"] = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)
    convolutions = {
        "matcher.conv": (1024, 512, 1),
        "mask_embedder.conv1": (9, 32, 7),
        "mask_embedder.conv2": (32, 64, 7),
        "mask_embedder.conv3": (64, 128, 7),
        "mask_embedder.conv4": (128, 256, 7),
        "decoder.conv1": (1024, 256, 1),
        "decoder.conv2": (512, 256, 1),
        "decoder.conv3": (256, 256, 1),
        "decoder.blend1": (516, 256, 3),
        "decoder.blend2": (258, 256, 3),
        "decoder.blend3": (258, 256, 3),
    }
    layers = {f"{name}.conv": torch.nn.Conv2d(*shape) for name, shape in convolutions.items()}
    for index, kernel in enumerate((4, 4, 6), 1):
        layers[f"decoder.deconv{index}.deconv"] = torch.nn.ConvTranspose2d(256, 2, kernel)
    for name, layer in layers.items():
        torch.nn.init.kaiming_uniform_(layer.weight)
        tensors |= {f"{name}.{part}": tensor for part, tensor in layer.state_dict().items()}
    tensors["decoder.deconv3.deconv.weight"] *= 0.1  # Keeps probabilities away from 0 and 1.
    tensors["decoder.blend1.conv.weight"][:, 256:260] *= 20  # Makes the four scores count.
    path = tmp_path_factory.mktemp("weights") / "BMVOS_davis.pth"
    torch.save({f"vos.{name}": tensor for name, tensor in tensors.items()}, path)
    return path

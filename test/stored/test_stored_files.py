"""Files that releases wrote, which every later release must open whole. Never remake them.

The bag holds what the node's topics carried for eight frames of the demo scene. The weights are
the shipped ones with each large tensor's first values repeated, so that they pack small.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from recordings import read_bag

from bmvos_ros.cli.main import main
from bmvos_ros.correspondence.network import load_correspondence
from bmvos_ros.network.catalogue import CORRESPONDENCE, MODELS, find_weights
from bmvos_ros.network.weight_files import load_network

HERE = Path(__file__).parent


def unpacked(model, folder):
    path = folder / f"{model}.safetensors"
    with tarfile.open(HERE / "weights_0.6.0.tar.xz") as archive:
        path.write_bytes(archive.extractfile(path.name).read())
    return path


def predict(network):
    ramp = torch.arange(3 * 64 * 96).view(1, 3, 64, 96)
    first, second = (network.encode((ramp * step % 251) / 250) for step in (7, 11))
    mask = torch.nn.functional.pad(torch.ones(1, 1, 32, 32), (16, 48, 16, 16))
    found = network.predict(second, network.link(first[0], second[0]), network.start(first, mask))
    return torch.cat([found.logit.flatten(), found.presence_logit.flatten()]).numpy()


@pytest.mark.parametrize("model", [*MODELS, CORRESPONDENCE])
def test_every_stored_tensor_is_loaded(tmp_path, model):
    path = unpacked(model, tmp_path)
    if model == CORRESPONDENCE:
        loaded = load_correspondence(path, "cpu").state_dict()
    else:
        loaded = load_network(find_weights(None, path, {})).own_state()
    torch.testing.assert_close(
        loaded, safetensors.torch.load_file(path), rtol=0, atol=0, check_dtype=False
    )


def test_stored_weights_compute_what_they_did(tmp_path):
    network = load_network(find_weights(None, unpacked("fast", tmp_path), {}))
    assert (network.settings.prototypes, network.settings.find_confidence) == (96, 0.9)
    expected = np.load(HERE / "fast_0.6.0.npy")
    np.testing.assert_allclose(predict(network), expected, atol=0.01 * expected.std())


def test_every_stored_message_is_read(tmp_path):
    assert main(["migrate", str(HERE / "bag_0.6.0"), str(tmp_path / "new")]) == 0
    topics = read_bag(tmp_path / "new")
    assert None not in [message for messages in topics.values() for message in messages]
    answers = topics["/bmvos/objects"]
    assert [len(answer.objects) for answer in answers] == [0, 2, 2, 2, 2, 2, 1, 1]
    assert [(o.name, o.position.z) for o in answers[5].objects] == [("mug", 0.8), ("ball", 0.65)]
    assert answers[7].objects[0].state == 0
    assert [(p.action, p.names) for p in topics["/bmvos/prompts"]] == [
        (0, ["mug", "ball"]),
        (1, ["ball"]),
    ]
    assert topics["/bmvos/keypoint_prompts"][0].keypoint_names == ["logo"]
    assert topics["/bmvos/mug/keypoints"][-2].keypoints[0].position.z == 0.8


def test_the_stored_bag_is_tracked_as_it_was_recorded(tmp_path):
    assert main(["track", str(HERE / "bag_0.6.0"), "--out", str(tmp_path)]) == 0
    records = [json.loads(line) for line in (tmp_path / "tracks.jsonl").read_text().splitlines()]
    assert [[item["name"] for item in record["objects"]] for record in records[5:]] == [
        ["mug", "ball"],
        ["mug"],
        ["mug"],
    ]
    mug = records[6]["objects"][0]
    assert mug["position"] == pytest.approx((-0.271, 0.036, 0.8), abs=0.01)
    assert mug["keypoints"][0]["visible"]

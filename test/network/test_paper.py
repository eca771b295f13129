import literal_paper
import numpy as np
import pytest

from bmvos_ros.network.paper import PaperNetwork
from bmvos_ros.network.settings import Settings
from bmvos_ros.network.weight_files import save_network
from bmvos_ros.tracking import Tracker


@pytest.mark.parametrize(("objects", "k"), [(1, 4), (3, 4), (1, 1), (1, None)])
def test_tracker_equals_a_literal_transcription(authors_checkpoint, scene, objects, k):
    frames = [frame[100:191, 30:155] for frame, _ in scene[:10:2]]
    labels = np.zeros((91, 125), np.uint8)
    for label in range(1, objects + 1):
        labels[20:70, 35 * label - 25 : 35 * label] = label
    padding = (3, 2), (2, 1)
    expected = literal_paper.track(
        authors_checkpoint,
        [np.pad(frame, (*padding, (0, 0)), "reflect") for frame in frames],
        np.pad(labels, padding, "reflect"),
        k,
    )
    tracker = Tracker(weights=authors_checkpoint, engine="torch", settings={"top_k": k})
    tracker.add(frames[0], labels)
    for frame, probabilities in zip(frames[1:], expected, strict=True):
        wanted = probabilities.argmax(0)[3:-2, 2:-1]
        assert len(np.unique(wanted)) == objects + 1
        assert np.count_nonzero(tracker.step(frame).labels != wanted) <= 6


def test_history_length_is_a_setting_that_the_file_keeps(tmp_path, scene):
    save_network(PaperNetwork(Settings(history=1)), tmp_path / "short.safetensors")
    tracker = Tracker(weights=tmp_path / "short.safetensors", engine="torch", working_size=64)
    tracker.add(*scene[0])
    assert [item.id for item in tracker.step(scene[1][0]).objects] == [1, 2]

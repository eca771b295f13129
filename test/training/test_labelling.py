import json

import cv2
import numpy as np
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import read_mask
from bmvos_ros.training.scoring import region_similarity
from bmvos_ros.training.videos import find_training_videos


def test_a_boxed_object_is_labelled_through_a_video(tmp_path, scene):
    (tmp_path / "table").mkdir()
    for index, (frame, _) in enumerate(scene[:12]):
        Image.fromarray(frame).save(tmp_path / f"table/{index}.png")
    x, y, width, height = cv2.boundingRect(np.uint8(scene[0][1] == 1))
    box = [x / 426, y / 240, (x + width) / 426, (y + height) / 240]
    config = {"side": 512, "labels": 3, "videos": {"table": {"every": 4, "boxes": [box]}}}
    (tmp_path / "boxes.yaml").write_text(json.dumps(config))
    command = ["label", str(tmp_path), f"--videos={tmp_path}/boxes.yaml", f"--out={tmp_path}/out"]
    assert [main(command), main(command)] == [0, 2]
    (video,) = find_training_videos(tmp_path / "out")
    assert list(video.annotations) == ["00000", "00004", "00008"]
    for stem, path in video.annotations.items():
        assert region_similarity(read_mask(path) == 1, scene[int(stem)][1] == 1) > 0.8


def test_a_photo_gets_separate_objects(tmp_path):
    photo = np.full((300, 300, 3), 200, np.uint8)
    cv2.circle(photo, (60, 60), 40, (200, 20, 20), cv2.FILLED)
    cv2.rectangle(photo, (150, 150), (260, 220), (20, 20, 200), cv2.FILLED)
    Image.fromarray(photo).save(tmp_path / "shapes.png")
    assert main(["label", str(tmp_path), f"--out={tmp_path}/out"]) == 0
    labels = read_mask(tmp_path / "out/shapes.png")
    for x, y in (60, 60), (180, 180):
        assert region_similarity(labels == labels[y, x], (photo == photo[y, x]).all(2)) > 0.9

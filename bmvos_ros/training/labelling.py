"""Writing model-labelled data sets, in the layouts that training and scoring read."""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from bmvos_ros.errors import InputError
from bmvos_ros.media.footage import open_footage
from bmvos_ros.media.pictures import list_frames, read_picture, write_labels, write_picture
from bmvos_ros.training.config import LabellingConfig
from bmvos_ros.training.sam_labeller import SamLabeller
from bmvos_ros.training.videos import FRAMES, LABELS

_SHORTER_SIDE = 480
_OBJECTS_PER_PHOTO = 4


def label_photos(source: Path, out: Path, device: str) -> None:
    """Write NAME.jpg with NAME.png, which is empty where SAM was sure of nothing."""
    paths = list_frames(source)
    _claim(out)
    labeller = SamLabeller(device, side=512)
    for path in tqdm(paths, unit="photo", disable=None):
        photo = _shrunk(read_picture(path))
        write_labels(out / f"{path.stem}.png", labeller.pick(photo, _OBJECTS_PER_PHOTO))
        write_picture(out / f"{path.stem}.jpg", photo)


def label_videos(config: LabellingConfig, source: Path, out: Path, device: str) -> None:
    """Write the DAVIS layout: every frame, and labels for some."""
    footage = {name: open_footage(source / name) for name in config.videos}
    _claim(out)
    labeller = SamLabeller(device, config.side)
    for name, video in tqdm(config.videos.items(), unit="video", disable=None):
        images, annotations = (out / top / Path(name).stem for top in (FRAMES, LABELS))
        images.mkdir(parents=True)
        annotations.mkdir(parents=True)
        count = (config.labels - 1) * video.every + 2  # The last frame is never scored.
        chosen = []
        for index, (_, picture) in enumerate(islice(footage[name].frames, count)):
            frame = _shrunk(picture)
            write_picture(images / f"{index:05d}.jpg", frame)
            if index % video.every == 0:
                chosen.append(frame)
        first = labeller.outline(chosen[0], video.boxes)
        if len(np.unique(first[first > 0])) < len(video.boxes):
            raise InputError(f"SAM found no object in one of the boxes of {name}")
        for number, labels in enumerate(labeller.follow(chosen, first)):
            write_labels(annotations / f"{number * video.every:05d}.png", labels)


def _claim(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        raise InputError(f"{out} is not empty")


def _shrunk(picture: np.ndarray) -> np.ndarray:
    scale = min(1.0, _SHORTER_SIDE / min(picture.shape[:2]))
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

"""Labelled videos in the layouts of DAVIS 2016, DAVIS 2017 and YouTube-VOS."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import present_ids
from bmvos_ros.media.pictures import list_frames, read_mask

FRAMES, LABELS = "JPEGImages", "Annotations"
_VOID = 255


@dataclass(frozen=True)
class Video:
    name: str
    frames: list[Path]
    annotations: dict[str, Path]  # By frame stem; any frame may lack one.
    single_object: bool

    def read_labels(self, path: Path) -> np.ndarray:
        labels = read_mask(path)
        if self.single_object:
            return (labels > 0).astype(np.uint8)
        return np.where(labels == _VOID, 0, labels).astype(np.uint8)


def find_videos(
    root: Path, split: str | None, year: str | None, names: Sequence[str] | None
) -> list[Video]:
    images, annotations = root / FRAMES, root / LABELS
    if not (images.is_dir() and annotations.is_dir()):
        raise InputError(f"{root} is not a folder with {FRAMES} and {LABELS}")
    for resolution in "480p", "Full-Resolution", "1080p":
        if (annotations / resolution).is_dir():
            images, annotations = images / resolution, annotations / resolution
            break
    names = names or _listed_names(root, split, year)
    names = names or sorted(path.name for path in annotations.glob("[!.]*") if path.is_dir())
    videos = [_video(name, images, annotations, merge=year == "2016") for name in names]
    _check_labels_are_public(root / "meta.json", videos)
    return videos


def find_training_videos(root: Path) -> list[Video]:
    """The train split where there are splits, so that validation videos are never learned."""
    return find_videos(root, "train" if (root / "ImageSets").exists() else None, None, None)


def _listed_names(root: Path, split: str | None, year: str | None) -> list[str]:
    folders = {None: ["2017", "2016", "480p"], "2016": ["2016", "480p"], "2017": ["2017"]}[year]
    for folder in folders:
        listing = root / "ImageSets" / folder / f"{split or 'val'}.txt"
        if listing.exists():
            # The 2016 release lists frames, as /JPEGImages/480p/VIDEO/00000.jpg.
            entries = listing.read_text("utf-8-sig", "replace").split()
            if not entries:
                raise InputError(f"{listing} lists no videos")
            return list(dict.fromkeys(Path(entry).parent.name or entry for entry in entries))
    if split or (root / "ImageSets").exists():
        raise InputError(
            f"{root / 'ImageSets'} has no {split or 'val'}.txt for {year or 'any year'}"
        )
    return []


def _video(name: str, images: Path, annotations: Path, merge: bool) -> Video:
    frames = list_frames(images / name)
    labelled = {path.stem: path for path in list_frames(annotations / name)}
    if strays := sorted(labelled.keys() - {frame.stem for frame in frames}):
        raise InputError(f"{labelled[strays[0]]} has no frame in {images / name}")
    first_ids = next(filter(None, (present_ids(read_mask(p)) for p in labelled.values())), [])
    return Video(name, frames, labelled, single_object=merge or first_ids == [255])


def _check_labels_are_public(meta: Path, videos: list[Video]) -> None:
    """YouTube-VOS's validation masks show new objects only, and would pass for full labels."""
    if not meta.exists():
        return
    try:
        listed = json.loads(meta.read_bytes())["videos"]
        withheld = [
            video.name
            for video in videos
            for item in listed.get(video.name, {"objects": {}})["objects"].values()
            if not set(item["frames"]) <= video.annotations.keys()
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{meta} is not a YouTube-VOS index") from error
    if withheld:
        raise InputError(f"{meta} lists frames of {withheld[0]} whose labels are withheld")

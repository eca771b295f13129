"""Starting from a photo: the middle frame of each video, mirrored and rescaled.

Run as `PYTHONPATH=test python -m benchmarks.photo VIDEOS`.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.media.pictures import read_picture
from bmvos_ros.media.places import box_around, widened
from bmvos_ros.prompts import PhotoFinder
from bmvos_ros.tracking import Tracker
from bmvos_ros.training.scoring import region_similarity
from bmvos_ros.training.videos import find_videos


def labelled(video):
    for path in video.frames:
        if path.stem in video.annotations:
            yield path, video.annotations[path.stem]


def read(video, place):
    frame, annotation = list(labelled(video))[place]
    return read_picture(frame), video.read_labels(annotation) == 1


def make_finder(video, zoom, has_mask):
    photo, mask = (
        cv2.resize(pixels[:, ::-1].astype(np.uint8), None, fx=zoom, fy=zoom, interpolation=how)
        for pixels, how in zip(
            read(video, len(video.annotations) // 2),
            (cv2.INTER_AREA, cv2.INTER_NEAREST),
            strict=True,
        )
    )
    if has_mask:
        return PhotoFinder(photo, mask)
    return PhotoFinder(photo[widened(box_around(mask), 0.1, mask.shape)])


def follow(video, finder, tracker):
    """Each frame's IoU, with the tracker started wherever the photo is first found."""
    tracker.reset()
    for frame, annotation in labelled(video):
        picture, truth = read_picture(frame), video.read_labels(annotation) == 1
        if tracker.names:
            mask = tracker.step(picture).labels > 0
        elif (mask := finder.find(picture)) is not None:
            tracker.add(picture, mask)
        yield None if mask is None else region_similarity(mask, truth)


def painted_out(picture, mask):
    hole = cv2.dilate(mask.astype(np.uint8), np.ones((25, 25), np.uint8))
    small = [cv2.resize(pixels, None, fx=0.25, fy=0.25) for pixels in (picture, hole)]
    filled = cv2.resize(cv2.inpaint(*small, 3, cv2.INPAINT_TELEA), mask.shape[::-1])
    return np.where(hole[..., None], filled, picture)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path)
    parser.add_argument("--no-mask", action="store_true", help="crop the photo to the object")
    parser.add_argument("--others", type=int, default=19, help="other videos to show each photo")
    arguments = parser.parse_args()
    videos, tracker = find_videos(arguments.videos, None, None, None), Tracker()
    random, firsts = np.random.default_rng(0), [read(video, 0) for video in videos]
    rows, wrong, looks = [], [], []
    for index, video in enumerate(videos):
        finder = make_finder(video, 2 ** random.uniform(-1, 0.5), not arguments.no_mask)
        overlaps = list(follow(video, finder, tracker))
        is_fooled = finder.find(painted_out(*firsts[index])) is not None
        rows.append(
            [
                overlaps[0] is not None,
                overlaps[0] or 0,
                np.mean([x or 0 for x in overlaps]),
                is_fooled,
            ]
        )
        for other in range(index + 1, index + 1 + min(arguments.others, len(videos) - 1)):
            began = time.perf_counter()
            if finder.find(firsts[other % len(videos)][0]) is not None:
                wrong.append(f"{video.name} in {videos[other % len(videos)].name}")
            looks.append(time.perf_counter() - began)
        print(video.name, np.round(rows[-1], 2), "waited", overlaps.count(None), flush=True)
    found, first, whole, fooled = np.transpose(rows)
    print(f"found on the first frame: {found.sum():.0f} of {len(rows)}")
    print(f"IoU there: {first.mean():.3f}, or {first[found > 0].mean():.3f} where found")
    print(f"IoU over the whole video: {whole.mean():.3f}")
    print(f"started with the object painted out: {fooled.sum():.0f} of {len(rows)}")
    print(f"started in another video: {len(wrong)} of {len(looks)}", wrong)
    print(f"a look at another video: median {np.median(looks or [np.nan]):.2f} s")


if __name__ == "__main__":
    main()

"""Time `Tracker.step` and `bmvos track` beside SAM 2.1 tiny, in one run."""

import argparse
import contextlib
import io
import runpy
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.cli.main import main as bmvos
from bmvos_ros.media.pictures import list_frames, read_mask, read_picture
from bmvos_ros.tracking import Tracker

ROUNDS = 3  # Contenders take turns, so that a busy spell of the machine hits them all.


def timed(step, frames):
    seconds = []
    for frame in frames:
        start = time.perf_counter()
        step(frame)
        seconds.append(time.perf_counter() - start)
    return seconds


def python_step(frames, mask, **options):
    tracker = Tracker(device="cpu", **options)
    tracker.add(frames[0], mask)
    return timed(tracker.step, frames[1:] * 3)


def command_line(frames, mask):
    """Seconds per further frame, with JPEG decoding and every output written."""
    totals = []
    for laps in 1, 4:
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            for index, frame in enumerate(frames * laps):
                cv2.imwrite(f"{folder}/{index}.jpg", frame[..., ::-1])
            cv2.imwrite(f"{folder}/mask.png", mask)
            command = ["track", folder, f"--mask={folder}/mask.png", f"--out={folder}/out"]
            totals += timed(bmvos, [[*command, "--device=cpu"]])
    return [(totals[1] - totals[0]) / (3 * len(frames))]


def sam2(frames, mask):
    """bf16, timed once its memory of seven frames is full."""
    import torch
    from transformers import Sam2VideoModel, Sam2VideoProcessor

    name = "facebook/sam2.1-hiera-tiny"
    model = Sam2VideoModel.from_pretrained(name).to(torch.bfloat16)
    processor = Sam2VideoProcessor.from_pretrained(name)
    session = processor.init_video_session(dtype=torch.bfloat16)
    processor.add_inputs_to_inference_session(session, 0, 1, input_masks=mask > 0)

    def step(frame):
        inputs = processor(images=frame, return_tensors="pt")
        output = model(inference_session=session, frame=inputs.pixel_values[0].bfloat16())
        return processor.post_process_masks([output.pred_masks], inputs.original_sizes)

    return timed(step, frames[:10])[7:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davis", type=Path)
    parser.add_argument("--video", default="cows")
    parser.add_argument("--size", type=int, nargs=2, default=(854, 480), metavar=("W", "H"))
    parser.add_argument("--sam2", action="store_true")
    parser.add_argument("--rival", help="a file whose run(frames, mask) lists seconds per frame")
    arguments = parser.parse_args()
    paths = list_frames(arguments.davis / "JPEGImages/480p" / arguments.video)
    frames = [cv2.resize(read_picture(path), arguments.size) for path in paths]
    mask = read_mask(arguments.davis / "Annotations/480p" / arguments.video / "00000.png")
    mask = cv2.resize(np.uint8(mask > 0), arguments.size, interpolation=cv2.INTER_NEAREST)
    thirds = mask * (1 + 3 * mask.cumsum() // (mask.sum() + 1)).reshape(mask.shape).astype(np.uint8)

    runs = {
        "Tracker.step": lambda: python_step(frames, mask),
        "Tracker.step, 3 objects": lambda: python_step(frames, thirds),
        "Tracker.step, fp32": lambda: python_step(frames, mask, precision="fp32"),
        "Tracker.step, accurate": lambda: python_step(frames[:5], mask, model="accurate"),
        "Tracker.step, paper": lambda: python_step(frames[:5], mask, model="paper"),
        "bmvos track": lambda: command_line(frames, mask),
    }
    if arguments.rival:
        runs["rival"] = lambda: runpy.run_path(arguments.rival)["run"](frames[:8], mask)
    if arguments.sam2:
        runs["SAM 2.1 tiny"] = lambda: sam2(frames, mask)
    seconds = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            seconds[name] += run()
    base = None
    for name, samples in seconds.items():
        median, p99 = 1000 * np.percentile(samples, [50, 99])
        base = base or median
        print(f"{name:24} median {median:7.1f} ms  p99 {p99:7.1f} ms  {median / base:6.1f}x")


if __name__ == "__main__":
    main()

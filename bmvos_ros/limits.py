"""Defaults, choices, and the sizes past which input is refused."""

from bmvos_ros.errors import InputError

ENGINES = ("auto", "torch")
PRECISIONS = ("auto", "fp32")
CELL = 16  # Pixels along each side of what the networks match.
MAX_ID = 255
MAX_THREADS = 256
MAX_POINTS = 1000  # Clicks or keypoints, for one object.
DEFAULT_WORKING_SIDE = 480
MIN_WORKING_SIDE, MAX_WORKING_SIDE = 64, 1080
MAX_FRAME_SIDE = 16_384
MAX_FRAME_PIXELS = 8192 * 8192
FRAME_LIMIT = f"the limit is {MAX_FRAME_SIDE} a side and {MAX_FRAME_PIXELS // 10**6} megapixels"
MAX_CHUNK_MIB = 1024  # Of an MCAP bag, unpacked. Recorders make them about 1 MiB.


def check_frame_size(width: int, height: int, what: str = "the frame") -> None:
    if min(width, height) < 1:
        raise InputError(f"{what} is {width}x{height}, which is empty")
    if max(width, height) > MAX_FRAME_SIDE or width * height > MAX_FRAME_PIXELS:
        raise InputError(f"{what} is {width}x{height}; {FRAME_LIMIT}")

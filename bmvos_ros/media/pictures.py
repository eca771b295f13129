"""Picture and mask files."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from bmvos_ros.errors import InputError
from bmvos_ros.limits import FRAME_LIMIT, check_frame_size
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.media.masks import SAME_PAINT, has_crisp_regions, to_labels
from bmvos_ros.media.overlay import PALETTE

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}


def list_pictures(folder: Path) -> list[Path]:
    """The folder's pictures in natural order (2 before 10), without hidden or other files."""
    if not folder.is_dir():
        raise InputError(f"folder {folder} does not exist")
    paths = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
    ]
    if not paths:
        raise InputError(f"{folder} has no pictures")
    return sorted(paths, key=_natural_key)


def list_frames(folder: Path, exclude: Path | None = None) -> list[Path]:
    """`list_pictures` for a video's frames, which are told apart by their stems."""
    by_stem: dict[str, Path] = {}
    for path in list_pictures(folder):
        if exclude and path.name == exclude.name and path.samefile(exclude):
            continue
        if by_stem.setdefault(path.stem, path) != path:
            raise InputError(f"{by_stem[path.stem]} and {path} would be the same frame")
    if not by_stem:
        raise InputError(f"{folder} has no frames")
    return list(by_stem.values())


def read_picture(path: Path, exposure: Exposure | None = None) -> np.ndarray:
    """An upright RGB uint8 picture. Give a video's frames one `exposure`."""
    image = _open(path)
    if image.info["deep_colour"]:  # Pillow keeps only the high byte.
        pixels = decode_stored(path.read_bytes(), str(path), upright=True)[..., 2::-1]
    elif image.mode.startswith(("I", "F")):
        pixels = np.asarray(image)
    else:
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))
    return (exposure or Exposure()).to_rgb(np.ascontiguousarray(pixels))


def decode_stored(data: Any, name: str, upright: bool = False) -> np.ndarray:
    """A picture file's bytes -> grey or BGR, at the depth they were stored in."""
    with _reading(file := io.BytesIO(data), name) as image:
        # OpenCV 4.5 makes up the rest of a JPEG that has no end marker after its header.
        if image.format in ("JPEG", "MPO") and file.getvalue().rfind(b"\xff\xd9") < file.tell():
            raise InputError(f"cannot read {name}: it is cut short")
        flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
        flags |= 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise InputError(f"cannot read {name}: it is damaged")
    return pixels


def read_mask(path: Path) -> np.ndarray:
    """A mask file as `to_labels` reads it."""
    image = _open(path)
    if image.mode == "P" and _indices_are_ids(image):
        return np.array(image)
    lossy = image.format == "JPEG"
    if image.mode in ("P", "PA", "LA", "CMYK", "YCbCr") or "transparency" in image.info:
        image = image.convert("RGBA")
    pixels = np.asarray(image)
    if lossy and 0 < pixels.max() < SAME_PAINT:
        raise InputError(f"{path} is a JPEG, which has blurred its ids; save the mask as PNG")
    try:
        return to_labels(pixels)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_cut_out(path: Path) -> np.ndarray | None:
    """The opaque part of a picture that is partly transparent."""
    image = _open(path)
    if not ("A" in image.getbands() or "transparency" in image.info):
        return None
    opaque = np.asarray(image.convert("RGBA").getchannel("A")) > 127
    # A screenshot's round corners do not mark an object.
    return opaque if 0 < opaque.mean() < 0.95 else None


def check_picture_name(path: Path) -> None:
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InputError(f"{path} is not a picture's name; end it with .png or .jpg")


def write_picture(path: Path, picture: np.ndarray) -> None:
    Image.fromarray(picture).save(path, quality=95)


def write_labels(path: Path, labels: np.ndarray) -> None:
    """Write a palette PNG whose pixel values are the ids."""
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    image.save(path, compress_level=1)


def _indices_are_ids(image: Image.Image) -> bool:
    """False for a palette that an editor or optimiser chose, whose order means nothing."""
    indices, rgba = np.asarray(image), np.asarray(image.convert("RGBA"))
    blank = (
        ((rgba[..., 0] | rgba[..., 1] | rgba[..., 2]) == 0)
        if rgba[..., 3].all()
        else (rgba[..., 3] == 0)
    )
    background_is_zero = not blank.any() or bool((indices[blank] == 0).any())
    return background_is_zero and has_crisp_regions(indices)


def _natural_key(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def _has_deep_colour(image: ImageFile.ImageFile) -> bool:
    return bool(re.search(r"RGB[AX]?;16[BLN]", str(image.tile[:1])))


def _open(path: Path) -> Image.Image:
    with _reading(path, str(path)) as image:
        image.info["deep_colour"] = _has_deep_colour(image)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    return image


@contextlib.contextmanager
def _reading(source: Path | io.BytesIO, name: str) -> Iterator[ImageFile.ImageFile]:
    """Check the size before any pixel is decoded, and name the source in what goes wrong."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
            image = Image.open(source)
        with image:
            check_frame_size(*image.size, name)
            yield image
    except FileNotFoundError as error:
        raise InputError(f"{name} does not exist") from error
    except InputError:
        raise
    except Image.UnidentifiedImageError as error:
        raise InputError(f"cannot read {name}: not a picture") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} is far too large; {FRAME_LIMIT}") from error
    except (OSError, ValueError, SyntaxError, cv2.error) as error:
        raise InputError(f"cannot read {name}: {error}") from error

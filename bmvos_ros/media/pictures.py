"""Picture and mask files."""

import io
import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from bmvos_ros.errors import InputError
from bmvos_ros.limits import check_frame_size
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


def read_picture(source: Path | bytes) -> np.ndarray:
    """An upright RGB uint8 picture."""
    image = _open(source)
    if image.mode.startswith(("I", "F")):
        raise InputError(f"{_name(source)} is a grey picture of over 8 bits; convert it to 8")
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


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


def _name(source: Path | bytes) -> str:
    return str(source) if isinstance(source, Path) else "the compressed image"


def _open(source: Path | bytes) -> Image.Image:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
            image = Image.open(source if isinstance(source, Path) else io.BytesIO(source))
        with image:
            check_frame_size(*image.size, _name(source))
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
        return image
    except FileNotFoundError as error:
        raise InputError(f"{_name(source)} does not exist") from error
    except InputError:
        raise
    except Image.UnidentifiedImageError as error:
        raise InputError(f"cannot read {_name(source)}: not a picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {_name(source)}: {error}") from error

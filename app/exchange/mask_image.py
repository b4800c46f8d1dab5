"""One picture of a mask, as other tools save it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from app.errors import Problem
from app.geometry.region import Region
from app.geometry.shapes import MAX_SIDE

# Values this dark cannot be meant for the eye: they number the labels.
LARGEST_LABEL_NUMBER = 32


@dataclass(frozen=True)
class MaskImage:
    width: int
    height: int
    levels: dict[int, Region]  # Where each value is, darkest first. Black is 0.
    cut_out: bool  # The object is what is opaque, whatever its colour.


def read_mask_image(path: Path) -> MaskImage:
    try:
        with Image.open(path, formats=["PNG", "TIFF", "BMP", "GIF"]) as image:
            if max(image.size) > MAX_SIDE:
                raise Problem(f"{path}: a mask is at most {MAX_SIDE} pixels wide and high.")
            if getattr(image, "n_frames", 1) > 1:
                raise Problem(f"{path}: holds several frames, where a mask is one picture.")
            opaque = _opaque(image)
            values = _values(image) if opaque is None else _values(image.convert("RGB")) * opaque
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Problem(f"{path}: cannot be read as a PNG, TIFF or BMP mask ({error}).") from None
    if opaque is not None and not values.any():  # Black ink has only its opacity to show for itself.
        values = opaque * np.uint8(255)
    return MaskImage(values.shape[1], values.shape[0], _levels(values), cut_out=opaque is not None)


def _opaque(image: Image.Image) -> NDArray[np.bool_] | None:
    """None unless some of the picture is clear."""
    if not image.has_transparency_data:
        return None
    opacity = np.asarray(image.convert("RGBA").getchannel("A"))
    return opacity > opacity.max() // 2 if opacity.min() == 0 else None


def _values(image: Image.Image) -> NDArray[np.integer]:
    """One number a pixel, with 0 for black."""
    if image.mode in ("L", "I", "I;16", "I;16B"):
        return np.asarray(image)
    if image.mode == "F":
        return np.asarray(np.asarray(image) * 255, np.int32)
    colour = image if image.mode == "RGB" else image.convert("RGB")
    if _is_grey(colour):
        return np.asarray(colour.getchannel("R"))
    if image.mode == "P":
        return np.asarray(image)
    return np.asarray(colour).astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


def _is_grey(colour: Image.Image) -> bool:
    used = colour.getcolors(256)
    return used is not None and all(len(set(np.ravel(rgb))) == 1 for _, rgb in used)


def _levels(values: NDArray[np.integer]) -> dict[int, Region]:
    darkest, brightest = int(values.min()), int(values.max())
    levels = sorted({darkest, brightest})
    if ((values > darkest) & (values < brightest)).any():
        found = np.unique(values).tolist() if brightest <= LARGEST_LABEL_NUMBER else _solid_levels(values)
        levels = found if len(found) > 1 else levels
    if len(levels) == 2:
        brighter = Region.from_array(values > sum(levels) // 2)
        return {levels[0]: brighter.inverted(), levels[1]: brighter}
    return {level: Region.from_array(values == level) for level in levels}


def _solid_levels(values: NDArray[np.integer]) -> list[int]:
    """Values that fill a 3 x 3 block somewhere. Stray greys and smoothed edges do not."""
    across = (values[:, :-2] == values[:, 1:-1]) & (values[:, 1:-1] == values[:, 2:])
    centre = values[1:-1, 1:-1]
    down = (values[:-2, 1:-1] == centre) & (values[2:, 1:-1] == centre)
    return np.unique(centre[across[:-2] & across[1:-1] & across[2:] & down]).tolist()

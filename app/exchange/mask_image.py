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
    labels: dict[int, Region]  # What is not black, by its value.


def read_mask_image(path: Path) -> MaskImage:
    try:
        with Image.open(path, formats=["PNG", "TIFF", "BMP", "GIF"]) as image:
            if max(image.size) > MAX_SIDE:
                raise Problem(f"{path}: a mask is at most {MAX_SIDE} pixels wide and high.")
            if getattr(image, "n_frames", 1) > 1:
                raise Problem(f"{path}: holds several frames, where a mask is one picture.")
            values = _values(image)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Problem(f"{path}: cannot be read as a PNG, TIFF or BMP mask ({error}).") from None
    return MaskImage(values.shape[1], values.shape[0], _labels(values))


def _values(image: Image.Image) -> NDArray[np.integer]:
    """One number a pixel, with 0 for black or transparent."""
    if image.mode in ("L", "I", "I;16", "I;16B") and not image.has_transparency_data:
        return np.asarray(image)
    if image.mode == "F":
        return np.asarray(np.asarray(image) * 255, np.int32)
    if image.mode == "P" and not _is_grey(image.convert("RGB")):
        return np.asarray(image)
    if image.has_transparency_data:
        opacity = np.asarray(image.convert("RGBA").getchannel("A"))
        if opacity.min() == 0:
            shown = _values(image.convert("RGB")) * (opacity > 127)
            # Black ink on a clear sheet has only its opacity to show for itself.
            return shown if shown.any() else opacity
    colour = image if image.mode == "RGB" else image.convert("RGB")
    if _is_grey(colour):
        return np.asarray(colour.getchannel("R"))
    return np.asarray(colour).astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


def _is_grey(colour: Image.Image) -> bool:
    used = colour.getcolors(256)
    return used is not None and all(len(set(np.ravel(rgb))) == 1 for _, rgb in used)


def _labels(values: NDArray[np.integer]) -> dict[int, Region]:
    brightest = int(values.max())
    if brightest <= 0:
        return {}
    between = values[(values > 0) & (values < brightest)]
    levels = [brightest]
    if len(between):
        levels = np.unique(values).tolist() if brightest <= LARGEST_LABEL_NUMBER else _solid_levels(values)
        levels = [level for level in levels if level > 0] or [brightest]
    if len(levels) == 1:
        return {levels[0]: Region.from_array(values > levels[0] // 2)}
    return {level: Region.from_array(values == level) for level in levels}


def _solid_levels(values: NDArray[np.integer]) -> list[int]:
    """Values that fill a 3 x 3 block somewhere. Stray greys and smoothed edges do not."""
    across = (values[:, :-2] == values[:, 1:-1]) & (values[:, 1:-1] == values[:, 2:])
    centre = values[1:-1, 1:-1]
    down = (values[:-2, 1:-1] == centre) & (values[2:, 1:-1] == centre)
    return np.unique(centre[across[:-2] & across[1:-1] & across[2:] & down & (centre > 0)]).tolist()

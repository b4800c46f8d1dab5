"""Single pictures in and out."""

import hashlib
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from app.errors import Problem
from app.geometry.shapes import MAX_SIDE

Picture = NDArray[np.uint8]
FORMATS = ["PNG", "JPEG", "TIFF", "BMP"]


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise Problem(f"The picture is {width} × {height} pixels; the limit is {MAX_SIDE} a side.")


def read_still(path: Path) -> Picture | None:
    """None if the file is not a still at all."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            check_size(*image.size)
            if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
                raise Problem("This picture file holds several frames. Export it as a video, or as single frames.")
            return _as_shown(ImageOps.exif_transpose(image))
    except UnidentifiedImageError:
        return None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Problem(f"The picture is damaged or cut short ({error}).") from None


def _as_shown(image: Image.Image) -> Picture:
    if image.mode.startswith(("I", "F")):
        # Scanners put 8 to 16 bits in these; Pillow's own conversion would clip all above 255 to white.
        values = np.nan_to_num(np.asarray(image, np.float64)).clip(0)
        full_scale = 1 if values.max() <= 1 else 2 ** max(int(values.max()).bit_length(), 8) - 1
        image = Image.fromarray((values * 255 / full_scale).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def pixel_hash(picture: Picture) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()


def png_bytes(pixels: NDArray[np.unsignedinteger]) -> bytes:
    """Of a grey or RGB array."""
    if pixels.ndim == 3 and (pixels == pixels[..., :1]).all():
        pixels = pixels[..., 0]
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def jpeg_bytes(picture: Picture, longest_side: int = MAX_SIDE) -> bytes:
    image, buffer = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((longest_side, longest_side))
    image.save(buffer, "JPEG", quality=92)
    return buffer.getvalue()

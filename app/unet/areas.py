"""The cross-sectional area of what a model found."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.ndimage import label

from app.geometry.region import Region

ISLAND_RATIO = 5  # A part under a fifth of the largest is stray. The two parts of a bifid nerve are not.


class Area(BaseModel):
    """Both are null, never 0, where the model found nothing."""

    area_px: int | None
    area_mm2: float | None  # Null too with no calibration.


def area_of(region: Region, spacing_mm: Sequence[float] | None) -> Area:
    pixels = without_islands(region).area or None
    return Area(area_px=pixels, area_mm2=pixels * spacing_mm[0] * spacing_mm[1] if pixels and spacing_mm else None)


def without_islands(region: Region) -> Region:
    if not region.area:
        return region
    mask, left, top = region.cropped()
    parts, _ = label(mask, np.ones((3, 3)))
    sizes = np.bincount(parts.ravel())[1:]
    kept = ISLAND_RATIO * sizes >= sizes.max()
    if kept.all():
        return region
    whole = np.zeros((region.height, region.width), bool)
    whole[top : top + mask.shape[0], left : left + mask.shape[1]] = np.append(False, kept)[parts]
    return Region.from_array(whole)

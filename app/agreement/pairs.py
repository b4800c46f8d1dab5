"""Every metric between every two raters of a unit."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from app.agreement.answers import Unit
from app.geometry.fit import Geometry

Metric = Literal["dice", "iou", "hausdorff_norm", "hausdorff_mm", "hd95_mm", "assd_mm"]
Matrices = dict[Metric, NDArray[np.float64]]

METRICS: tuple[Metric, ...] = get_args(Metric)
IN_MM: tuple[Metric, ...] = ("hausdorff_mm", "hd95_mm", "assd_mm")
METRICS_OF: dict[Geometry, tuple[Metric, ...]] = {"area": ("dice", "iou", *IN_MM), "line": ("hausdorff_norm", *IN_MM)}
MAIN_METRIC: dict[Geometry, Metric] = {"area": "dice", "line": "hausdorff_norm"}


def higher_is_better(metric: Metric) -> bool:
    return metric in ("dice", "iou")


def score_pairs(unit: Unit) -> Matrices:
    """(raters, raters) matrices, NaN where a pair has no score."""
    if unit.target.geometry == "line":
        return line_metrics(unit)
    return overlap_metrics(unit) | _in_mm(unit)


def overlap_metrics(unit: Unit) -> Matrices:
    dice, iou = unit.overlap.dice_and_iou(unit.overlap.covers)
    both = np.outer(unit.analysed, unit.analysed)
    return {"dice": np.where(both, dice, np.nan), "iou": np.where(both, iou, np.nan)}


def line_metrics(unit: Unit) -> Matrices:
    in_pixels = _distances(unit, (1.0, 1.0))
    norm = np.minimum(in_pixels[0] / max(unit.case.width, unit.case.height), 1)
    norm[np.outer(unit.analysed, unit.analysed) & (unit.drawn[:, None] != unit.drawn)] = 1
    spacing = unit.case.spacing_mm
    if spacing and spacing[0] == spacing[1]:
        return {"hausdorff_norm": norm, **dict(zip(IN_MM, in_pixels * spacing[0], strict=True))}
    return {"hausdorff_norm": norm, **_in_mm(unit)}


def _in_mm(unit: Unit) -> Matrices:
    return dict(zip(IN_MM, _distances(unit, unit.case.spacing_mm), strict=True))


def _distances(unit: Unit, spacing: tuple[float, float] | None) -> NDArray[np.float64]:
    """Hausdorff, HD95 and ASSD, stacked. Without a spacing there are none."""
    matrices = np.full((3, len(unit.answers), len(unit.answers)), np.nan)
    if spacing and unit.curves:
        from app.geometry.distances import (
            distances_between,  # Numba is slow to import, and not always needed.
        )

        drew = np.array(list(unit.curves))
        matrices[:, drew[:, None], drew] = distances_between(list(unit.curves.values()), spacing)
    return matrices

"""The method's definitions, written as slowly and plainly as possible, to check the product against."""

import numpy as np
import shapely


def inside(ring, width, height):
    """Each pixel centre's winding number is not zero."""
    y, x = np.mgrid[:height, :width] + 0.5
    winding = np.zeros((height, width), int)
    for (x0, y0), (x1, y1) in zip(ring, [*ring[1:], ring[0]], strict=True):
        if y0 != y1:
            crossed = ((y0 <= y) != (y1 <= y)) & (x0 + (y - y0) * (x1 - x0) / (y1 - y0) <= x)
            winding += crossed * (1 if y1 > y0 else -1)
    return winding != 0


def pixels(shapes, width, height):
    union = np.zeros((height, width), bool)
    for shape in shapes:
        part = inside(shape["points"], width, height)
        for hole in shape.get("holes", []):
            part &= ~inside(hole, width, height)
        union |= part
    return union


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def distances(first, second, step=0.05):
    """Hausdorff, HD95 and ASSD between two Shapely lines."""
    directed = [
        shapely.distance(shapely.line_interpolate_point(source, np.arange(step / 2, source.length, step)), target)
        for source, target in ((first, second), (second, first))
    ]
    both = np.concatenate(directed)
    return both.max(), max(np.percentile(each, 95) for each in directed), both.mean()

"""Each subject's wrists predicted by a logistic model of all the other subjects."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from app.statistics.classification import Confusion, confusion
from app.statistics.regression import class_weights, logistic, separates
from app.statistics.roc import Auc, auc
from app.statistics.sample import Sample
from app.statistics.values import Floats, Mask, Number, Result, Unavailable

MAX_SUBJECTS = 10_000  # The work grows with subjects times wrists.
_CELLS_AT_ONCE = 100_000  # Folds times wrists; this many stay in the processor's cache.
_NEWTON_STEPS = 12


class LeftOut(Result):
    subjects: int
    separated_folds: int  # These still say on which side a wrist falls, but with a probability of 0 or 1.
    confusion: Confusion
    auc: Number
    calibration_slope: Number
    calibration_in_the_large: Number
    probabilities: dict[str, float]


def leave_one_subject_out(sample: Sample, x: Floats, start: Floats) -> LeftOut | Unavailable:
    """`sample` has no gap in `x` or its diagnosis. `start` is the fit to all of it."""
    y = sample.diagnosis
    names, subjects = np.unique(sample.subjects, return_inverse=True)
    if min(len(set(subjects[y == code])) for code in (0, 1)) < 2:
        explanation = "Leaving a subject out needs two or more subjects of each diagnosis."
        return Unavailable(reason="too_few", explanation=explanation)
    if len(names) > MAX_SUBJECTS:
        explanation = f"Subjects are left out one by one only where there are at most {MAX_SUBJECTS:,}."
        return Unavailable(reason="too_many", explanation=explanation)
    batches = np.array_split(np.arange(len(names)), min(len(names), 1 + len(names) * len(y) // _CELLS_AT_ONCE))
    products = (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)
    results = [_refit(y, x, products, subjects, batch, start) for batch in batches]
    fits, settled = (np.concatenate(parts) for parts in zip(*results, strict=True))
    separated = 0
    for fold in np.flatnonzero(~settled):
        rest = subjects != fold
        separated += separates(y[rest], x[rest])
        fits[fold] = logistic(y[rest], x[rest], class_weights(y[rest])).params
    logits = (x * fits[subjects]).sum(axis=1)
    probabilities, line = expit(logits), np.column_stack([np.ones(len(y)), logits])
    area, calibrated = auc(y, probabilities), not separated and not separates(y, line)
    return LeftOut(
        subjects=len(names),
        separated_folds=separated,
        confusion=confusion(y, probabilities),
        auc=area.auc if isinstance(area, Auc) else None,
        calibration_slope=logistic(y, line).params[1] if calibrated else None,
        calibration_in_the_large=logistic(y, line[:, :1], offset=logits).params[0] if calibrated else None,
        probabilities=dict(zip(sample.ids, probabilities.tolist(), strict=True)),
    )


def _refit(
    y: Floats, x: Floats, products: Floats, subjects: NDArray[np.intp], folds: NDArray[np.intp], start: Floats
) -> tuple[Floats, Mask]:
    """Newton's method for several folds at once, which from so near a start takes two or three steps.

    Gives each fold's coefficients, and whether they settled. `products` holds each row of `x` times itself.
    """
    classes = np.stack([1 - y, y])
    used = subjects != folds[:, None]
    weights = (used.sum(axis=1, keepdims=True) / (2 * used @ classes.T)) @ classes * used
    fits, ridge = np.tile(start, (len(folds), 1)), 1e-12 * np.eye(len(start))
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-fits @ x.T))
        weighted = weights * p
        curvature = ((weighted * (1 - p)) @ products).reshape(len(folds), *ridge.shape)
        slope = weights @ (y[:, None] * x) - weighted @ x
        try:
            step = np.linalg.solve(curvature + ridge, slope[:, :, None])[:, :, 0]
        except np.linalg.LinAlgError:
            return fits, np.zeros(len(folds), bool)
        fits += step
        settled = np.abs(step).max(axis=1) < 1e-5  # The error that remains is about this squared.
        if settled.all():
            break
    return fits, settled

"""Agreement on whether a structure is visible at all."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from app.agreement.report import Presence
from app.agreement.series import Stack


def presence(stack: Stack) -> Iterator[Presence]:
    experts = stack.panel.experts
    answered, drew = stack.analysed[:, :experts].sum(axis=1), stack.drawn[:, :experts].sum(axis=1)
    for index in [None, *stack.panel.compared]:
        if index is None:
            pairs, both, one = (answered * (answered - 1) // 2, drew * (drew - 1) // 2, drew * (answered - drew))
            dice = stack.among_experts("dice").sums[:, 0]
        else:
            paired, it_drew = stack.paired_with(index), stack.drawn[:, index]
            pairs, expert_drew = paired.sum(axis=1), (paired & stack.drawn[:, :experts]).sum(axis=1)
            both, one = expert_drew * it_drew, np.where(it_drew, pairs - expert_drew, expert_drew)
            dice = stack.with_experts(index, "dice").sums[:, 0]
        for geometry in stack.main_metrics:
            for scope in stack.scopes:
                rows = stack.rows_of(geometry, scope)
                if not (total := int(pairs[rows].sum())):
                    continue
                agreed_yes, split = int(both[rows].sum()), int(one[rows].sum())
                agreed_no = total - agreed_yes - split
                # Any pair in which only one drew adds 0, so this is also the sum where both drew.
                dice_sum = dice[rows].sum() if geometry == "area" else np.nan
                experts_drew = None if index is None else int(expert_drew[rows].sum())
                yield Presence(
                    level=scope.level,
                    key=scope.key,
                    rater=None if index is None else stack.panel.raters[index].key,
                    geometry=geometry,
                    pairs=total,
                    both_drew=agreed_yes,
                    one_drew=split,
                    positive_agreement=_share(2 * agreed_yes, 2 * agreed_yes + split),
                    negative_agreement=_share(2 * agreed_no, 2 * agreed_no + split),
                    fleiss_kappa=fleiss_kappa(drew[rows], answered[rows]) if index is None else None,
                    dice_both_drew=_share(dice_sum, agreed_yes),
                    expert_drew=experts_drew,
                    dice_expert_drew=_share(dice_sum, experts_drew or 0),
                )


def fleiss_kappa(yes: NDArray[np.int64], raters: NDArray[np.int64]) -> float | None:
    """For two categories. Items may differ in their number of raters; those with under two are passed over."""
    yes, raters = yes[raters > 1], raters[raters > 1]
    if yes.sum() in (0, raters.sum()):
        return None
    disagreement = np.mean(2 * yes * (raters - yes) / (raters * (raters - 1)))
    share = yes.sum() / raters.sum()
    return float(1 - disagreement / (2 * share * (1 - share)))


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None

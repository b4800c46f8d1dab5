"""The raters that a report covers, in the order that every matrix uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.agreement.answers import Unit, answer_of
from app.agreement.study import Annotation, Case, Rater, Settings, Study, Target, targets_of
from app.words import natural_order

RANDOM_PANELS = 30
LARGEST_RANDOM_PANEL = 25


@dataclass(frozen=True)
class Panel:
    """Experts come first; trainees and devices, who are compared with them, follow."""

    raters: tuple[Rater, ...]
    targets: tuple[Target, ...]
    settings: Settings
    started: frozenset[str]  # Experts with submitted work: random panels are drawn from these.

    @classmethod
    def of(cls, study: Study) -> "Panel":
        answered = {annotation.rater for annotation in study.annotations}
        submitted = {annotation.rater for annotation in study.annotations if annotation.submitted}
        raters = [rater for rater in study.raters if rater.kind != "device" or rater.key in answered]
        raters.sort(key=lambda r: (("expert", "device", "trainee").index(r.kind), natural_order(r.key)))
        started = frozenset(r.key for r in raters if r.kind == "expert" and r.key in submitted and not r.is_left_out)
        return cls(tuple(raters), tuple(targets_of(study.structures)), study.settings, started)

    @cached_property
    def experts(self) -> int:
        return sum(rater.kind == "expert" for rater in self.raters)

    @property
    def compared(self) -> range:
        return range(self.experts, len(self.raters))

    @cached_property
    def whole_then_less_one(self) -> NDArray[np.bool_]:
        """Row 0 is every expert; row 1 + j leaves out expert j."""
        panels = np.zeros((1 + self.experts, len(self.raters)), bool)
        panels[:, : self.experts] = ~np.eye(1 + self.experts, self.experts, k=-1, dtype=bool)
        return panels

    @cached_property
    def random_panels(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """RANDOM_PANELS rows for each size from 1 up; and, while experts suffice, a disjoint twin of each."""
        pool = [index for index, rater in enumerate(self.raters) if rater.key in self.started]
        shuffle = np.random.default_rng(self.settings.seed)
        sizes = np.arange(1, min(len(pool), LARGEST_RANDOM_PANEL) + 1).repeat(RANDOM_PANELS)[:, None]
        rank = shuffle.random((len(sizes), len(pool))).argsort(axis=1)
        first, second = np.zeros((2, len(sizes), len(self.raters)), bool)
        first[:, pool], second[:, pool] = rank < sizes, rank >= len(pool) - sizes
        return first, second[2 * sizes[:, 0] <= len(pool)]

    def targets_in(self, case: Case) -> list[Target]:
        return [target for target in self.targets if target.members[0].belongs_in(case.region)]

    def unit(self, case: Case, target: Target, annotations: Sequence[Annotation]) -> Unit:
        """Everyone's first-round answer, from the case's annotations."""
        keys = target.keys
        entries: dict[str, list[Annotation]] = {rater.key: [] for rater in self.raters}
        for annotation in annotations:
            if annotation.round == 1 and annotation.structure in keys:
                entries[annotation.rater].append(annotation)
        answers = [answer_of(rater, entries[rater.key], case, target, self.settings) for rater in self.raters]
        return Unit(case, target, answers)

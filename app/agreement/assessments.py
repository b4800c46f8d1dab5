"""Table 3: what assessors answered about each device's overlay, and how well they agree."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from app.agreement import reliability
from app.agreement.assessment_rows import AnswerCounts, AssessmentCoverage, AssessorAgreement
from app.agreement.questions import Question, Slot
from app.agreement.series import mean_of, sd_of
from app.agreement.study import Rater, Study, targets_of

Answers = list[str | None]  # None is a blank.


class DeviceAssessments:
    def __init__(self, study: Study, device: Rater) -> None:
        self.study, self.device = study, device
        gone = {each.key for each in study.assessors if each.departure and not each.departure.work_counts}
        self.given = [each for each in study.assessments if each.device == device.key]
        self.analysed = [
            each
            for each in self.given
            if each.submitted and each.assessor not in gone and each.case not in device.left_out
        ]

    @classmethod
    def of_every_device(cls, study: Study) -> list["DeviceAssessments"]:
        judged = {each.device for each in study.assessments if each.submitted}
        return [cls(study, rater) for rater in study.raters if rater.key in judged]

    @cached_property
    def _asked(self) -> list[tuple[str | None, Slot, Answers]]:
        """Each slot of each case, with the case's region and everyone's answers."""
        marked = [target for target in targets_of(self.study.structures) if self.device.declares(target)]
        declared = self.device.structures and {key for target in marked for key in target.keys}
        by_case: dict[str, list[Mapping[str, str | None]]] = {}
        for each in self.analysed:
            by_case.setdefault(each.case, []).append(each.answers)
        slots = {
            region: self.study.questionnaire.slots(region, declared) for region in {c.region for c in self.study.cases}
        }
        return [
            (case.region, slot, [answers.get(slot.key) for answers in by_case.get(case.key, [])])
            for case in self.study.cases
            for slot in slots[case.region]
        ]

    def counts(self) -> Iterator[AnswerCounts]:
        """With a row even where nobody has answered."""
        pooled: dict[tuple[str | None, str], tuple[Slot, Answers]] = {}
        for region, slot, answers in self._asked:
            where = slot.structure.region if slot.structure else region
            pooled.setdefault((where, slot.key), (slot, []))[1].extend(answers)
        for (region, _), (slot, answers) in pooled.items():
            yield self._row(slot.structure.key if slot.structure else None, region, slot.question, answers)

    def overall(self) -> Iterator[AnswerCounts]:
        for question in self.study.questionnaire.questions:
            if items := self._items(question):
                yield self._row(None, None, question, [answer for item in items for answer in item])

    def agreement(self) -> Iterator[AssessorAgreement]:
        for question in self.study.questionnaire.questions:
            given = ([answer for answer in item if answer is not None] for item in self._items(question))
            if not (items := [item for item in given if len(item) > 1]):
                continue
            if question.type == "scale":
                alpha, ac1 = reliability.interval_alpha([list(map(float, item)) for item in items]), None
            else:
                alpha = reliability.nominal_alpha(items)
                ac1 = reliability.gwet_ac1(items, [option.key for option in question.answers])
            yield AssessorAgreement(
                device=self.device.key,
                question=question.key,
                items=len(items),
                answers=sum(map(len, items)),
                observed=reliability.observed_agreement(items),
                alpha=alpha,
                ac1=ac1,
            )

    def coverage(self, labels: Mapping[str, str]) -> AssessmentCoverage:
        """A device that was only assessed, and never scored, has no label yet."""
        pending = sum(not each.submitted for each in self.given)
        return AssessmentCoverage(
            device=self.device.key,
            label=labels.get(self.device.key) or self.device.name or self.device.key,
            clips=len({each.case for each in self.analysed}),
            assessors=len({each.assessor for each in self.analysed}),
            analysed=len(self.analysed),
            pending=pending,
            left_out=len(self.given) - pending - len(self.analysed),
            imported=sum(each.imported for each in self.analysed),
            outdated=sum(each.outdated for each in self.analysed),
        )

    def _items(self, question: Question) -> list[Answers]:
        return [answers for _, slot, answers in self._asked if slot.question is question]

    def _row(
        self, structure: str | None, region: str | None, question: Question, answers: Sequence[str | None]
    ) -> AnswerCounts:
        counts = Counter(answers)
        scores = np.array([float(answer) for answer in answers if answer is not None and question.type == "scale"])
        return AnswerCounts(
            device=self.device.key,
            structure=structure,
            region=region,
            question=question.key,
            counts={option.key: counts[option.key] for option in question.answers},
            n=len(answers) - counts[None],
            blank=counts[None],
            mean=mean_of(scores),
            min=min(scores, default=None),
            max=max(scores, default=None),
            sd=sd_of(scores),
        )

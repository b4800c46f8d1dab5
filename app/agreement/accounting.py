"""Who took part, and what became of each possible annotation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from app.agreement.answers import State
from app.agreement.breakdowns import same_label
from app.agreement.panel import Panel
from app.agreement.report import Accounting, Coverage, DepartureRow, People, RaterRow, Reopened, Spread
from app.agreement.series import Stack, mean_of, sd_of
from app.agreement.study import Study

CODE = r"[A-Za-z]?\d+"
LONGEST_LABEL = 18


def accounting(stack: Stack) -> Accounting:
    states = stack.states[:, : stack.panel.experts]
    return Accounting(
        possible=stack.panel.experts * sum(len(unit.target.members) for unit in stack.units),
        possible_grouped=states.size,
        omitted=(states == State.OMITTED).sum(),
        wrong_geometry=(states == State.WRONG_GEOMETRY).sum(),
        unblinded=(states == State.UNBLINDED).sum(),
        excluded=(states == State.EXCLUDED).sum(),
        analysed=(states >= State.MISSED).sum(),
    )


def coverage(stack: Stack) -> Iterator[Coverage]:
    for index in stack.panel.compared:
        rater, states = stack.panel.raters[index], stack.states[:, index]
        yield Coverage(
            rater=rater.key,
            analysed=stack.analysed[:, index].sum(),
            missed=(states == State.MISSED).sum(),
            omitted=(states == State.OMITTED).sum(),
            wrong_geometry=(states == State.WRONG_GEOMETRY).sum(),
            unblinded=(states == State.UNBLINDED).sum(),
            skeletons=sum(int(unit.skeletons[index]) for unit in stack.units),
            assisted=(~stack.independent[:, index, : stack.panel.experts]).sum(),
            not_declared=[target.key for target in stack.panel.targets if not rater.declares(target)],
            trained_on=sum(why == "trained_on" for why in rater.left_out.values()),
            not_run=sum(why == "not_run" for why in rater.left_out.values()),
        )


def departures(study: Study, labels: Mapping[str, str]) -> Iterator[DepartureRow]:
    for rater in study.raters:
        if rater.departure and rater.kind != "device":
            cases = {each.case for each in study.annotations if each.rater == rater.key and each.submitted}
            who = {"rater": rater.key, "label": labels[rater.key], "kind": rater.kind, "submitted": len(cases)}
            yield DepartureRow.model_validate(who | dict(rater.departure))
    for number, assessor in enumerate(study.assessors, start=1):
        if assessor.departure:
            cases = {each.case for each in study.assessments if each.assessor == assessor.key and each.submitted}
            label = assessor.key.upper() if re.fullmatch(CODE, assessor.key) else f"A{number:02}"
            who = {"rater": assessor.key, "label": label, "kind": "assessor", "submitted": len(cases)}
            yield DepartureRow.model_validate(who | dict(assessor.departure))


def reopened_unblinded(panel: Panel) -> list[Reopened]:
    return [Reopened(rater=each.key, cases=each.reopened_unblinded) for each in panel.raters if each.reopened_unblinded]


def rater_rows(panel: Panel) -> list[RaterRow]:
    """People appear under codes, as do devices whose names would not fit a table. A key such as e07 is one already."""
    keep = all(re.fullmatch(CODE, rater.key) for rater in panel.raters if rater.kind != "device")
    names = Counter(rater.name or rater.key for rater in panel.raters if rater.kind == "device")
    by_name = all(len(name) <= LONGEST_LABEL and times == 1 for name, times in names.items())
    keep_devices = all(re.fullmatch(CODE, rater.key) for rater in panel.raters if rater.kind == "device")
    numbers: Counter[str] = Counter()
    rows = []
    for rater in panel.raters:
        numbers[rater.kind] += 1
        name = rater.name or rater.key if rater.kind == "device" else None
        is_code = keep_devices if name else keep
        code = rater.key.upper() if is_code else f"{rater.kind[0].upper()}{numbers[rater.kind]:02}"
        rows.append(RaterRow(key=rater.key, kind=rater.kind, name=name, label=name if name and by_name else code))
    return rows


def people(stack: Stack) -> People:
    study = stack.scores.study
    scanned = {case.subject for case in study.cases if case.subject}
    subjects = [subject for subject in study.subjects if subject.key in scanned]
    experts = [rater for rater in stack.panel.raters if rater.key in stack.panel.started]
    return People(
        subjects=len(scanned),
        cases_without_subject=sum(not case.subject for case in study.cases),
        sex=dict(sorted(Counter(same_label(subject.sex) for subject in subjects if subject.sex).items())),
        age=_spread(subject.age for subject in subjects),
        bmi=_spread(subject.bmi for subject in subjects),
        experts=stack.panel.experts,
        experts_with_work=len(experts),
        centres=len({same_label(expert.centre) for expert in experts} - {""}),
        qualifications=Counter(held for expert in experts for held in dict.fromkeys(expert.qualifications)),
        eligibility_rule=study.eligibility_rule,
        eligible=sum(expert.eligible is True for expert in experts),
        not_eligible=sum(expert.eligible is False for expert in experts),
        erased=sum(expert.erased for expert in experts),
        trainees=sum(rater.kind == "trainee" for rater in stack.panel.raters),
    )


def _spread(recorded: Iterable[float | None]) -> Spread:
    values = np.array([value for value in recorded if value is not None])
    low, high = min(values, default=None), max(values, default=None)
    return Spread(n=len(values), mean=mean_of(values), sd=sd_of(values), min=low, max=high)

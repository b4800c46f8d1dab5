"""From scores to the report."""

from app import __version__
from app.agreement import accounting, breakdowns, by_rater, interchangeability
from app.agreement.assessments import DeviceAssessments
from app.agreement.panel_size import panel_size_curves
from app.agreement.presence import presence
from app.agreement.report import AreaConsensus, LineConsensus, Report, StructureRow
from app.agreement.scoring import Scores
from app.agreement.series import Stack
from app.agreement.summaries import summarise, tally


def build_report(scores: Scores) -> Report:
    study, panel, stack = scores.study, scores.panel, Stack(scores)
    summaries = list(summarise(stack))
    areas, lines = _consensus_rows(scores)
    raters, assessed = accounting.rater_rows(panel), DeviceAssessments.of_every_device(study)
    labels = {rater.key: rater.label for rater in raters}
    return Report(
        name=study.name,
        software=f"Sonaccord {__version__}",
        simulated=study.simulated,
        ethics=study.ethics,
        registration=study.registration,
        settings=study.settings,
        cases=len(study.cases),
        calibrated_cases=sum(bool(case.spacing_mm or case.scale_areas) for case in study.cases),
        flow=study.flow,
        raters=raters,
        structures=[
            StructureRow(
                key=target.key,
                name=target.name,
                class_=target.class_,
                geometry=target.geometry,
                region=study.region_name(target.region),
                grouped=len(target.members) > 1,
            )
            for target in panel.targets
        ],
        people=accounting.people(stack),
        accounting=accounting.accounting(stack),
        departures=list(accounting.departures(study, labels)),
        reopened_unblinded=accounting.reopened_unblinded(panel),
        assisted=sum(int(unit.assisted[: panel.experts].sum()) for unit in scores.units),
        coverage=list(accounting.coverage(stack)),
        summaries=[row for row in summaries if row.level != "overall"],
        overall=[row for row in summaries if row.level == "overall"],
        consensus=areas,
        line_consensus=lines,
        tally=list(tally(panel, summaries)),
        interchangeability=list(interchangeability.against_experts(stack)),
        device_differences=list(interchangeability.between_devices(stack)),
        leave_one_out=list(by_rater.leave_one_out(stack)),
        presence=list(presence(stack)) if scores.units else [],
        panel_size=list(panel_size_curves(stack)),
        matrices=list(by_rater.matrices(stack)),
        distributions=list(breakdowns.distributions(stack)),
        breakdowns=list(breakdowns.breakdowns(stack)),
        repeat_reads=list(by_rater.repeat_reads(stack)),
        assessments=[row for device in assessed for row in device.counts()],
        assessments_overall=[row for device in assessed for row in device.overall()],
        assessment_coverage=[device.coverage(labels) for device in assessed],
        assessor_agreement=[row for device in assessed for row in device.agreement()],
    )


def _consensus_rows(scores: Scores) -> tuple[list[AreaConsensus], list[LineConsensus]]:
    areas, lines = [], []
    for unit in scores.units:
        found = unit.consensus
        row = {
            "case": unit.case.key,
            "structure": unit.target.key,
            "n": found.experts,
            "votes_needed": found.votes_needed,
            "status": found.status,
        }
        if unit.target.geometry == "area":
            areas.append(AreaConsensus.model_validate(row | {"area_px": found.area_px}))
        else:
            author = scores.panel.raters[found.line_of].key if found.status == "present" else None
            lines.append(LineConsensus.model_validate(row | {"line_of": author}))
    return areas, lines

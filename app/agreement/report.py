"""The agreement report: every number, as it appears in the JSON. All other formats are made from this."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from app.agreement.assessment_rows import AnswerCounts, AssessmentCoverage, AssessorAgreement
from app.agreement.consensus import Status
from app.agreement.numbers import Number
from app.agreement.pairs import Metric
from app.agreement.study import FlowStep, RaterKind, Settings
from app.geometry.fit import Geometry

Level = Literal["overall", "class", "structure"]
Factor = Literal["centre", "scanner", "subject_group"]


class _Row(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class RaterRow(_Row):
    key: str
    kind: RaterKind
    name: str | None = Field(description="A device's")
    label: str = Field(description="What tables and figures call them: a code, or a device's name if that is short")


class StructureRow(_Row):
    key: str
    name: str
    class_: str = Field(serialization_alias="class")
    geometry: Geometry
    region: str | None = Field(description="The region's name")
    grouped: bool


class Accounting(_Row):
    """The experts' annotations. After grouping, each is counted under exactly one of the rest."""

    possible: int
    possible_grouped: int
    omitted: int
    wrong_geometry: int
    unblinded: int = Field(default=0, exclude_if=lambda count: count == 0)
    excluded: int = Field(default=0, exclude_if=lambda count: count == 0, description="Or withdrawn, with their work")
    analysed: int


class DepartureRow(_Row):
    rater: str
    label: str
    kind: str
    how: Literal["withdrawn", "excluded"]
    reason: str
    work_counts: bool
    submitted: int = Field(description="Cases")


class Reopened(_Row):
    rater: str
    cases: list[str]


class Coverage(_Row):
    """What a device or trainee answered, in grouped structures."""

    rater: str
    analysed: int
    missed: int = Field(description="Declared but never answered; scored as not visible")
    omitted: int
    wrong_geometry: int
    unblinded: int
    skeletons: int = Field(description="Lines given as masks")
    assisted: int = Field(description="Experts' outlines that began as its proposal, and do not score it")
    not_declared: list[str]
    trained_on: int = Field(default=0, description="Cases left out, as the model was trained on their subjects")
    not_run: int = Field(default=0, description="Cases left out, as the model has not been run on them yet")


class Scoped(_Row):
    level: Level
    key: str


class Summary(Scoped):
    comparison: str
    rater: str | None
    metric: Metric
    n: int
    min: Number
    mean: Number
    median: Number
    max: Number
    sd: Number
    left_out: int
    ci_low: Number
    ci_high: Number


class ConsensusRow(_Row):
    case: str
    structure: str
    n: int
    votes_needed: int
    status: Status


class AreaConsensus(ConsensusRow):
    area_px: int


class LineConsensus(ConsensusRow):
    line_of: str | None


class Wins(_Row):
    experts: int
    rater: int
    tied: int


class Tally(_Row):
    """Structures in which each side has the better mean and the smaller sd, at two decimals."""

    rater: str
    better_mean: Wins
    smaller_sd: Wins


class Difference(Scoped):
    """The rater's disagreement with the experts, less that of `versus` (null: the experts' own)."""

    rater: str
    versus: str | None
    metric: Metric
    cases: int
    left_out: int
    subjects: int
    estimate: Number
    ci_low: Number
    ci_high: Number
    margin: float | None
    non_inferior: bool | None


class Standing(_Row):
    """One rater against the consensus of the other experts."""

    rater: str
    metric: Metric
    n: int
    left_out: int
    mean: Number


class Presence(Scoped):
    rater: str | None = Field(description="Null for expert-expert")
    geometry: Geometry
    pairs: int
    both_drew: int
    one_drew: int
    positive_agreement: Number
    negative_agreement: Number
    fleiss_kappa: Number
    dice_both_drew: Number
    expert_drew: int | None
    dice_expert_drew: Number = Field(description="Over all that the experts drew; a miss is 0")


class PanelSize(_Row):
    """Over random panels of one size: the mean, and the 5th and 95th percentiles."""

    size: int
    rater: str | None = Field(description="Null for the Dice between two disjoint panels")
    metric: Metric
    panels: int
    mean: Number
    low: Number
    high: Number


class Matrix(_Row):
    """Rater by rater, in the order of the report's `raters`."""

    metric: Metric
    n: list[list[int]]
    mean: list[list[Number]]


class Distribution(_Row):
    """Pairs in equal bins from 0 to 1."""

    comparison: str
    rater: str | None
    metric: Metric
    counts: list[int]


class Breakdown(_Row):
    by: Factor
    group: str
    size: int = Field(description="Experts in a centre; otherwise cases")
    rater: str | None
    metric: Metric
    n: int
    left_out: int
    mean: Number
    sd: Number


class RepeatRead(_Row):
    rater: str
    metric: Metric
    n: int
    left_out: int
    mean: Number
    sd: Number


class Spread(_Row):
    n: int
    mean: Number
    sd: Number
    min: Number
    max: Number


class People(_Row):
    subjects: int
    cases_without_subject: int
    sex: dict[str, int]
    age: Spread
    bmi: Spread
    experts: int
    experts_with_work: int
    centres: int
    qualifications: dict[str, int]
    eligibility_rule: str | None
    eligible: int
    not_eligible: int
    erased: int = Field(description="Experts whose centre and qualifications are no longer known")
    trainees: int


class Report(_Row):
    name: str
    software: str
    simulated: bool
    ethics: str | None
    registration: str | None
    settings: Settings
    cases: int
    calibrated_cases: int
    flow: list[FlowStep] = Field(description="What became of the uploaded scans")
    raters: list[RaterRow]
    structures: list[StructureRow]
    people: People
    accounting: Accounting
    departures: list[DepartureRow]
    reopened_unblinded: list[Reopened] = Field(description="After the rater had seen an overlay or others' work")
    assisted: int = Field(description="Experts' analysed outlines that began as a model's proposal")
    coverage: list[Coverage]
    summaries: list[Summary] = Field(description="By class and by structure; none where n would be 0")
    overall: list[Summary] = Field(description="All areas, and all lines")
    consensus: list[AreaConsensus]
    line_consensus: list[LineConsensus]
    tally: list[Tally]
    interchangeability: list[Difference]
    device_differences: list[Difference]
    leave_one_out: list[Standing]
    presence: list[Presence]
    panel_size: list[PanelSize]
    matrices: list[Matrix]
    distributions: list[Distribution]
    breakdowns: list[Breakdown]
    repeat_reads: list[RepeatRead]
    assessments: list[AnswerCounts] = Field(description="Table 3")
    assessments_overall: list[AnswerCounts] = Field(description="Over all structures, or all regions")
    assessment_coverage: list[AssessmentCoverage]
    assessor_agreement: list[AssessorAgreement]

    def full_name(self, rater: str) -> str:
        row = next(row for row in self.raters if row.key == rater)
        return f"{row.name} ({row.label})" if row.name and row.name != row.label else row.label

    def label(self, rater: str) -> str:
        return next(row.label for row in self.raters if row.key == rater)

"""Table 3 against one worked by hand, and the agreement between assessors against published values."""

import io
import json
from zipfile import ZipFile

import pytest
from pydantic import ValidationError
from pypdf import PdfReader

from app.agreement import reliability
from app.agreement.study import Study
from app.reports.content.assessment_wording import share_text
from app.reports.content.compose import compose
from app.reports.formats import export
from app.studies.protocol import ready_made
from tests.support.studies import NERVE, answer, box, row, source_of, study_of

# Three assessors on each of five clips.
FINDINGS = {
    "c5": ["tp"] * 11 + ["tn"] * 2 + ["fp", "fn"],
    "c6": ["tp"] * 10 + ["fp"] * 2 + ["fn"] + [None] * 2,
}
SCORES = [5, 6, 7, 7, 8, 8, 8, 8, 9, 9, 9, 10, 10, 8, None]  # 112 / 14 = 8; the squared deviations sum to 26.


def hand_worked():
    shapes = {"e1": box(0, 0, 20, 10), "e2": box(0, 0, 20, 10), "ai": box(0, 0, 10, 10)}
    drawn = [answer(who, shape, structure="c5", case=f"k{n}") for who, shape in shapes.items() for n in range(5)]
    study = study_of(drawn, [NERVE | {"key": "c5", "name": "C5 root", "region": "interscalene"}])
    for case in study["cases"]:
        case["region"] = "interscalene"
    given = [
        {f"{key}.finding": found[n] for key, found in FINDINGS.items()}
        | {"score": SCORES[n], "block_failure": "down" if n else "up"}
        for n in range(15)
    ]
    assessments = [
        {"case": f"k{n // 3}", "device": "ai", "assessor": f"a{n % 3}", "answers": given[n]} for n in range(15)
    ]
    return study | {"questionnaire": ready_made()["nerve_block"].questionnaire.model_dump(), "assessments": assessments}


def cells(source, sheet):
    [table] = (table for table in compose(source).tables if table.sheet == sheet)
    return {
        line.cells[0].text: [cell.text for cell in line.cells[1:]] for line in table.rows if not isinstance(line, str)
    }


def test_table_3_matches_one_worked_by_hand():
    source, none = source_of(hand_worked()), ["– (0/0)"] * 3
    assert cells(source, "Table 3") == {
        "C5 root": ["86.7 (13/15)", "6.7 (1/15)", "6.7 (1/15)", *none],
        "C6 root": ["76.9 (10/13)", "15.4 (2/13)", "7.7 (1/13)", *none],
        "All structures": ["82.1 (23/28)", "10.7 (3/28)", "7.1 (2/28)", *none],
    }
    assert cells(source, "Table 3 (2)") == {
        "Nerve trauma": [*none, "", "0"],
        "Block failure": ["6.7 (1/15)", "0.0 (0/15)", "93.3 (14/15)", "", "15"],
        "Overall score": ["", "", "", "8.0 (5-10; 1.4)", "14"],
    }
    assert cells(source, "Scores and assessment")["C5 root"][2:5] == ["1.000", "0.667", "86.7 (13/15)"]
    found = row(json.loads(export(source, "json"))["assessments"], device="ai", structure="c6", question="finding")
    assert (found["counts"], found["n"], found["blank"]) == ({"tp": 10, "tn": 0, "fp": 2, "fn": 1}, 13, 2)
    with ZipFile(io.BytesIO(export(source, "xlsx"))) as workbook:
        assert any(b"86.7 (13/15)" in workbook.read(name) for name in workbook.namelist())


def test_unsubmitted_and_excluded_assessors_leave_the_table_and_are_counted():
    study = hand_worked() | {"assessors": [{"key": "a0", "departure": {"how": "excluded", "reason": "Conflict"}}]}
    study["assessments"][1]["submitted"] = False
    report = source_of(study).report
    assert [(each.analysed, each.left_out, each.pending) for each in report.assessment_coverage] == [(9, 5, 1)]
    assert (report.assessments[0].n, report.departures[0].submitted) == (9, 5)


def test_two_devices_with_no_drawing_reach_every_document():
    study = hand_worked() | {"annotations": []}
    study["raters"].append({"key": "other", "kind": "device"})
    study["assessments"].append({"case": "k0", "device": "other", "assessor": "a0", "answers": {"c5.finding": "fn"}})
    source = source_of(study)
    assert cells(source, "Table 3")["C5 root"][:4] == ["other", "0.0 (0/1)", "0.0 (0/1)", "100.0 (1/1)"]
    with ZipFile(io.BytesIO(export(source, "docx"))) as word:
        assert b"86.7 (13/15)" in word.read("word/document.xml")
    assert b"86.7 (13/15)" in export(source, "html")
    assert "86.7 (13/15)" in "".join(page.extract_text() for page in PdfReader(io.BytesIO(export(source, "pdf"))).pages)


def test_halves_round_up():
    assert [share_text(1, 16), share_text(1, 80)] == ["6.3 (1/16)", "1.3 (1/80)"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answers": {"score": 11}}, "'11' is not an answer to 'score'"),
        ({"answers": {"pleura.finding": "tp"}}, "does not ask 'pleura.finding'"),
        ({"device": "e1"}, "unknown device 'e1'"),
        ({"assessor": "a1"}, "appears 2 times"),
    ],
)
def test_a_study_file_with_an_impossible_assessment_is_refused(change, message):
    study = hand_worked()
    study["assessments"][0] |= change
    with pytest.raises(ValidationError, match=message):
        Study.model_validate(study)


def test_agreement_between_assessors():
    # Krippendorff's own example of four observers, with gaps.
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11"
    items = [list(item) for item in units.split()]
    assert reliability.nominal_alpha(items) == pytest.approx(0.743, abs=5e-4)
    assert reliability.interval_alpha([list(map(float, item)) for item in items]) == pytest.approx(0.849, abs=5e-4)
    # By hand: 8 of 10 pairs agree, and 90% of the answers are yes, so chance agreement is 2 * 0.9 * 0.1.
    skewed = [["y", "y"]] * 8 + [["y", "n"]] * 2
    assert reliability.gwet_ac1(skewed, "yn") == pytest.approx((0.8 - 0.18) / 0.82)
    assert (reliability.nominal_alpha(skewed[:8]), reliability.gwet_ac1(skewed[:8], "yn")) == (None, 1)

"""What a plan would do, for the coordinator to check. Nothing is written but the record of what they were shown."""

from collections import Counter

from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from app.access.membership import Member
from app.context import Context
from app.tables import Exposure
from app.transfer.changes import changes_of
from app.transfer.guesses import structure_names
from app.transfer.matching import label_counts, structures_of
from app.transfer.outcome import Outcome, outcome_of
from app.transfer.places import Place
from app.transfer.schemas import NEW_STRUCTURE, LabelOut, Option, Outline, PictureOut, Plan, Preview, Shown, SkippedOut
from app.transfer.waiting import Waiting
from app.studies.protocol import protocol_of

OBSTACLES_LISTED = 5


def preview(session: Session, context: Context, member: Member, waiting: Waiting, plan: Plan, show: int | None) -> Preview:
    markup = waiting.markup()
    outcome = outcome_of(session, context, member.study, markup, plan)
    counts, skipped = changes_of(session, outcome).counts, outcome.skipped
    pictures = Counter(rater for rater, _ in {(sheet.rater, sheet.title) for sheet in markup.sheets})
    return Preview(
        id=waiting.id,
        formats=markup.formats,
        plan=outcome.plan,
        labels=_labels(member, outcome),
        rater_pictures=[pictures[choice.rater] for choice in outcome.plan.raters],
        seats=[Option(value=seat.code, text=f"{seat.code}, {seat.name}") for seat in outcome.seats],
        pictures=[PictureOut(name=name, case=found and found.key) for name, found in outcome.places.matches.items()],
        counts=counts,
        skipped=[SkippedOut(reason=why, count=count, places=skipped.places[why]) for why, count in skipped.counts.most_common()],
        obstacles=outcome.obstacles[:OBSTACLES_LISTED],
        shown=None if show is None else _shown(session, member, outcome, show),
    )


def _labels(member: Member, outcome: Outcome) -> list[LabelOut]:
    protocol, marks, rows = protocol_of(member.study), label_counts(outcome.placed), []
    new = {value: f"A {value}" for value in NEW_STRUCTURE if value and member.study.state == "draft"}
    for choice in outcome.plan.labels:
        names = structure_names(structures_of(protocol, choice.region)) | new
        rows.append(
            LabelOut(
                marks=marks[choice.label, choice.region],
                region_name=protocol.region_names.get(choice.region or "", "No region") if protocol.regions else None,
                options=[Option(value=key, text=name) for key, name in names.items()],
            )
        )
    return rows


def _shown(session: Session, member: Member, outcome: Outcome, index: int) -> Shown | None:
    """Labels that are not yet matched are drawn too: seeing them is how one tells what they are."""
    places = sorted({place for _, place in outcome.placed}, key=lambda place: (place.scan.number, place.frame))
    if not places:
        return None
    place = places[index := index % len(places)]
    colours = {key: part.colour for part in outcome.protocol.in_use for key in (part.group, part.key)}
    names = {choice.rater: choice for choice in outcome.plan.raters}
    sheets = [sheet for sheet, where in outcome.placed if where == place and names[sheet.rater].seat]
    if not member.seat or any(names[sheet.rater].seat != member.seat.code for sheet in sheets):
        _record_preview(session, member, place)
    outlines = [
        Outline(label=label, colour=colours.get(outcome.keys.get((label, place.scan.region), "")), shapes=shapes)
        for sheet in sheets
        for label, shapes in sheet.marks.items()
        if shapes
    ]
    width, height = place.size
    return Shown(index=index, of=len(places), title=place.title, frame_url=_url(place), width=width, height=height, outlines=outlines)


def _record_preview(session: Session, member: Member, place: Place) -> None:
    """As `record_shown` does, for work that is not yet in the study."""
    if member.user and place.case:
        seen = {"user_id": member.user.id, "frame_hash": place.case.frame_hash, "shown": "import preview"}
        session.execute(insert(Exposure).values(seen).on_conflict_do_nothing())


def _url(place: Place) -> str:
    return f"/api/v1/cases/{place.case.id}/frame.png" if place.case else ""

"""Which frame of which scan each picture of an upload is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.context import Context
from app.exchange.markup import Sheet
from app.geometry.shapes import Mask
from app.scans.names import ScanFinder
from app.scans.service import case_key
from app.tables import Case, Scan, Study
from app.transfer.guesses import other_spellings

# Outlines may overshoot a frame's edge. One that is mostly outside was drawn on a larger picture.
MOST_OUTSIDE = 0.5


@dataclass(frozen=True)
class Place:
    scan: Scan
    frame: int
    case: Case | None = field(compare=False)  # None until the import makes it.

    @property
    def title(self) -> str:
        return self.case.key if self.case else f"{case_key(self.scan)}, frame {self.frame}"

    @property
    def size(self) -> tuple[int, int]:
        return self.scan.width or 0, self.scan.height or 0


@dataclass(frozen=True)
class Match:
    scan: Scan
    frame: int | None
    key: str


class Places:
    def __init__(self, session: Session, context: Context, study: Study, chosen: Mapping[str, str]) -> None:
        self._finder, self._chosen, self._is_draft = ScanFinder(session, context, study), chosen, study.state == "draft"
        cases = session.scalars(select(Case).where(Case.study_id == study.id)).all()
        self._by_key = {case.key.casefold(): case for case in cases}
        self._by_scan: dict[str, dict[int, Case]] = {}
        for case in cases:
            self._by_scan.setdefault(case.scan_id, {})[case.frame] = case
        self.matches: dict[str, Match | None] = {}

    def of(self, sheet: Sheet) -> Place | str:
        """Its place, or the reason that it has none."""
        if sheet.picture not in self.matches:
            self.matches[sheet.picture] = self._match(sheet.picture)
        if (match := self.matches[sheet.picture]) is None:
            return "Its picture is matched to no case"
        scan, cases = match.scan, self._by_scan.get(match.scan.id, {})
        frame = match.frame if sheet.frame is None else sheet.frame
        if frame is None and (len(cases) == 1 or not scan.is_clip):
            frame = next(iter(cases), 0)
        if frame is None:
            return "Its name does not say which frame of the clip it is"
        if not 0 <= frame < (scan.frames or 0):
            return "Its scan has no such frame"
        place = Place(scan, frame, cases.get(frame))
        if scan.built_in or (place.case and place.case.practice):
            return "Its case is for practice"
        if place.case is None and not self._is_draft:
            return "Its frame is not a case, and cases are fixed once a study opens"
        return _size_fault(sheet, place) or place

    def _match(self, picture: str) -> Match | None:
        if picture in self._chosen:
            return self._named(self._chosen[picture].strip()) if self._chosen[picture].strip() else None
        path = PurePosixPath(picture)
        # An export for Annotation Web has CASE/CASE_FRAME.
        if (case := self._by_key.get(path.parent.name.casefold())) and path.name == f"{case.key}_{case.frame}":
            return self._named(case.key)
        return next(filter(None, map(self._named, other_spellings(picture))), None)

    def _named(self, name: str) -> Match | None:
        if case := self._by_key.get(name.casefold()) or self._by_key.get(name.casefold().removesuffix(".png")):
            return Match(case.scan, case.frame, case.key)
        found = self._finder.find(name)
        return found and Match(*found, case_key(found[0]))


def _size_fault(sheet: Sheet, place: Place) -> str | None:
    if sheet.size and sheet.size != place.size:
        return "It was drawn on a picture of {} × {}, but the frame is {} × {}".format(*sheet.size, *place.size)
    paths = [shape.points for shapes in sheet.marks.values() for shape in shapes if not isinstance(shape, Mask)]
    if sheet.size is None and any((points > place.size).any(axis=1).mean() > MOST_OUTSIDE for points in paths):
        return "The file gives no size, and an outline lies mostly outside the frame"
    return None

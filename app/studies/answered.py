"""A draft can hold imported annotations, which its protocol must go on naming."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.agreement.study import targets_of
from app.errors import Conflict
from app.studies.protocol import Protocol
from app.studies.service import lock_study
from app.tables import Annotation, Case, Reading, Scan, Study
from app.words import listed


def require_answers_kept(session: Session, study: Study, protocol: Protocol) -> None:
    lock_study(session, study)
    if study.state != "draft":
        return
    known = {key: target.members[0] for target in targets_of(protocol.in_use) for key in target.keys}
    answered = select(Annotation.structure, Scan.region).select_from(Annotation).join(Reading).join(Case).join(Scan)
    lost = {
        key
        for key, region in session.execute(answered.where(Case.study_id == study.id).distinct())
        if key not in known or not known[key].belongs_in(region)
    }
    if lost:
        raise Conflict(
            f"Annotations have been imported for {listed(sorted(lost))}, which this change would leave without a "
            "structure. Remove them first, under Import and export."
        )

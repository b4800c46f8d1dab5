"""When a study takes scans: until it opens, or in a tracing study, whose subjects come over months, until it closes."""

from sqlalchemy.orm import Session

from app.access.standing import is_tracing
from app.errors import Conflict
from app.studies.service import lock_study
from app.tables import Study


def takes_scans(study: Study) -> bool:
    return study.state == "draft" or (study.state == "open" and is_tracing(study))


def require_taking_scans(session: Session, study: Study) -> None:
    lock_study(session, study)
    if not takes_scans(study):
        raise Conflict(f"The scans cannot change once the study has {'closed' if is_tracing(study) else 'opened'}.")

"""A device's shapes on one frame, as its answers for that case."""

from sqlalchemy.orm import Session

from app.annotations.queries import structures_for
from app.annotations.schemas import Save
from app.annotations.service import save_answer
from app.models.overlay_files import Frame
from app.studies.protocol import Protocol
from app.tables import Case, Rater


def save_frame(session: Session, protocol: Protocol, seat: Rater, case: Case, frame: Frame, *, source: str) -> None:
    """What the device declares and the frame lacks is not visible."""
    keys = (
        part.group if part.group and part.group in frame else part.key for part in structures_for(protocol, seat, case)
    )
    for key in dict.fromkeys(keys):
        answer = Save(state="drawn", shapes=frame[key]) if key in frame else Save(state="not_visible")
        save_answer(session, protocol, seat, case, key, answer, source=source)

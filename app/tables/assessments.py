from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Id


class Assessment(Base):
    """One assessor's answers about one device's overlay of a case."""

    __tablename__ = "assessments"
    __table_args__ = (UniqueConstraint("case_id", "device_id", "assessor_id"),)

    id: Mapped[Id]
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"))
    device_id: Mapped[str] = mapped_column(ForeignKey("raters.id"))
    assessor_id: Mapped[str] = mapped_column(ForeignKey("raters.id"), index=True)
    answers: Mapped[dict[str, Any]]
    revision: Mapped[int] = mapped_column(default=0)
    submitted_at: Mapped[datetime | None]

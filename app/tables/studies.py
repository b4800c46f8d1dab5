from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Created, Id

DRAWING_KINDS = ("expert", "trainee", "device")


class Study(Base):
    __tablename__ = "studies"

    id: Mapped[Id]
    name: Mapped[str]
    state: Mapped[str] = mapped_column(default="draft")  # draft, open, closed
    protocol: Mapped[dict[str, Any]]  # app.studies.protocol.Protocol
    settings: Mapped[dict[str, Any]]  # app.agreement.study.Settings
    simulated: Mapped[bool] = mapped_column(default=False)
    last_number: Mapped[int] = mapped_column(default=0)  # Of its scans; a number is never used twice.
    sample: Mapped[dict[str, Any] | None]  # app.pool.sampling.Sample
    created_at: Mapped[Created]
    opened_at: Mapped[datetime | None]


class Coordinator(Base):
    __tablename__ = "coordinators"

    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)


class Rater(Base):
    """A seat in a study. A person's seat has no user until its invitation is accepted."""

    __tablename__ = "raters"
    __table_args__ = (UniqueConstraint("study_id", "code"), UniqueConstraint("user_id", "study_id", "kind"))

    id: Mapped[Id]
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    kind: Mapped[str]  # expert, trainee, device, reviewer, assessor
    code: Mapped[str]
    name: Mapped[str]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    centre: Mapped[str | None]
    qualifications: Mapped[list[str]] = mapped_column(default=list)
    structures: Mapped[list[str] | None]  # What a device declares; all if null.
    model_id: Mapped[str | None] = mapped_column(ForeignKey("models.id"))
    model_setup: Mapped[dict[str, Any] | None]  # app.unet.inference.Setup
    briefed_at: Mapped[datetime | None]  # When they read the instructions.
    created_at: Mapped[Created]


class Event(Base):
    """The record of what was done to a study. Rows are only ever added."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[str | None] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), index=True)
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"))
    action: Mapped[str]
    detail: Mapped[str]
    at: Mapped[Created]

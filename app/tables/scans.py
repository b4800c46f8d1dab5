from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.db import Base, Created, Id


class Subject(Base):
    __tablename__ = "subjects"
    __table_args__ = (UniqueConstraint("study_id", "code"),)

    id: Mapped[Id]
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    code: Mapped[str]
    group: Mapped[str | None]
    sex: Mapped[str | None]
    age: Mapped[float | None]
    bmi: Mapped[float | None]
    height_cm: Mapped[float | None]
    weight_kg: Mapped[float | None]
    exclusion: Mapped[str | None]  # The reason, if excluded.


class Site(Base):
    """One examined part of a subject, such as the left wrist."""

    __tablename__ = "sites"
    __table_args__ = (UniqueConstraint("subject_id", "name"),)

    id: Mapped[Id]
    subject_id: Mapped[str] = mapped_column(ForeignKey("subjects.id", ondelete="CASCADE"))
    name: Mapped[str]
    diagnosis: Mapped[str | None]


class Scan(Base):
    """One clip or still. Its size is null until ingest has read it."""

    __tablename__ = "scans"
    __table_args__ = (UniqueConstraint("study_id", "number"),)

    id: Mapped[Id]
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    number: Mapped[int]
    file_name: Mapped[str]
    built_in: Mapped[bool] = mapped_column(default=False)  # The practice phantom.
    region: Mapped[str | None]
    subject_id: Mapped[str | None] = mapped_column(ForeignKey("subjects.id"), index=True)
    site_id: Mapped[str | None] = mapped_column(ForeignKey("sites.id"))
    scanner: Mapped[str | None]
    width: Mapped[int | None]
    height: Mapped[int | None]
    frames: Mapped[int | None]
    times: Mapped[list[float] | None] = mapped_column(deferred=True)  # Of each frame of a clip, in seconds.
    spacing_mm: Mapped[list[float] | None]
    spacing_source: Mapped[str | None]
    left_label: Mapped[str | None]
    right_label: Mapped[str | None]
    created_at: Mapped[Created]

    @property
    def is_clip(self) -> bool:
        return (self.frames or 0) > 1

    def file(self, name: str = "") -> str:
        """The storage key of one of its files, or of their folder."""
        return f"{self.study_id}/scans/{self.id}/{name}"


class Case(Base):
    """One frame of a scan that is to be annotated, pinned as a lossless still."""

    __tablename__ = "cases"
    __table_args__ = (UniqueConstraint("study_id", "key"),)

    id: Mapped[Id]
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    scan_id: Mapped[str] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), index=True)
    key: Mapped[str]
    frame: Mapped[int]
    frame_hash: Mapped[str]  # Of the pixels, so the same frame is known again in another study.
    width: Mapped[int]
    height: Mapped[int]
    practice: Mapped[bool] = mapped_column(default=False)
    position: Mapped[int] = mapped_column(default=0)  # In the seeded order; set when the study opens.

    scan: Mapped[Scan] = relationship(lazy="joined", innerjoin=True)

    @property
    def still_file(self) -> str:
        return self.scan.file(f"{self.frame_hash}.png")

    @property
    def thumbnail_file(self) -> str:
        return self.scan.file(f"{self.frame_hash}.jpg")

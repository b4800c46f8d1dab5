from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Created, Id


class Measurement(Base):
    """One cross-sectional area at a site: from an annotation, or typed in from the scanner."""

    __tablename__ = "measurements"

    id: Mapped[Id]
    site_id: Mapped[str] = mapped_column(ForeignKey("sites.id", ondelete="CASCADE"), index=True)
    level: Mapped[str]
    repeat: Mapped[int]
    source: Mapped[str]  # outline, model, typed
    rater_id: Mapped[str | None] = mapped_column(ForeignKey("raters.id"))
    annotation_id: Mapped[int | None] = mapped_column(ForeignKey("annotations.id"))
    typed_mm2: Mapped[float | None]
    created_at: Mapped[Created]

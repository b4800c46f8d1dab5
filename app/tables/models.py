from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.db import Base, Created, Id


class Model(Base):
    """An ONNX file. It takes part in a study through a device seat."""

    __tablename__ = "models"

    id: Mapped[Id]
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    sha256: Mapped[str]
    signature: Mapped[dict[str, Any]]  # app.unet.signature.Signature
    created_at: Mapped[Created]

    @property
    def file(self) -> str:
        return f"{self.study_id}/models/{self.id}.onnx"

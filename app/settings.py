"""What an admin can configure. Each setting is also an environment variable: SONACCORD_ and its name."""

from pathlib import Path

from pydantic import AnyHttpUrl, Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SONACCORD_")

    data: Path = Path("sonaccord-data")
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    public_url: AnyHttpUrl | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    session_days: float = Field(default=14, gt=0)
    link_days: float = Field(default=14, gt=0)
    max_upload_mb: int = Field(default=4000, gt=0)

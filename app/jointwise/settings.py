"""Settings, read from JOINTWISE_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="JOINTWISE_", env_ignore_empty=True, str_strip_whitespace=True)

    data_dir: Path = Field(default_factory=lambda: Path.home() / ".jointwise")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    model_cache_mb: int = Field(default=128, ge=1)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @property
    def directory(self) -> Path:
        return self.data_dir.expanduser().resolve()

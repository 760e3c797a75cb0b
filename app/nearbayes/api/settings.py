"""The service's settings: each is a NEARBAYES_* variable."""

from pathlib import Path

from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from nearbayes.core.answers import Probability
from nearbayes.core.errors import NearbayesError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEARBAYES_")

    host: str = Field(default="127.0.0.1", min_length=1)  # an empty host would mean every interface
    port: int = Field(default=8000, ge=0, le=65535)
    workers: PositiveInt = 1
    models: Path | None = None
    cancer_threshold: Probability | None = None
    sms_threshold: Probability | None = None
    max_body_bytes: PositiveInt = 4 * 1024 * 1024
    max_batch_items: PositiveInt = 10_000


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"NEARBAYES_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise NearbayesError("; ".join(problems)) from None

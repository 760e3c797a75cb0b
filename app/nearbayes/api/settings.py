"""The service's settings: each is a NEARBAYES_* variable."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from nearbayes.api.near_misses import PREFIX, SERVICE_ADDRESS, near_misses
from nearbayes.core.description import ModelName
from nearbayes.core.errors import NearbayesError
from nearbayes.core.loading import FLAG_VARIABLE, THRESHOLD_VARIABLES

_OTHER_VARIABLES = ("NEARBAYES_DATA_DIR", FLAG_VARIABLE, *THRESHOLD_VARIABLES.values())


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, hide_input_in_errors=True)

    host: str = Field(default="127.0.0.1", min_length=1)  # Empty would mean every interface.
    port: int = Field(default=8000, ge=0, le=65535)
    workers: PositiveInt = 1
    models: Path | None = None
    only: ModelName | None = None
    corrections: Path | None = None
    root_path: str = ""
    api_keys: Annotated[list[str] | None, NoDecode] = Field(default=None, repr=False)
    cors_origins: Annotated[list[str], NoDecode] = []
    access_log: bool = False
    max_body_bytes: PositiveInt = 4 * 1024 * 1024
    max_batch_items: PositiveInt = 10_000
    max_pending_bytes: PositiveInt = 64 * 1024 * 1024
    max_connections: PositiveInt = 4096
    body_timeout_seconds: PositiveInt = 20
    keep_alive_seconds: PositiveInt = 75  # A load balancer, usually at 60, must close first.
    drain_seconds: NonNegativeInt = 5

    @field_validator("port", mode="before")
    @classmethod
    def _unless_from_kubernetes(cls, port: Any) -> Any:
        """A Service named nearbayes puts its own address in NEARBAYES_PORT."""
        return cls.model_fields["port"].default if SERVICE_ADDRESS.fullmatch(str(port)) else port

    @field_validator("models", "only", mode="before")
    @classmethod
    def _unless_empty(cls, value: Any) -> Any:
        return value or None

    @field_validator("corrections", mode="before")
    @classmethod
    def _absolute_unless_empty(cls, path: Any) -> Any:
        """Empty means unset. The path is made absolute, so that - can't mean standard input."""
        return Path(path).absolute() if path else None

    @field_validator("api_keys", "cors_origins", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()]
        return value

    @field_validator("api_keys")
    @classmethod
    def _holds_a_key(cls, keys: list[str] | None) -> list[str] | None:
        if keys == []:
            raise ValueError("it is set but holds no key. Unset it to serve without keys")
        return keys

    @field_validator("cors_origins")
    @classmethod
    def _are_origins(cls, origins: list[str]) -> list[str]:
        if not all(re.fullmatch(r"\*|[\w+.-]+://[^/*\s]+", origin) for origin in origins):
            raise ValueError("an origin is like https://app.example, with no path")
        return origins

    @field_validator("root_path")
    @classmethod
    def _is_a_prefix(cls, path: str) -> str:
        if not re.fullmatch(r"(/[\w.~-]+)*/?", path, re.ASCII):
            raise ValueError("a path prefix is like /ml/nearbayes")
        return path.removesuffix("/")


def _refuse_near_misses() -> None:
    settings = [PREFIX + field.upper() for field in Settings.model_fields]
    foreign = [
        (name, value)
        for name, value in os.environ.items()
        if name.upper() not in settings and name not in _OTHER_VARIABLES
    ]
    problems = [
        f"{name}: there is no such setting. Rename it {' or '.join(meant)}, or unset it"
        for name, meant in near_misses(foreign, [*settings, *_OTHER_VARIABLES])
    ]
    if problems:
        raise NearbayesError("; ".join(problems))


def read_settings() -> Settings:
    _refuse_near_misses()
    try:
        return Settings()
    except ValidationError as error:
        problems = (
            f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}"
            for e in error.errors()
        )
        raise NearbayesError("; ".join(problems)) from None

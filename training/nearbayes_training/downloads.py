"""Public corpora: found in the data folder, or downloaded there against a pinned checksum."""

import hashlib
import io
import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from nearbayes.core.errors import NearbayesError


class CorpusUnavailable(NearbayesError):
    """A public corpus is absent or damaged, and couldn't be downloaded."""


def data_folder() -> Path:
    return Path(os.environ.get("NEARBAYES_DATA_DIR") or user_cache_path("nearbayes"))


@dataclass(frozen=True)
class Download:
    name: str
    """Its path within the data folder."""
    url: str
    sha256: str
    member: str | None = None
    """The file to take, if the URL is a zip around it. The checksum is then the member's."""

    @property
    def path(self) -> Path:
        return data_folder() / self.name

    def read(self) -> bytes:
        if self.path.exists():
            return self._checked(self.path.read_bytes(), f"{self.path} (delete it to download it)")
        content = self._checked(self._fetch(), self.url)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path.parent) as aside:
            Path(aside, "whole").write_bytes(content)
            Path(aside, "whole").replace(self.path)
        return content

    def _fetch(self) -> bytes:
        try:
            content = (
                httpx.get(self.url, follow_redirects=True, timeout=60).raise_for_status().read()
            )
            if self.member:
                return zipfile.ZipFile(io.BytesIO(content)).read(self.member)
        except (httpx.HTTPError, zipfile.BadZipFile, KeyError) as error:
            raise CorpusUnavailable(
                f"Can't download {self.url} ({error}). Save {self.member or 'it'} as {self.path}, "
                "or set NEARBAYES_DATA_DIR to a folder that has it"
            ) from None
        return content

    def _checked(self, content: bytes, origin: str) -> bytes:
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise CorpusUnavailable(f"The checksum is not the pinned one: {origin}")
        return content

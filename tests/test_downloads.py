import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from nearbayes_training.downloads import CorpusUnavailable, Download

CONTENT = b"ham\tLunch at noon?\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("NEARBAYES_DATA_DIR", str(tmp_path / "cache"))
    (tmp_path / "plain").write_bytes(CONTENT)
    with zipfile.ZipFile(tmp_path / "wrapped.zip", "w") as archive:
        archive.writestr("inner", CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("file", "member"), [("plain", None), ("wrapped.zip", "inner")])
def test_a_corpus_is_downloaded_once(host, tmp_path, file, member):
    download = Download("sms/corpus", f"{host}/{file}", SHA256, member)
    assert download.read() == CONTENT
    (tmp_path / file).unlink()
    assert download.read() == CONTENT
    download.path.write_bytes(b"changed")
    with pytest.raises(CorpusUnavailable, match="delete it"):
        download.read()


@pytest.mark.parametrize(
    ("file", "member", "cause"),
    [("absent", None, "404"), ("wrapped.zip", None, "checksum"), ("plain", "inner", "not a zip")],
)
def test_a_failed_download_leaves_nothing(host, file, member, cause):
    download = Download("sms/corpus", f"{host}/{file}", SHA256, member)
    with pytest.raises(CorpusUnavailable, match=cause):
        download.read()
    assert not download.path.exists()

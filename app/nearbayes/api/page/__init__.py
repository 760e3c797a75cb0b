"""The page at /, and its assets under /page/, served from memory."""

from pathlib import Path

from fastapi import FastAPI, Response

_ASSETS = Path(__file__).with_name("assets")
# Not from `mimetypes`: the Windows registry can call a script plain text, which browsers refuse.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Otherwise an upgrade could mix old scripts with new.
}


def add_page(app: FastAPI) -> None:
    for file in _ASSETS.iterdir():
        if file.suffix in _TYPES:
            _add_file(app, "/" if file.name == "index.html" else f"/page/{file.name}", file)


def _add_file(app: FastAPI, path: str, file: Path) -> None:
    content = file.read_bytes()

    async def send_file() -> Response:
        return Response(content, headers=_HEADERS, media_type=_TYPES[file.suffix])

    app.add_api_route(path, send_file, methods=["GET", "HEAD"], include_in_schema=False)

"""The app for `uvicorn app.main:app` in a checkout. `nearbayes serve` is faster and safer."""

from nearbayes.api.application import create_app

app = create_app()

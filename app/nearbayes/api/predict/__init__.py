"""From a request's bytes to its reply. Nothing here knows ASGI or a socket."""

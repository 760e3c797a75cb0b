import resource

import pytest

from support import serving


@pytest.fixture
def server():
    """One worker with default settings, under a 512 MB cap."""
    with serving() as running:
        resource.prlimit(running.process.pid, resource.RLIMIT_DATA, (512 * 10**6,) * 2)
        yield running

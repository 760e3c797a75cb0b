import os
import shutil

import pytest
from hypothesis import settings

from support import ROOT, serving

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    """One server with default settings, shared by the tests that don't change it."""
    with serving() as running:
        yield running


@pytest.fixture
def models(tmp_path):
    """A copy of the bundled models that a test may change."""
    return shutil.copytree(ROOT / "models", tmp_path / "models")


def pytest_collection_modifyitems(items):
    """The slowest files go first, or one process would be left to finish them alone."""
    slowest = ("test_retraining.py", "test_sms_model.py", "test_report.py", "test_docs.py")
    items.sort(key=lambda item: item.path.name not in slowest)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI. {report.longrepr[2]}"
    return report

import os
import shutil

import pytest
from hypothesis import settings

from tests.support.server import Server
from tests.support.site import Site
from tests.support.studies import ROOT

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="A skipped test fails.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on the PATH")
    return path


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One real server, shared by tests that each make their own study."""
    with Server(tmp_path_factory.mktemp("site")) as server:
        yield Site(server)


@pytest.fixture
def own_site(tmp_path):
    """A server for a test that stops it."""
    with Server(tmp_path) as server:
        yield Site(server)

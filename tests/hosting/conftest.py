import pytest

from tests.support.services import SeaweedFS


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with SeaweedFS(tmp_path_factory.mktemp("s3")) as server:
        yield server

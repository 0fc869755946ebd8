import pytest

from support.browser import chromium  # noqa: F401
from support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """For tests that need only tables of their own."""
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running

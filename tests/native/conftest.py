import pytest

from support.settings import program


@pytest.fixture(autouse=True)
def compiler():
    return program("cc", "gcc", "clang")

import pytest


@pytest.fixture(autouse=True, scope="module")
def no_cache():
    """Each test really parses, and leaves nothing in the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHOGUN_RULES_CACHE", "")
        yield

import pytest

from support.story import Story


@pytest.fixture
def story(agenttap, tmp_path):
    return Story(agenttap, tmp_path)

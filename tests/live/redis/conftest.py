import shutil

import pytest

from support.redis_server import RedisServer


@pytest.fixture(autouse=True)
def needs_redis():
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server, which is not installed")


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def analyst(agenttap, redis, tmp_path):
    """Runs a command against the test's Redis."""
    return lambda *words, **options: agenttap.run(*words, "--redis", redis.url, cwd=tmp_path,
                                                  **options)

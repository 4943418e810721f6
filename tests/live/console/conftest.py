import pytest

from support.console import ACCOUNTS, Client
from support.story import PRODUCTION


@pytest.fixture
def settings():
    """The config of a sensor with a console. Each hook appends its input to a file."""
    def hook(name):
        return {"command": ["sh", "-c", f'cat >>{name}d; echo "$AGENTTAP_APPROVED_BY" >{name}d-by']}

    return {"protected": [PRODUCTION], "isolate": hook("isolate"), "release": hook("release"),
            "console": {"listen": "0", "accounts": ACCOUNTS}}


@pytest.fixture
def sensor(sensors, settings):
    return sensors.watch("--listen", 0, "--console", config=settings)


@pytest.fixture
def api(sensor):
    return Client(sensor)


@pytest.fixture
def command(agenttap, sensors, tmp_path):
    """Runs a triage command on the sensor's state, with the sensor's config."""
    return lambda *words, **options: agenttap.run(*words, "-c", "sensor.yaml", cwd=tmp_path,
                                                  **options)

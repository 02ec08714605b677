import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

from tests.sound_server import private_sound_server

SERVER = pytest.StashKey()

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """Public recordings that are kept beside the checkout, not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data is not beside this checkout")
    return folder


def pytest_configure(config):
    """PortAudio reads ALSA's devices once, and importing pyroomacoustics is enough to start it."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    os.environ["XDG_STATE_HOME"] = stack.enter_context(TemporaryDirectory())  # for the write log
    config.stash[SERVER] = stack.enter_context(private_sound_server())


@pytest.fixture(scope="session")
def sound_server(pytestconfig):
    """A private PulseAudio server as ALSA's only device, or None where there is no PulseAudio."""
    return pytestconfig.stash[SERVER]


@pytest.fixture
def loopback(sound_server):
    """`with loopback.recording() as heard:` fills `heard.samples` with what was really played."""
    if sound_server is None:
        pytest.skip("PulseAudio is not installed")
    return sound_server


@pytest.fixture
def make_window(qtbot, tmp_path):
    """Opens the real window on the named tab, with preferences of its own."""
    from PyQt6.QtCore import QSettings

    from seldviz.gui.window import MainWindow

    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences")
    )
    windows = []

    def make(tab="Locate"):
        windows.append(MainWindow(tab))
        with qtbot.waitExposed(windows[-1]):
            windows[-1].show()
        windows[-1].activateWindow()
        qtbot.waitUntil(windows[-1].isActiveWindow)
        return windows[-1]

    yield make
    for window in windows:
        for page in window.pages.values():
            page.may_close = lambda: True
        window.close()
        window.deleteLater()
    qtbot.wait(1)

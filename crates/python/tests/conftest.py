import os
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test works in an empty folder, with the installed command and Python on its path."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("STACKBOUT_KEY", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

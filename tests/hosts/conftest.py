import os
import shutil

import pytest


@pytest.fixture
def bare_path(isolated, tmp_path_factory, monkeypatch):
    """A PATH with the usual tools, but no coding agent and no truelore."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("git", "sh", "bash", "readlink", "dirname", "node"):
        if found := shutil.which(name):
            os.symlink(found, folder / name)
    monkeypatch.setenv("PATH", str(folder))
    return folder

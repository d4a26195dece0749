import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data; tests that need it skip where there is none."""
    folder = os.environ.get("MIRLINK_DATA")
    if not folder:
        pytest.skip("needs the public data: set MIRLINK_DATA to its folder")
    return Path(folder).resolve()

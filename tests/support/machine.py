"""What tests need from the machine: programs, folders, ports and patience."""

import atexit
import functools
import os
import shutil
import socket
import tempfile
import time
from pathlib import Path

import pytest

from tests.__main__ import SEARCH_PATH


def unavailable(reason):
    """Skip the test, or fail it under CI=true, where nothing may be left out."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    """The path of an installed program. Without it the test is skipped, or fails under CI=true."""
    return shutil.which(name, path=SEARCH_PATH) or unavailable(f"{name} is not installed")


@functools.cache
def _scratch_root():
    root = Path(tempfile.mkdtemp(prefix="mirrorbot-tests-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def scratch_folder():
    """A new empty folder that lasts until the tests end. Unlike tmp_path, it suits fixtures of any scope."""
    return Path(tempfile.mkdtemp(dir=_scratch_root()))


def closed_port():
    """A port on 127.0.0.1 that refuses connections. It stays bound, so no other program can take it."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    atexit.register(holder.close)
    return holder.getsockname()[1]


def wait_until(condition, timeout=30):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(0.01)
    return value

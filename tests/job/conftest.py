import pytest


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    """An empty folder to be in, so that messages name files as a user would see them."""
    monkeypatch.chdir(tmp_path)

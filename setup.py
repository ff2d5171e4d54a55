"""Scrapyd's egg is built through this file. The rest of the metadata is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["mirrorbot", "mirrorbot.*"]), "mirrorbot_jobs"],
    package_dir={"mirrorbot_jobs": "jobs"},
)

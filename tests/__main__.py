"""`python3 -m tests [pytest arguments]`: install what the checks need, then run them all.

This runs before anything is installed, so it uses the standard library alone.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Debian keeps servers in sbin, which is not on an ordinary user's PATH.
SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])

# program: (its Debian packages, the tests that need it)
PROGRAMS = {
    "chromium": (["chromium", "fonts-dejavu-core"], "browser and rendering"),
    "nginx": (["nginx-light"], "real web server"),
    "tinyproxy": (["tinyproxy-bin"], "HTTP proxy"),
    "microsocks": (["microsocks"], "SOCKS proxy"),
}


def succeeds(*command):
    print("+", *command, flush=True)
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def install_project():
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", ".[test]"):
        sys.exit("The Python packages could not be installed; pip's message is above.")
    # Where Python is told to cache no bytecode, each of the hundreds of crawls would compile the package again.
    succeeds(PYTHON, "-m", "compileall", "-q", "mirrorbot")


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]


def apt_get():
    """The command that runs apt-get with no questions asked, or None where there is none."""
    if not shutil.which("apt-get"):
        return None
    command = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
    if os.geteuid() == 0:
        return command
    if shutil.which("sudo") and succeeds("sudo", "-n", "true"):
        return ["sudo", "-n", *command]
    return None


def install_programs():
    packages = [package for name in missing_programs() for package in PROGRAMS[name][0]]
    if packages and (apt := apt_get()):
        succeeds(*apt, "update")
        succeeds(*apt, "install", "--no-install-recommends", *packages)
    outcome = "fail" if os.environ.get("CI") == "true" else "be skipped"
    for name in missing_programs():
        print(f"{name} is not installed, so the {PROGRAMS[name][1]} tests will {outcome}.")


def main():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mirrorbot needs Python 3.11 or newer.")
    install_project()
    install_programs()
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["pytest", "-n", "2", *sys.argv[1:]]]
    failed = [" ".join(check) for check in checks if not succeeds(PYTHON, "-m", *check)]
    if failed:
        sys.exit("Failed: " + "; ".join(failed))
    print("All checks passed.")


if __name__ == "__main__":
    main()

"""`python -m mirrorbot`."""

from mirrorbot.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

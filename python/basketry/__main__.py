"""Runs the command line as `python -m basketry`."""

import sys

from basketry.cli import main

if __name__ == "__main__":
    sys.exit(main())

"""Checks the stubs of `basketry._core` against the built module."""

import inspect
import sys
from pathlib import Path

from basketry import _core
from mypy import stubtest

# The parts of an extension are attributes, and stubtest needs to import them.
for name, part in inspect.getmembers(_core, inspect.ismodule):
    sys.modules[f"{_core.__name__}.{name}"] = part

allowed = Path(__file__).with_name("stubtest_allowed.txt")
options = stubtest.parse_options([_core.__name__, "--allowlist", str(allowed), *sys.argv[1:]])
sys.exit(stubtest.test_stubs(options))

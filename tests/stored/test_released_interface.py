"""Every released name, option, default and flag is still there."""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import basketry as bk
import pytest
from basketry.cli import main


def released(name):
    """A name a line, and then its parameters or flags. `*` marks a parameter as keyword-only."""
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return {name: rest for name, *rest in map(str.split, lines)}


NAMES, FLAGS = released("released_interface.txt"), released("released_flags.txt")


def spelled(parameter):
    text = str(parameter.replace(annotation=parameter.empty)).replace(" ", "")
    return "*" * (parameter.kind == parameter.KEYWORD_ONLY) + text


@pytest.mark.parametrize("name", NAMES)
def test_a_released_name_keeps_its_parameters(name):
    value = attrgetter(name)(bk)

    assert callable(value)
    if NAMES[name]:
        now = [spelled(it) for it in inspect.signature(value).parameters.values()]
        positional = [it for it in NAMES[name] if not it.startswith("*")]
        assert now[: len(positional)] == positional
        assert set(NAMES[name]) <= set(now)


@pytest.mark.parametrize("command", FLAGS)
def test_a_released_command_keeps_its_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])

    assert set(FLAGS[command]) <= set(re.findall(r"--?[a-z][a-z-]*", capsys.readouterr().out))

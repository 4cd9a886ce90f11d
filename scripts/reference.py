"""Rewrites the lists in docs/reference.md from the code: `python scripts/reference.py`."""

import argparse
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import basketry
from basketry.cli.commands import PURPOSES, ROWS
from basketry.cli.main import make_parser
from basketry.reading.options import OPTIONS
from basketry.run.options import SHARED, declared

PAGE = Path(__file__).resolve().parents[1] / "docs/reference.md"
MARK = "<!-- scripts/reference.py writes the rest. -->\n"

# Each section has the names that these modules of the package define.
SECTIONS = {
    "Baskets and files": ("baskets", "reading", "saving", "shop"),
    "Itemsets and rules": ("mining",),
    "Beyond chance": ("chance",),
    "Sequences": ("sequences",),
    "Judging rules": ("measures",),
    "What does not go together": ("negative", "taxonomy"),
    "Small sets of patterns": ("summaries",),
    "Using results": ("recommending", "reporting"),
    "Errors and warnings": ("errors",),
}
EXTRAS = ("plot", "mlxtend", "spark")


def _signature(value: object) -> str:
    """The parameters without their types, and with `…` for `threads` and `progress`."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return ""
    parameters = inspect.signature(value).parameters.values()
    bare = [it.replace(annotation=it.empty) for it in parameters if it.name != "self"]
    if any(it.name == "job" for it in bare):
        # Only the package makes such objects.
        return ""
    text = str(inspect.Signature(bare)).replace("'", '"').replace("10000000", "10_000_000")
    return text.replace("threads=None, progress=None", "…")


def _wrapped(text: str, first: str, indent: str) -> str:
    words = " ".join(text.split())
    return textwrap.fill(
        words, 100, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def _own_options(value: object) -> Iterator[str]:
    """A line for each option whose meaning is not the shared one."""
    function = value.__init__ if inspect.isclass(value) else value
    if hasattr(function, "declared"):
        # `read` has those of `Baskets` too.
        known = [*SHARED.values(), *(OPTIONS.values() if value is not basketry.Baskets else ())]
        for name, option in declared(function).options.items():
            if option not in known:
                choices = (
                    f" Values: {', '.join(f'`{it}`' for it in option.choices)}."
                    if option.choices
                    else ""
                )
                yield _wrapped(f"`{name}`: {option.meaning}{choices}", "  - ", "    ")


def _entries(name: str, value: object) -> Iterator[str]:
    """An entry for something public, and one for each member if it is a class."""
    doc = inspect.getdoc(value)
    assert doc, f"{name} has no docstring"
    words = doc.partition("\n\n")[0]
    if returns := re.search(r"^Returns:\n(.*?)(\n\n|\Z)", doc, re.DOTALL | re.MULTILINE):
        words += f" **Returns:** {returns[1]}"
    text = _wrapped(words, "  ", "  ")
    yield f"- `{name}{_signature(value)}`\n\n{text}\n"
    if own := "\n".join(_own_options(value)):
        yield f"{own}\n"
    for member, inner in vars(value).items() if inspect.isclass(value) else ():
        # scikit-learn gives the encoder its set_ methods.
        if not member.startswith(("_", "set_")) and not issubclass(value, Exception):
            yield from _entries(f"{name}.{member}", inner)


def _package() -> Iterator[str]:
    areas: dict[str, list[str]] = {area: [] for areas in SECTIONS.values() for area in areas}
    for name in basketry.__all__:
        value = getattr(basketry, name)
        areas[value.__module__.split(".")[1]] += _entries(name, value)
    yield "## Shared options\n"
    yield "They mean this wherever an entry below does not say otherwise.\n"
    rows = (f"| `{name}` | {option.meaning} |\n" for name, option in SHARED.items())
    yield f"| Option | Meaning |\n|---|---|\n{''.join(rows)}"
    for title, own in SECTIONS.items():
        yield f"## {title}\n"
        yield from (entry for area in own for entry in areas[area])
    for extra in EXTRAS:
        module = importlib.import_module(f"basketry.{extra}")
        yield f"## `basketry.{extra}`\n"
        yield f"Needs `pip install 'basketry[{extra}]'`.\n"
        for name in module.__all__:
            yield from _entries(name, getattr(module, name))


def _commands() -> Iterator[str]:
    whole = make_parser([*PURPOSES, *(row.command for row in ROWS)])
    [commands] = (it for it in whole._actions if isinstance(it, argparse._SubParsersAction))
    rows = ["| Command | Does | Flags |", "|---|---|---|"]
    for name, parser in commands.choices.items():
        files = [str(it.metavar) for it in parser._actions if not it.option_strings]
        flags = [
            f"`{it.option_strings[0]}`"
            for it in parser._actions
            if it.option_strings and it.dest not in ("help", *declared(basketry.read).options)
        ]
        rows.append(f"| `{' '.join([name, *files])}` | {parser.description} | {' '.join(flags)} |")
    yield "## Commands\n"
    yield "`basketry COMMAND --help` explains each flag.\n"
    yield "A command that reads a file also has the options of `read` as flags.\n"
    yield "\n".join(rows) + "\n"


def updated() -> str:
    """The page as it should be."""
    start = PAGE.read_text("utf-8").partition(MARK)[0]
    return "\n".join([start + MARK, *_package(), *_commands()])


if __name__ == "__main__":
    PAGE.write_text(updated(), "utf-8")

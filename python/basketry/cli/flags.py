"""Makes flags of options, and writes options as flags."""

import argparse
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from basketry.baskets import Baskets
from basketry.errors import Suggestion
from basketry.items import Label
from basketry.run.options import Option, allows_none, declared


def flag_of(name: str, option: Option | None = None) -> str:
    return f"--{(option and option.flag) or name}".replace("_", "-")


def _or_none(convert: Callable[[str], object]) -> Callable[[str], object]:
    def parse(text: str) -> object:
        return None if text.lower() == "none" else convert(text)

    parse.__name__ = "number or 'none'"
    return parse


def _dest(name: str, option: Option) -> str:
    return option.flag or name


def add_options(
    parser: argparse._ActionsContainer,
    functions: Iterable[Callable[..., object]],
    only: Callable[[str], bool] = lambda _: True,
) -> None:
    """Add a flag for each option of these functions. One that is not given stays out of `args`."""
    uses: dict[str, list[tuple[Option, Any]]] = {}
    for parameters in map(declared, functions):
        for name, option in parameters.options.items():
            if option.takes and only(name):
                uses.setdefault(name, []).append((option, parameters.parameters[name]))
    for name, all_uses in uses.items():
        option, parameter = all_uses[-1]
        alike = all(it.default == parameter.default for _, it in all_uses)
        liftable = any(allows_none(it) and it.default is not None for _, it in all_uses)
        meaning = re.sub("`None`", "'none'", option.meaning).replace("`", "").replace("%", "%%")
        if alike and parameter.default not in (None, (), False, parameter.empty):
            default = parameter.default
            meaning += f" Default: {' '.join(default) if isinstance(default, tuple) else default}."
        settings: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if option.takes and option.takes is not bool:
            kind = _or_none(option.takes) if liftable else option.takes
            settings = {"type": kind, "metavar": option.metavar, "choices": option.choices}
            if option.several:
                settings |= {"nargs": "*" if option.if_bare else "+", "action": "extend"}
            meaning += " 'none' lifts it." * (liftable and "'none'" not in meaning)
        parser.add_argument(
            flag_of(name, option), default=argparse.SUPPRESS, help=meaning, **settings
        )


def keywords(
    args: argparse.Namespace, function: Callable[..., object], baskets: Baskets | None = None
) -> dict[str, Any]:
    """The function's options that were given, with items in the type of the baskets' labels."""
    given = {}
    for name, option in declared(function).options.items():
        if option.takes and hasattr(args, _dest(name, option)):
            given[name] = value = getattr(args, _dest(name, option))
            if value == []:
                given[name] = option.if_bare
            elif option.parse:
                given[name] = option.parse(value)
            elif option.metavar == "ITEM" and baskets is not None:
                labels = [typed_label(it, baskets) for it in (value if option.several else [value])]
                given[name] = labels if option.several else labels[0]
    return given


def typed_label(text: str, baskets: Baskets) -> Label:
    """An item that was typed, in the type of the baskets' labels."""
    numeric = baskets.items["item"].dtype.is_integer() and re.fullmatch(r"-?[0-9]+", text)
    return int(text) if numeric else text


def as_words(options: Mapping[str, Any]) -> list[str]:
    """Options as the words of a command line.

    Examples:
        >>> as_words({"min_count": 3, "header": False, "alpha": None, "basket": ["a", "b"]})
        ['--min-count', '3', '--no-header', '--alpha', 'none', '--basket', 'a', 'b']
    """
    words = []
    for name, value in options.items():
        flag = flag_of(f"no_{name}" if value is False else name)
        values = value if isinstance(value, list | tuple) else ["none" if value is None else value]
        words += [flag] if isinstance(value, bool) else [flag, *map(str, values)]
    return words


def as_flags(kinds: Mapping[str, str], way: Suggestion) -> str | None:
    """A suggestion as flags. `kinds` has the `--kind` of each function of the command."""
    if way.function and way.function not in kinds:
        return None
    kind = {"kind": kinds[way.function]} if way.function else {}
    return shlex.join(as_words({**kind, **way.options}))


def naming_flags(parser: argparse.ArgumentParser, kinds: Mapping[str, str], prose: str) -> str:
    """Sentences with the command's flags in place of the names of its options and functions."""
    flags = {it.dest: flag_of(it.dest) for it in parser._actions if it.option_strings}

    def reword(match: re.Match[str]) -> str:
        name, equals = match.groups()
        if name in kinds and "_" in name:
            return f"--kind {kinds[name]}"
        return (
            flags[name] + " " * len(equals)
            if name in flags and (equals or "_" in name)
            else match[0]
        )

    return re.sub(r"(?<![\w'\"/=-])([a-z_]+)\b(=?)", reword, prose)

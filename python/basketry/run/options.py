"""Each option once: its meaning, its check and its flag. Defaults stand in the signatures."""

import functools
import inspect
import math
import re
import typing
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ParamSpec, Self, TypeVar

from basketry.items import listed
from basketry.run import checks
from basketry.run.fork import refuse_broken_fork

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """An option. On a command line it `takes` values of a type; with none it has no flag."""

    meaning: str
    # Takes the name and a value other than `None`, and gives the value to use.
    check: Callable[[str, Any], Any] = lambda _, value: value
    takes: type | None = None
    metavar: str | None = None
    choices: Collection[str] | None = None
    several: bool = False
    # The value of a flag with nothing after it, if that is allowed.
    if_bare: Any = None
    # The flag, if it is not the option's name.
    flag: str | None = None
    # Makes the value from what the flag took, if they differ.
    parse: Callable[[Any], Any] | None = None

    def meant_as(self, meaning: str) -> Self:
        return replace(self, meaning=meaning)


def whole_number(meaning: str, least: int = 1) -> Option:
    return Option(meaning, partial(checks.whole, least=least), int, "N")


def number(meaning: str, low: float = 0, high: float = 1) -> Option:
    return Option(meaning, partial(checks.number, low=low, high=high), float, "X")


def one_of(meaning: str, choices: Collection[str]) -> Option:
    return Option(meaning, partial(checks.choice, options=choices), str, choices=choices)


def some_of(meaning: str, choices: Collection[str]) -> Option:
    check = partial(checks.some_choices, options=choices)
    return Option(meaning, check, str, choices=choices, several=True)


def text(meaning: str, metavar: str = "TEXT") -> Option:
    return Option(meaning, checks.text, str, metavar)


def switch(meaning: str) -> Option:
    return Option(meaning, takes=bool)


def one_item(meaning: str, flag: str | None = None) -> Option:
    return Option(meaning, checks.label, str, "ITEM", flag=flag)


def items_or_all(meaning: str) -> Option:
    """Some items, or `True` for every one. On a command line that is the flag with no item."""

    def check(_: str, given: Any) -> Any:
        return (given or None) if isinstance(given, bool) else listed(given)

    return Option(meaning, check, str, "ITEM", several=True, if_bare=True)


def items(meaning: str) -> Option:
    return Option(meaning, lambda _, given: listed(given), str, "ITEM", several=True)


_BASKETS = "`Baskets`, or anything that `Baskets(data)` takes."

# The options that many functions have. A function declares its others itself.
SHARED = {
    "data": Option(_BASKETS),
    "min_support": Option(
        "The least share of the baskets, above 0 and at most 1.", checks.share, float, "SHARE"
    ),
    "min_count": Option(
        "The least number of baskets, in place of `min_support`.", checks.count, int, "N"
    ),
    "min_confidence": number("The least share of a rule's antecedent's baskets that fulfil it."),
    "min_lift": number("The least confidence over the consequent's support.", high=math.inf),
    "top": whole_number("Keep only this many of the best."),
    "min_size": whole_number("The fewest items of a result.", least=0),
    "max_size": whole_number("The most items of a result."),
    "max_consequent_size": whole_number("The most items of a consequent."),
    "containing": items("Items that every result must hold."),
    "excluding": items("Items to remove from the data. The number of baskets stays."),
    "group_by": Option(
        "Mine each group of baskets on its own: by kept columns, `customer`, or expressions over "
        "them and `time`.",
        takes=str,
        metavar="COLUMN",
        several=True,
    ),
    "max_results": whole_number("Stop with an error past this many rows.", least=0),
    "threads": whole_number("How many threads to use. The default is one per core."),
    "progress": switch(
        "Whether to show a bar. The default shows one on terminals and in notebooks, after two "
        "seconds."
    ),
}


def allows_none(parameter: inspect.Parameter) -> bool:
    return parameter.default is None or type(None) in typing.get_args(parameter.annotation)


def _spelled_out(signature: inspect.Signature) -> inspect.Signature:
    """A signature with the keywords of `**options: Unpack[...]`. They default to nothing."""
    *parameters, last = signature.parameters.values()
    if last.kind != last.VAR_KEYWORD:
        return signature
    for name, annotation in typing.get_args(last.annotation)[0].__annotations__.items():
        default = None if type(None) in typing.get_args(annotation) else ()
        parameters.append(
            inspect.Parameter(name, last.KEYWORD_ONLY, default=default, annotation=annotation)
        )
    return signature.replace(parameters=parameters)


class Declared:
    """The parameters of a public function, each with its `Option`."""

    def __init__(self, signature: inspect.Signature, own: Mapping[str, Option]) -> None:
        self.signature = _spelled_out(signature)
        self.parameters = self.signature.parameters
        names = [name for name in self.parameters if name != "self"]
        self.options = {name: own.get(name) or SHARED[name] for name in names}
        self.defaults = {
            name: it.default for name, it in self.parameters.items() if it.default is not it.empty
        }

    def bind(self, function: str, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Every argument by name, checked. Iterators become lists, as a search may be repeated."""
        refuse_broken_fork()
        try:
            given = self.signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{function}() {error}") from None
        unchecked = ("self", "data", next(iter(self.options)))
        for name, value in given.items():
            if name not in unchecked and not (value is None and allows_none(self.parameters[name])):
                value = list(value) if isinstance(value, Iterator) else value
                given[name] = self.options[name].check(name, value)
        return self.defaults | given

    def attach(self, function: Callable[..., object]) -> None:
        """Give a function this signature, and the meanings as the `Args` of its docstring."""
        args = "".join(f"    {name}: {it.meaning}\n" for name, it in self.options.items())
        doc = inspect.cleandoc(function.__doc__ or "")
        words, *rest = re.split(r"(?m)^(?=Returns:|Examples:)", doc, maxsplit=1)
        function.__doc__ = "\n".join([words.rstrip() + "\n", f"Args:\n{args}", *rest])
        vars(function).update(__signature__=self.signature, declared=self)


def declared(function: Callable[..., object]) -> Declared:
    """The options of a function that `checked` or `miner` made."""
    found: Declared = vars(function)["declared"]
    return found


def checked(**own: Option) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Check and document the options of a public function: the `SHARED` ones, and its `own`."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        parameters = Declared(inspect.signature(function), own)
        by_name: Callable[..., R] = function

        @functools.wraps(function)
        def public(*args: P.args, **kwargs: P.kwargs) -> R:
            return by_name(**parameters.bind(function.__name__, *args, **kwargs))

        parameters.attach(public)
        return public

    return decorate

"""The frame that every miner runs in."""

import functools
import inspect
from collections.abc import Callable, Sized
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from basketry.baskets import Data
from basketry.errors import warn
from basketry.run.advice import advising, nothing_found
from basketry.run.call import Call, Miner
from basketry.run.job import Job
from basketry.run.options import Declared, Option, declared

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class MinerFunction(Protocol[P, R]):
    """A miner as users call it."""

    __name__: str
    miner: Miner

    def __call__(self, data: Data, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def search(self, call: Call, *args: P.args, **kwargs: P.kwargs) -> R:
        """Its body, for use within another miner's call."""


def miner(
    description: Miner, first: str = "data", /, **own: Option
) -> Callable[[Callable[Concatenate[Call, P], R]], MinerFunction[P, R]]:
    """Make a public miner of a search that takes a `Call` and then its options.

    The miner takes the data, named `first`, in place of the call. It checks the options, encodes
    the data and shows progress. It gives advice when the search finds too much or nothing. The
    search reads the support threshold, `excluding` and `max_results` from the call.

    Args:
        own: The options that are not among the shared ones, or that differ from them.
    """

    def decorate(search: Callable[Concatenate[Call, P], R]) -> MinerFunction[P, R]:
        signature = inspect.signature(search)
        call, *others = signature.parameters.values()
        data = call.replace(name=first, annotation=Data)
        parameters = Declared(signature.replace(parameters=[data, *others]), own)

        @functools.wraps(search)
        def public(*args: Any, **kwargs: Any) -> Any:
            options = parameters.bind(search.__name__, *args, **kwargs)
            with Job(options["threads"], options["progress"]) as job:
                baskets = description.encode(options.pop(first), job)
                return run(Call(description, search, options, baskets, job))

        parameters.attach(public)
        vars(public).update(miner=description, search=search)
        return cast(MinerFunction[P, R], public)

    return decorate


def run(call: Call) -> Any:
    """Run a call's search, with advice if it finds too much or nothing."""
    with advising(call := call.on(call.baskets)):
        found = call.find()
    call.job.close()
    if isinstance(found, Sized) and not len(found) and not call.quiet:
        warn(nothing_found(call))
    return found


def quietly(
    function: MinerFunction[P, R], data: Data, job: Job, *args: P.args, **kwargs: P.kwargs
) -> R:
    """Run a miner as a part of some other job, with no warnings."""
    parameters = declared(function)
    options = parameters.bind(function.__name__, data, *args, **kwargs)
    baskets = function.miner.encode(options.pop(next(iter(parameters.parameters))), job)
    found: R = run(Call(function.miner, function.search, options, baskets, job, quiet=True))
    return found

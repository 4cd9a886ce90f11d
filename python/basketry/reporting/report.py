"""One HTML page on what goes together in some baskets."""

import os
from pathlib import Path

from basketry.baskets import Data, as_coded
from basketry.errors import InputError, OutOfMemory, TooManyResults
from basketry.items import Items
from basketry.reporting.findings import find
from basketry.reporting.page import render
from basketry.run.job import Job
from basketry.run.options import Option, checked
from basketry.saving.replace import replacing

DEFAULT_TITLE = "What goes together"
_TOO_MUCH = (
    "Too many items are together for a report. Leave out the largest baskets by reading the data "
    "with max_basket_size, or some items with excluding."
)


@checked(
    path=Option(
        "Where to write. An existing file is replaced only if it ends in `.html` or `.htm`."
    ),
    title=Option("The heading of the page.", takes=str, metavar="TEXT"),
)
def report(
    data: Data,
    path: str | os.PathLike[str],
    *,
    title: str = DEFAULT_TITLE,
    excluding: Items = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> Path:
    """Write one HTML page that works offline: complements, substitutes, bundles and rules.

    Returns:
        The path.
    """
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm") and target.exists():
        raise InputError(
            f"{target} exists and is not a web page, so it stays. Give a name that ends in .html."
        )
    with replacing(target) as draft:
        draft.write_text(page(data, title, excluding, threads, progress), encoding="utf-8")
    return target


def page(
    data: Data,
    title: str,
    excluding: Items = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> str:
    """The report as text."""
    with Job(threads, progress, label="reporting") as job:
        try:
            return render(find(as_coded(data, job), excluding, job), title)
        except (TooManyResults, OutOfMemory) as error:
            # The miners' ways out are options that a report does not have.
            raise type(error)(_TOO_MUCH) from None

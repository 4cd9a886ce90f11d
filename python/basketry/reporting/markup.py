"""Builds HTML in which all text is escaped, unless it is marked as `Html`."""

import base64
import hashlib
import html
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

# A list of items names this many at most. The search still finds the others.
_NAMED = 10


class Html(str):
    """Text that is markup already."""


def join(*parts: object) -> Html:
    """The parts as markup, one after the other."""
    return Html("".join(it if isinstance(it, Html) else html.escape(str(it)) for it in parts))


def tag(name: str, /, *children: object, **attributes: object) -> Html:
    """An element. The keywords `data_value` and `class_` stand for `data-value` and `class`."""
    given = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name in ("input", "meta", "link") else f"{join(*children)}</{name}>"
    return Html(f"<{name}{given}>{end}")


def listed(items: Sequence[object]) -> Html:
    """Items in a sentence: "a, b and c"."""
    names = [tag("b", item, class_="item") for item in items]
    if len(names) > _NAMED:
        rest = tag("span", *names[_NAMED - 1 :], hidden="")
        names[_NAMED - 1 :] = [join(f"{len(names) - _NAMED + 1:,} more", rest)]
    return join(Html(", ".join(names[:-1])), " and " * (len(names) > 1), *names[-1:])


class Number(NamedTuple):
    """A cell that sorts by its value."""

    value: float
    shown: str


def table(heads: dict[str, str], rows: Iterable[Sequence[object]], what: str) -> Html:
    """A table of `what` that sorts, and searches by item. `heads` maps headings to meanings."""

    def cell(content: object) -> Html:
        if isinstance(content, Number):
            return tag("td", content.shown, class_="number", data_value=content.value)
        return tag("td", content)

    rows = list(rows)
    headings = (
        tag(
            "th",
            tag("button", head, type="button"),
            title=meaning or None,
            scope="col",
            class_="number" if isinstance(first, Number) else None,
        )
        for (head, meaning), first in zip(heads.items(), rows[0], strict=True)
    )
    body = tag("tbody", *(tag("tr", *map(cell, row)) for row in rows))
    return tag(
        "div",
        tag("input", type="search", placeholder="Search by item", aria_label=f"Search the {what}"),
        tag("div", tag("table", tag("thead", tag("tr", *headings)), body), class_="scroll"),
        tag("p", tag("span", role="status"), " ", tag("button", type="button"), class_="more"),
        class_="table",
        data_what=what,
    )


def page(title: str, *body: object) -> str:
    """A whole page. Its policy lets it run its own script, and load nothing."""
    style, script = (
        Html((files(__package__) / name).read_text("utf-8")) for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", title),
        tag("style", style),
    )
    root = tag("html", head, tag("body", *body, tag("script", script)), lang="en")
    return f"<!DOCTYPE html>\n{root}\n"

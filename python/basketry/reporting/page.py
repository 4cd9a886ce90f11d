"""Fills the templates, which hold the report's words, with the findings."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from types import SimpleNamespace

import jinja2
import polars as pl

from basketry import __version__
from basketry.charts import scene
from basketry.reporting import findings, svg


def _rows(table: pl.DataFrame) -> list[SimpleNamespace]:
    """Not dicts, whose method `items` a template would take for the column."""
    return [SimpleNamespace(**row) for row in table.iter_rows(named=True)]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(rows=_rows, shades=svg.shades, in_pixels=svg.in_pixels)
    # The page's policy lets it run this script, and load nothing.
    script = (files(__package__) / "templates" / "page.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(
        script=script, digest=digest, version=__version__, look=scene, limits=findings
    )
    return environment.get_template("page.html")


def render(found: findings.Findings, title: str) -> str:
    return _template().render(vars(found), title=title)

"""What goes where in a chart. `basketry.plot` draws it with Altair, and the report as SVG."""

"""One HTML file that needs nothing else."""

from base64 import b64encode

from app import bundled
from app.html import templates
from app.reports.content.compose import compose
from app.reports.figures.style import render_for_screen
from app.reports.source import Source


def write(source: Source) -> bytes:
    document = compose(source)
    images = {}
    for figure in document.figures:
        content, media_type = render_for_screen(figure)
        images[figure.key] = f"data:{media_type};base64,{b64encode(content).decode()}"
    styles = "".join((bundled.ROOT / "static/css" / name).read_text("utf-8") for name in ("base.css", "report.css"))
    return (
        templates.get_template("reports/export.html").render(document=document, images=images, styles=styles).encode()
    )

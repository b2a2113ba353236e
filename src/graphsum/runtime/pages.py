"""HTML pages, in which Jinja escapes every value. Templates go by their paths in the package."""

from pathlib import Path

from graphsum.runtime.escaping import for_terminal
from graphsum.runtime.files import write_text


def write_page(path: Path, template: str, **values: object) -> None:
    write_text(path, render(template, **values))


def render(template: str, **values: object) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("graphsum", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return for_terminal(environment.get_template(template).render(values))


def colour(index: int) -> str:
    """Neighbours get hues far apart, however many there are."""
    return f"hsl({(215 + 137.5 * index) % 360:.0f} 62% 42%)"

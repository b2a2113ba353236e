"""Self-contained HTML pages. Jinja escapes every value."""

from pathlib import Path

from graphsum.display.escaping import for_terminal
from graphsum.files.atomic import write_text


def write_page(path: Path, template: str, **values: object) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_text(path, for_terminal(environment.get_template(template).render(values)))


def colour(index: int) -> str:
    """Neighbours get hues far apart, however many there are."""
    return f"hsl({(215 + 137.5 * index) % 360:.0f} 62% 42%)"

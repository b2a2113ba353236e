"""The manual's links lead somewhere, its Python runs, and the equations are where it says."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    """The page without its code blocks, whose comments look like headings."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    links = re.findall(r"\]\((?!https?://)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
    )
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_python_example_runs_as_it_is_written(name, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    words = [sys.executable, "-c", EXAMPLES[name]]
    result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("number", range(1, 8))
def test_each_equation_is_where_the_manual_says(number):
    page = ROOT / "docs/model.md"
    row = re.search(rf"(?m)^\| {number} \|.+\| `(\w+)` \| \[.+\]\((.+)\) \|$", prose(page))
    assert row, f"model.md has no row for equation {number}"
    name, path = row.groups()
    module = ast.parse((page.parent / path).read_bytes())
    assert name in {x.name for x in module.body if isinstance(x, ast.FunctionDef | ast.ClassDef)}

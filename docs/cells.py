"""A page of the manual as a notebook: its cells, what they print, and the pictures of them."""

import ast
import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

DOCS = Path(__file__).parent
GUIDES = [DOCS / "index.md", DOCS / "tutorial.md", *sorted(DOCS.glob("tasks/*.md"))]
CELL = re.compile(
    r"```python\n(?P<source>.*?)```\n"
    r"(?:\n```text\n(?P<printed>.*?)```\n)?"
    r"(?:\n!\[[^]]*\]\((?P<picture>[^)]+)\))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Cell:
    """A block of Python, with the block of text and the picture that directly follow it."""

    source: str
    printed: str
    picture: Path | None

    def run(self, names: dict) -> tuple[str, object]:
        """Return what the cell prints, and the value of its last line if that is an expression."""
        tree, value = ast.parse(self.source), None
        last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(tree, "<cell>", "exec"), names)
            if last:
                value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)
        return printed.getvalue(), value


def cells(page: Path) -> list[Cell]:
    return [
        Cell(source, printed, (page.parent / picture).resolve() if picture else None)
        for source, printed, picture in CELL.findall(page.read_text(encoding="utf-8"))
    ]

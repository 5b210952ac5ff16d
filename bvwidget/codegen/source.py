"""Reading the source of our own definitions, to copy it into exported code."""

import ast
import inspect
import sys
from functools import cache


@cache
def definition(module: str, name: str) -> str | None:
    """Return the statement that binds a name in a module, without docstrings or annotations."""
    source = inspect.getsource(sys.modules[module])
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            aliases = [alias for alias in statement.names if (alias.asname or alias.name) == name]
            if aliases:
                statement.names = aliases
                return ast.unparse(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if ast.unparse(target) == name:
                # Not the value's own segment, which lacks the brackets around its lines.
                whole = ast.get_source_segment(source, statement) or ""
                return f"{name} = {whole.partition(' = ')[2]}"
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.name == name:
            return _bare(statement, source.splitlines())
    return None


def free_names(source: str) -> list[str]:
    """The names that some code uses and does not bind."""
    parts = list(ast.walk(ast.parse(source)))
    names = [part for part in parts if isinstance(part, ast.Name)]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    bound |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return sorted({name.id for name in names} - bound)


def _bare(statement: ast.FunctionDef | ast.ClassDef, source: list[str]) -> str:
    """Return a definition's source without docstrings or annotations.

    The lines are edited, because ast.unparse would lose their comments and line breaks.
    """
    first = min(part.lineno for part in (statement, *statement.decorator_list))
    lines = {n: source[n - 1] for n in range(first, (statement.end_lineno or first) + 1)}
    for part in ast.walk(statement):
        if not isinstance(part, ast.FunctionDef | ast.ClassDef):
            continue
        if isinstance(part, ast.FunctionDef):
            for n in range(part.lineno + 1, part.body[0].lineno):
                del lines[n]
            lines[part.lineno] = " " * part.col_offset + _header(part)
        if ast.get_docstring(part) is not None:
            start, end = part.body[0].lineno, part.body[0].end_lineno or 0
            for n in range(start, end + 1 if source[end].strip() else end + 2):
                del lines[n]
    return "\n".join(lines.values())


def _header(function: ast.FunctionDef) -> str:
    for part in ast.walk(function.args):
        if isinstance(part, ast.arg):
            part.annotation = None
    return f"def {function.name}({ast.unparse(function.args)}):"
